"""Enrolment, seal and check with the speaker, on simulated captures, beside a plain check."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from machine import machine
from markdown_tables import print_tables, table

from f2seal.probe_file import write_sound
from f2seal_models import Case, Subject
from f2seal_models.simulator.speech import RATE_HZ
from f2seal_models.simulator.talker import babble

F2SEAL = Path(sys.executable).with_name("f2seal")
TALK_S = 400
WEARING_S = 300
LENGTHS_S = (1800, 3 * 3600)


def measure(*arguments: str | Path, allowed: tuple[int, ...] = (0,)) -> tuple[float, float]:
    """Wall seconds and peak MiB. GNU time starts it, so that this process's size is not counted."""
    with tempfile.NamedTemporaryFile("r") as report:
        started = time.perf_counter()
        command = ["time", "-q", "-f%M", "-o", report.name, F2SEAL, *arguments]
        status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
        if status not in allowed:
            raise SystemExit(f"f2seal {arguments[0]} exited {status}")
        return time.perf_counter() - started, int(report.read()) / 1024


def tables() -> dict[str, str]:
    measured_on, rows = machine(), []
    subject = Subject.of(0, babble(0, TALK_S, np.random.default_rng(0)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["F2SEAL_HOME"] = str(folder / "home")
        wearings = [folder / f"{number}.wav" for number in range(4)]
        enrolled_s = 0.0
        for path, samples in zip(wearings, subject.wearings(), strict=True):
            write_sound(path, [samples], rate_hz=RATE_HZ)
            enrolled_s += len(samples) / RATE_HZ
        measure("init", "--name", "Benchmark", "--no-passphrase")
        seconds, peak = measure("enroll", *wearings)
        measure("registration", folder / "r.f2reg")
        size_mb = (folder / "r.f2reg").stat().st_size / 1e6
        enrolment = (
            f"Enrolling {enrolled_s:.0f} s takes {seconds:.0f} s and {peak:.0f} MiB, "
            f"and the registration is {size_mb:.1f} MB."
        )

        takes = [subject.capture(Case.HONEST, WEARING_S, take) for take in range(2)]
        for length_s in LENGTHS_S:
            path = folder / "long.wav"
            write_sound(path, islice(cycle(takes), length_s // WEARING_S), rate_hz=RATE_HZ)
            unsealed = path.stat().st_size
            runs = {
                "seal": measure("seal", path),
                "check": measure("check", path, allowed=(0, 4)),
                "check --no-speaker": measure("check", "--no-speaker", path),
            }
            plain_s, _ = runs["check --no-speaker"]
            for command, (seconds, peak) in runs.items():
                ratios = f"{length_s / seconds:.0f}", f"{seconds / plain_s:.1f}"
                case = f"{length_s // 60} min", f"`{command}`"
                rows.append([*case, f"{seconds:.1f} s", *ratios, f"{peak:.0f} MiB"])
            seal_rate = (path.stat().st_size - unsealed) / length_s
            path.unlink()
    head = ["Capture", "Command", "Wall", "Times real time", "Over a plain check", "Peak memory"]
    seal = f"A seal takes {seal_rate:.0f} bytes a second, evidence included."
    return {"speaker-speed": table(head, rows, f"{enrolment}\n{seal}\n{measured_on}.")}


if __name__ == "__main__":
    print_tables(tables())
