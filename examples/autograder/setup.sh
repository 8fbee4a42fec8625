#!/usr/bin/env bash
# Runs once, when Gradescope builds the image. The default image is Ubuntu 22.04, whose python3 is
# 3.10, so this installs 3.11 beside it.
set -euo pipefail
root=${AUTOGRADER:-/autograder}
export DEBIAN_FRONTEND=noninteractive RINGCHECK_CACHE=${RINGCHECK_CACHE:-$root/cache}

apt-get update
apt-get install -y python3.11-venv nodejs openjdk-17-jdk-headless gcc
python3.11 -m venv "$root/venv"
"$root/venv/bin/pip" install --no-compile "$root"/source/ringcheck-*.whl
# Compiles the search kernel now, and not for each submission.
"$root/venv/bin/ringcheck" --n 2
