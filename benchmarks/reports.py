"""What a report costs beyond its check, imports included.

python benchmarks/reports.py SEALED_FILE OUT_FOLDER
"""

import sys
import time
from multiprocessing import get_context
from pathlib import Path

import f2seal


def measure(finding: f2seal.Finding, out: Path) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    f2seal.PendingReport(finding.path, out).write(finding)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{out.name}: {cpu:.2f} CPU s, {wall:.2f} s, {out.stat().st_size / 1e6:.2f} MB")


def main(path: Path, folder: Path) -> None:
    finding = f2seal.check(path)
    print(f"{finding.verdict}, {len(finding.speaker.spans)} spans", flush=True)
    for suffix in (".pdf", ".html"):
        # Forked, so that each pays for its own imports.
        out = folder / f"{path.name}{suffix}"
        child = get_context("fork").Process(target=measure, args=(finding, out))
        child.start()
        child.join()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
