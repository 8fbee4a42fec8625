#!/usr/bin/env bash
# Runs once, when Gradescope builds the image. Its python3 must be 3.11 or later.
set -euo pipefail

apt-get update
apt-get install -y python3-venv nodejs default-jdk-headless gcc
python3 -m venv /autograder/venv
/autograder/venv/bin/pip install /autograder/source/ringcheck-*.whl

# Compiles the search kernel now, and not for each submission.
RINGCHECK_CACHE=/autograder/cache /autograder/venv/bin/ringcheck --n 2
