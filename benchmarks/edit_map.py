"""What the edit map costs, against a plain check of the same recording.

Each round runs the `f2seal` command on the intact file and then on the edited one. The table gives
the medians of their CPU times, and of the ratio within each round.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from machine import machine
from markdown_tables import print_tables, table
from numpy.typing import NDArray

import f2seal

RATE_HZ = 48_000
MINUTES = 30
ROUNDS = 5
Samples = NDArray[np.int16]


def noise(seconds: float, level: int, seed: int) -> Samples:
    rng = np.random.default_rng(seed)
    return rng.integers(-level, level + 1, round(seconds * RATE_HZ), np.int16)


def without(samples: Samples, starts_s: list[float], length_s: float) -> Samples:
    starts = [round(start_s * RATE_HZ) for start_s in starts_s]
    resumes = [0, *(start + round(length_s * RATE_HZ) for start in starts)]
    return np.concatenate([samples[a:b] for a, b in zip(resumes, [*starts, None], strict=True)])


def cases(seconds: int) -> Iterator[tuple[str, Samples, Samples]]:
    loud = noise(seconds, 3000, 0)
    every_6_s = [float(start_s) for start_s in np.arange(3.3, seconds - 3, 6)]
    yield "one cut", loud, without(loud, [seconds / 3 + 0.3], 5.21)
    yield "a cut every 6 s", loud, without(loud, every_6_s, 0.37)
    yield "gain changed throughout", loud, loud // 2
    silence = np.concatenate([loud[: 9 * RATE_HZ], np.zeros_like(loud[18 * RATE_HZ :])])
    silence = np.concatenate([silence, loud[-9 * RATE_HZ :]])
    yield "one cut in digital silence", silence, without(silence, [seconds / 3], 5.21)
    yield "silence replaced by sound", silence, loud
    loop = np.resize(loud[:113_777], len(loud))
    yield "a loop, a cut every 6 s", loop, without(loop, every_6_s, 0.37)
    yield "dither replaced by dither", noise(seconds, 1, 1), noise(seconds, 1, 2)


def write(path: Path, samples: Samples) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes(samples.tobytes())


def timed_check(*arguments: str | Path) -> tuple[float, int]:
    """CPU seconds, and the number of changes found."""
    command = [str(Path(sys.executable).with_name("f2seal")), "check", "--no-speaker", "--json"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run([*command, *arguments], capture_output=True, check=False).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return cpu_s, len(json.loads(output)["audio"]["changes"])


def tables() -> dict[str, str]:
    measured_on, rows = machine(), []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["F2SEAL_HOME"] = folder
        identity = f2seal.create_identity("Benchmark", passphrase=None)
        intact, edited = Path(folder, "intact.wav"), Path(folder, "edited.wav")
        for name, original, samples in cases(MINUTES * 60):
            write(intact, original)
            write(edited, samples)
            f2seal.seal(intact, identity)
            rounds = []
            for _ in range(ROUNDS):
                plain_s, _ = timed_check(intact)
                mapped_s, changes = timed_check(edited, "--seal", intact)
                rounds.append((plain_s, mapped_s, mapped_s / plain_s))
            plain_s, mapped_s, ratio = map(statistics.median, zip(*rounds, strict=True))
            rows.append([name, changes, f"{plain_s:.2f}", f"{mapped_s:.2f}", f"{ratio:.1f}"])
    head = ["Edit", "Changes", "Plain check, s", "Edit map, s", "Ratio"]
    return {"edit-map": table(head, rows, f"{measured_on}.")}


if __name__ == "__main__":
    print_tables(tables())
