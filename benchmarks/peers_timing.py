"""Timing whole commands in turn, so that a slow moment of the machine hits each of them alike."""

import os
import platform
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
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for number in range(rounds):
        for name in list(commands)[:: -1 if number % 2 else 1]:
            before()
            samples[name].append(_measure(commands[name]))
    return {
        name: Timing(tuple(wall for wall, _ in taken), max(peak for _, peak in taken))
        for name, taken in samples.items()
    }


def _measure(command: Command) -> tuple[float, float]:
    # GNU time, because a child of this process would inherit this one's peak memory.
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        start = time.perf_counter()
        call(["time", "-f", "%M", "-o", peak_kib.name, *command])
        return time.perf_counter() - start, int(peak_kib.read()) / 1024


def against(value: float, limit: float, form: str = ".2f") -> str:
    return f"{value:{form}} (at most {limit:g}{'' if value <= limit else ', **missed**'})"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return (
        f"{next(names, platform.machine())}, {len(os.sched_getaffinity(0))} cores, "
        f"Python {platform.python_version()}, load {os.getloadavg()[0]:.1f} at the start"
    )
