"""What a report costs beyond its check, imports included, on simulated captures."""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path

from enrolled import enrol
from machine import machine
from markdown_tables import print_tables, table

import f2seal
from f2seal.probe_file import write_sound
from f2seal_models import Case, Subject
from f2seal_models.simulator.speech import RATE_HZ

LENGTHS_S = {"30 s": 30, "1 hour": 3600}
TAKE_S = 300  # a longer recording repeats one take


def tables() -> dict[str, str]:
    measured_on, subject, rows = machine(), Subject.built_in(0), []
    with tempfile.TemporaryDirectory() as folder:
        enrol(subject, Path(folder))
        for name, length_s in LENGTHS_S.items():
            path, take_s = Path(folder, f"{length_s}.wav"), min(length_s, TAKE_S)
            take = subject.capture(Case.HONEST, take_s)
            write_sound(path, repeat(take, length_s // take_s), rate_hz=RATE_HZ)
            f2seal.seal(path, f2seal.load_identity())
            # Each in a new process, so that it pays for its own imports.
            with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as apart:
                rows.append([name, *apart.map(cost, repeat(path), (".pdf", ".html"))])
    return {"reports": table(["Recording", "PDF", "HTML"], rows, f"{measured_on}.")}


def cost(path: Path, suffix: str) -> str:
    finding, out = f2seal.check(path), path.with_suffix(suffix)
    began = time.process_time()
    f2seal.PendingReport(finding.path, out).write(finding)
    cpu_s, size_mb = time.process_time() - began, out.stat().st_size / 1e6
    return f"{cpu_s:.1f} s, {size_mb:.{2 if size_mb < 1 else 1 if size_mb < 10 else 0}f} MB"


if __name__ == "__main__":
    print_tables(tables())
