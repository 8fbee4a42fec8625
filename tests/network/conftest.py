import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
PATIENCE = 90  # seconds; only a failing test waits that long


class Lab:
    """Runs the reference's commands in a folder, and ends whatever they leave."""

    def __init__(self, folder):
        self.folder = folder
        self._processes, self._sockets = [], []

    def launch(self, *args):
        command = [sys.executable, "-m", "reference", *map(str, args)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self._processes.append(psutil.Popen(command, cwd=self.folder, **pipes))
        return self._processes[-1]

    def run(self, *args):
        process = self.launch(*args)
        out, err = process.communicate(timeout=PATIENCE)
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def children(self, launcher, count):
        self.until(lambda: len(launcher.children()) == count)
        self._processes += launcher.children()
        return launcher.children()

    def port(self):
        """A port that stays ours: bound but not listening, so that a node can still take it."""
        holder = socket.socket()
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        self._sockets.append(holder)
        port = holder.getsockname()[1]
        if sys.platform != "linux":  # only Linux lets two sockets share it
            holder.close()
        return port

    def events(self, name, kind=None):
        path = self.folder / f"{name}.jsonl"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [each for each in map(json.loads, lines) if kind in (None, each["event"])]

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return found

    def close(self):
        for process in self._processes:
            if process.is_running():
                process.kill()
        for process in self._processes:
            if isinstance(process, psutil.Popen):
                with process:
                    process.wait()
        for holder in self._sockets:
            holder.close()


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    made = Lab(tmp_path)
    yield made
    made.close()
