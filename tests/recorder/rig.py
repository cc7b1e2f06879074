"""Running f2seal in a child process, on real PortAudio, with the virtual headset plugged in."""

import importlib.util
import os
import pty
import re
import select
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

TOOL = Path(__file__).resolve().parents[3] / "shared" / "tools" / "virtual_headset.py"
F2SEAL = [sys.executable, "-c", "from f2seal_cli.main import main; main()"]
ON_HEADSET = ["--device", "headset", "--ear", "left"]  # only its first channel is heard
PATIENCE_S = 600  # only so that a hang ends; nothing is timed


def plugged_in(room):
    spec = importlib.util.spec_from_file_location("virtual_headset", TOOL)
    tool = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(tool)
    return tool.virtual_headset(room, out_channels=2)


def start(*arguments, **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*F2SEAL, *map(str, arguments)], text=True, **pipes | options)


def finish(process, expect=0):
    try:
        stdout, stderr = process.communicate(timeout=PATIENCE_S)
    finally:
        process.kill()
    assert process.returncode == expect, stdout + stderr
    assert "Traceback" not in stderr
    return subprocess.CompletedProcess(process.args, expect, stdout, stderr)


def run(room, *arguments, expect=0, **options):
    with plugged_in(room):
        return finish(start(*arguments, **options), expect)


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self._descriptor = process, descriptor
        self._bytes, self._seen = b"", 0

    @property
    def text(self):
        return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", self._bytes.decode(errors="replace"))

    def _read(self):
        assert select.select([self._descriptor], [], [], PATIENCE_S)[0], self.text
        try:
            data = os.read(self._descriptor, 1 << 16)
        except OSError:  # the child has gone
            return False
        self._bytes += data
        return bool(data)

    def wait_for(self, *words):
        """The first of `words` to appear after the last that was waited for."""
        pattern = re.compile("|".join(map(re.escape, words)))
        while not (found := pattern.search(self.text, self._seen)):
            assert self._read(), self.text
        self._seen = found.end()
        return found[0]

    def type(self, keys):
        os.write(self._descriptor, keys.encode())

    def finish(self, expect=0):
        while self._read():
            pass
        assert self.process.wait() == expect, self.text
        return self.text


@contextmanager
def in_terminal(*arguments):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    process = start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    try:
        yield Terminal(process, ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
