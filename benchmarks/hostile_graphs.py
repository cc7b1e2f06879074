"""How long `f2seal trust add` takes, start-up included, to refuse the tests' hostile graphs."""

import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from machine import machine
from markdown_tables import print_tables, table

import f2seal

TESTS = Path(__file__).parents[1] / "tests"
REFUSED = 2


def tables() -> dict[str, str]:
    measured_on = machine()
    with tempfile.TemporaryDirectory() as folder:
        codes, cpu_s = zip(*attempts(Path(folder)), strict=True)
    row = [len(codes), codes.count(REFUSED), f"{max(cpu_s):.1f}"]
    head = ["Hostile graphs", "Refused", "Slowest, CPU s"]
    return {"hostile-graphs": table(head, [row], f"{measured_on}.")}


def attempts(folder: Path) -> Iterator[tuple[int, float]]:
    """The exit code and CPU seconds for each graph."""
    sys.path.insert(0, str(TESTS))
    tests = runpy.run_path(str(TESTS / "speaker/test_hostile_graphs.py"))
    eve = f2seal.create_identity("Eve", passphrase=None, home=folder / "eve")
    path, environment = folder / "eve.f2reg", os.environ | {"F2SEAL_HOME": str(folder / "home")}
    command = [str(Path(sys.executable).with_name("f2seal")), "trust", "add", str(path)]
    for name, (build, _) in tests["HOSTILE"].items():
        model = tests["speaker_model"](build())
        path.write_bytes(f2seal.Registration.sign("Eve", model, eve.key).encoded)
        before = os.times()
        code = subprocess.run(command, env=environment, capture_output=True).returncode
        cpu_s = sum(os.times()[2:4]) - sum(before[2:4])
        print(f"{cpu_s:.2f} CPU s  exit {code}  {name}", file=sys.stderr)
        yield code, cpu_s


if __name__ == "__main__":
    print_tables(tables())
