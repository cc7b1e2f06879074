"""Small archives, ways to harm them, and the command that finds it out."""

import json
import os
import subprocess
import sys
import time

from click.testing import CliRunner

from core.takes import noise, sidecar, write_wav
from f2seal_cli.group import cli


def add_take(path, seed=9):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_wav(path, noise(2.5, seed))


def rot(path, offset=20_000):
    """Flip a bit in the second second, and leave the size and the time as decay would."""
    before, data = path.stat(), bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def move(path, target):
    sidecar(path).rename(sidecar(target))
    path.rename(target)


def remove(path):
    sidecar(path).unlink()
    path.unlink()


def run(*arguments, expect=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result


def records(*arguments, expect=0):
    lines = run(*arguments, "--json", expect=expect).stdout.splitlines()
    return [json.loads(line) for line in lines]


def audit(*options, expect=0, log="log.db"):
    """The differences that an audit of lib finds, for each file that it checks."""
    found = records("audit", "lib", "--log", log, *options, expect=expect)
    assert len({record["path"] for record in found}) == len(found)
    return {record["path"]: " ".join(record["differences"]) for record in found}


def differing(*options, expect):
    return {path: how for path, how in audit(*options, expect=expect).items() if how}


def start(*arguments, prelude="", **options):
    """The command in a process of its own, after the Python statements in `prelude`."""
    script = f"{prelude}\nfrom f2seal_cli.main import main\nmain()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)], **streams)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
