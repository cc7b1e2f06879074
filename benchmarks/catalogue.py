"""Every benchmark that feeds the docs: its tables, roughly how long it takes, and what it needs."""

import os
import shutil
import sys
from ctypes.util import find_library
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
CWT_PYTHON = os.environ.get("F2SEAL_CWT_PYTHON") or str(Path(sys.prefix, "cwt/bin/python"))


@dataclass(frozen=True)
class Benchmark:
    """`benchmarks/NAME.py` prints `tables` as marked blocks. `minutes` is for two idle cores."""

    name: str
    tables: tuple[str, ...]
    minutes: int
    shared: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    room: str = ""
    """Disk and memory, which are stated and not checked."""

    @property
    def script(self) -> Path:
        return ROOT / "benchmarks" / f"{self.name}.py"

    def needs(self) -> dict[str, bool]:
        """Each thing that it needs, and whether that is here."""
        return (
            {f"../shared/{path}": (SHARED / path).exists() for path in self.shared}
            | {f"program {name}": bool(shutil.which(name)) for name in self.programs}
            | {f"package {name}": bool(find_spec(name)) for name in self.packages}
            | {f"library {name}": bool(find_library(name)) for name in self.libraries}
        )


_HEADSET = ("tools/virtual_headset.py",)

# The shortest first, so that a fault in the set-up shows early.
BENCHMARKS = (
    Benchmark("vectors", ("vectors",), 1, programs=("openssl", CWT_PYTHON), packages=("pytest",)),
    Benchmark("hostile_graphs", ("hostile-graphs",), 1, packages=("pytest", "torch")),
    Benchmark(
        "replay",
        ("replay-eer", "replay-findings", "replay-speed"),
        1,
        shared=("data/replay",),
        packages=("sklearn",),
    ),
    Benchmark("edit_map", ("edit-map",), 1, room="1 GB of disk"),
    Benchmark(
        "reports", ("reports",), 2, packages=("jinja2", "torch", "typst"), room="1 GB of disk"
    ),
    Benchmark(
        "identification",
        ("identification",),
        2,
        shared=("data/articulation/ravdess",),
        packages=("torch",),
    ),
    Benchmark(
        "peers",
        ("peers", "petabyte"),
        2,
        programs=("flac", "minisign", "openssl", "time"),
        packages=("bagit", "c2pa"),
        room="2 GB of disk",
    ),
    Benchmark(
        "faults",
        ("recorder-losses",),
        2,
        shared=_HEADSET,
        programs=("ffmpeg",),
        packages=("pytest", "sounddevice"),
        libraries=("portaudio",),
    ),
    Benchmark(
        "other_physics",
        ("other-physics",),
        10,
        shared=("data/articulation/grid", "data/articulation/ravdess"),
        packages=("torch",),
    ),
    Benchmark(
        "speaker_speed",
        ("speaker-speed",),
        3,
        programs=("time",),
        packages=("torch",),
        room="4 GB of disk",
    ),
    Benchmark(
        "f2key",
        ("f2key-cost",),
        5,
        shared=("data/articulation/grid",),
        packages=("torch",),
        room="5 GB of memory",
    ),
    Benchmark(
        "scale", ("scale-growth", "scale-cluster"), 5, programs=("time",), packages=("distributed",)
    ),
    Benchmark(
        "recorder",
        ("recorder-cost",),
        12,
        shared=_HEADSET,
        packages=("sounddevice", "torch"),
        libraries=("portaudio",),
        room="2 GB of disk",
    ),
    Benchmark(
        "accuracy",
        ("accuracy-grid", "accuracy-ravdess", "accuracy-long", "engines", "headline"),
        25,
        shared=("data/articulation/grid", "data/articulation/ravdess", "data/noise"),
        packages=("matplotlib", "torch"),
    ),
    Benchmark(
        "wearings",
        ("wearings",),
        45,
        shared=("data/articulation/grid", "data/articulation/ravdess"),
        packages=("torch",),
    ),
)
