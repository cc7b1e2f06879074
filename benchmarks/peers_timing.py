"""Timing whole commands in turn, so that a slow moment of the machine hits each of them alike."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

F2SEAL = Path(sys.executable).with_name("f2seal")

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Timing:
    walls_s: tuple[float, ...]
    peak_mib: float
    """Of the command's largest process."""
    cpu_s: float

    @property
    def wall_s(self) -> float:
        return statistics.median(self.walls_s)

    def over(self, other: "Timing") -> float:
        """The median of the ratios within each round."""
        return statistics.median(a / b for a, b in zip(self.walls_s, other.walls_s, strict=True))


def isolate(folder: Path) -> None:
    """Keep away from the user's own identity, and let Python cache bytecode as installs do."""
    os.environ["F2SEAL_HOME"] = str(folder / "home")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    call([F2SEAL, "init", "--name", "Benchmark", "--no-passphrase"])


def call(command: Command) -> None:
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


def paired(
    commands: dict[str, Command], rounds: int, before: Callable[[], None] = lambda: None
) -> dict[str, Timing]:
    """Every command must exit 0. The order is reversed in every other round."""
    samples: dict[str, list[tuple[float, float, float]]] = {name: [] for name in commands}
    for number in range(rounds):
        for name in list(commands)[:: -1 if number % 2 else 1]:
            before()
            samples[name].append(_measure(commands[name]))
    return {name: _timing(taken) for name, taken in samples.items()}


def _timing(taken: Sequence[tuple[float, float, float]]) -> Timing:
    walls_s, peaks_mib, cpus_s = zip(*taken, strict=True)
    return Timing(walls_s, max(peaks_mib), statistics.median(cpus_s))


def _measure(command: Command) -> tuple[float, float, float]:
    # GNU time, because a child of this process would inherit this one's peak memory.
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        call(["time", "-f", "%M %U %S", "-o", report.name, *command])
        wall_s = time.perf_counter() - start
        peak_kib, user_s, system_s = map(float, report.read().split())
    return wall_s, peak_kib / 1024, user_s + system_s


def against(value: float, limit: float, form: str = ".2f") -> str:
    return f"{value:{form}} (at most {limit:g}{'' if value <= limit else ', **missed**'})"
