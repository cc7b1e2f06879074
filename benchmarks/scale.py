"""How time and memory grow with the number of files, and what a Dask cluster costs.

The files are hard links to 100 sealed WAVs of 1 s, so they stay in the page cache and the figures
are f2seal's own, not a disk's.
"""

import os
import sqlite3
import tempfile
from contextlib import chdir, closing
from importlib.metadata import version
from pathlib import Path

from distributed import LocalCluster
from machine import machine
from markdown_tables import print_tables, table
from peers_inputs import write_wav
from peers_timing import F2SEAL, Command, Timing, against, call, isolate, paired

FILES = 100_000
ROUNDS = 1
_PER_FOLDER = 1000
_RESULTS = "SELECT path, differences, verdict, audio, signer, problems, seals, size FROM checks"


def build(files: int) -> None:
    """`all` holds every file, `all/quarter` a quarter of them, and `all/quarter/tenth` a tenth."""
    sources = [write_wav(Path(f"takes/{n}.wav"), 1, bits=16, seed=n) for n in range(100)]
    call([F2SEAL, "seal", "--in-place", "takes"])
    for number in range(files):
        depth = 1 + (number < files // 4) + (number < files // 10)
        folder = Path(*("all", "quarter", "tenth")[:depth], f"box-{number // _PER_FOLDER:04}")
        folder.mkdir(parents=True, exist_ok=True)
        os.link(sources[number % len(sources)], folder / f"take-{number:07}.wav")
    os.sync()


def audit(folder: str, log: str, *options: str) -> Command:
    """A first audit, into a new log."""
    fresh = ["sh", "-c", f'rm -f {log} && exec "$@"', "sh"]
    return [*fresh, F2SEAL, "audit", folder, "--log", log, *options]


def growth(name: str, small: Command, large: Command, rounds: int) -> list[str]:
    # The short run comes before and after the long one, which evens out a drift in speed.
    timings = paired({"before": small, "large": large, "after": small}, rounds)
    before, many, after = timings.values()
    walls_s = tuple((a + b) / 2 for a, b in zip(before.walls_s, after.walls_s, strict=True))
    few = Timing(walls_s, max(before.peak_mib, after.peak_mib), (before.cpu_s + after.cpu_s) / 2)
    sizes = [f"{timing.wall_s:.1f} s, {timing.peak_mib:.0f} MiB" for timing in (few, many)]
    return [
        name,
        *sizes,
        against(many.over(few), 11, ".1f"),
        against(many.peak_mib / few.peak_mib, 2),
    ]


def on_cluster(folder: str, rounds: int) -> list[str]:
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        remote = audit(folder, "remote.db", "--cluster", cluster.scheduler_address)
        timings = paired(
            {"local": audit(folder, "local.db", "--jobs", "2"), "remote": remote}, rounds
        )
    local, dask = timings.values()
    same = "yes" if results("local.db") == results("remote.db") else "**no**"
    return [f"{local.wall_s:.1f} s", f"{dask.wall_s:.1f} s", against(dask.over(local), 1.3), same]


def results(log: str) -> list[object]:
    with closing(sqlite3.connect(log)) as database:
        return database.execute(f"{_RESULTS} ORDER BY id").fetchall()


def tables() -> dict[str, str]:
    measured_on, tenth = machine(), "all/quarter/tenth"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        isolate(Path(folder))
        build(FILES)
        grown = [
            growth("`check`", [F2SEAL, "check", tenth], [F2SEAL, "check", "all"], ROUNDS),
            growth("`audit`", audit(tenth, "small.db"), audit("all", "large.db"), ROUNDS),
        ]
        log_bytes = Path("large.db").stat().st_size / FILES
        clustered = [f"{FILES // 4:,} files", *on_cluster("all/quarter", ROUNDS)]
    sizes = [f"{files:,} files" for files in (FILES // 10, FILES)]
    return {
        "scale-growth": table(
            ["WAVs of 1 s", *sizes, "Time grows", "Memory grows"],
            grown,
            f"The log takes {log_bytes:.0f} bytes for each file.",
        ),
        "scale-cluster": table(
            ["`audit`", "Two processes", "Two Dask workers", "Ratio", "Same results"],
            [clustered],
            f"Both tables: {measured_on}; distributed {version('distributed')}.",
        ),
    }


if __name__ == "__main__":
    print_tables(tables())
