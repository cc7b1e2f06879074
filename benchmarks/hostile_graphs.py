"""How long `f2seal trust add` takes, start-up included, to refuse each hostile graph of the tests.

python benchmarks/hostile_graphs.py
"""

import os
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import f2seal

TESTS = Path(__file__).parents[1] / "tests"


def main(folder: Path) -> None:
    sys.path.insert(0, str(TESTS))
    tests = runpy.run_path(str(TESTS / "speaker/test_hostile_graphs.py"))
    eve = f2seal.create_identity("Eve", passphrase=None, home=folder / "eve")
    path, environment = folder / "eve.f2reg", os.environ | {"F2SEAL_HOME": str(folder / "home")}
    command = [str(Path(sys.executable).with_name("f2seal")), "trust", "add", str(path)]
    for name, (build, _) in tests["HOSTILE"].items():
        model = tests["speaker_model"](build())
        path.write_bytes(f2seal.Registration.sign("Eve", model, eve.key).encoded)
        before, wall = os.times(), time.perf_counter()
        code = subprocess.run(command, env=environment, capture_output=True).returncode
        after, wall = os.times(), time.perf_counter() - wall
        cpu = sum(after[2:4]) - sum(before[2:4])
        print(f"{cpu:.2f} CPU s  {wall:.2f} s  exit {code}  {name}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
