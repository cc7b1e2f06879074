"""f2seal beside c2pa-python, minisign, bagit and flac, and what a petabyte would cost.

Each figure is the wall time of a whole command, start-up included, on files in the page cache.
"""

import os
import shutil
import tempfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

from machine import machine
from markdown_tables import print_tables, table
from peers_inputs import c2pa_sign, make_keys, verifiers, write_wav
from peers_timing import F2SEAL, Command, Timing, against, call, isolate, paired

SIGNERS = ("c2pa-python", "minisign", "bagit")
TOOLS = ("f2seal", *SIGNERS, "flac -t")
LONG_S = 30 * 60
SHORT_FILES = 500
ROUNDS = 5
FLAC = Path("long.flac")
PETABYTE = 10**15


def row(
    case: str,
    timings: dict[str, Timing],
    peers: tuple[str, ...],
    ratio: float,
    mib: float | None = None,
) -> list[str]:
    """The target `ratio` is against the fastest of `peers`."""
    ours, peer = timings["f2seal"], min(peers, key=lambda name: timings[name].wall_s)
    times = [f"{timings[tool].wall_s * 1000:.0f}" if tool in timings else "" for tool in TOOLS]
    memory = against(ours.peak_mib, mib, ".0f") if mib else f"{ours.peak_mib:.0f}"
    return [case, *times, f"{against(ours.over(timings[peer]), ratio)} of {peer}", memory]


def warm(commands: dict[str, Command], rounds: int) -> dict[str, Timing]:
    os.sync()
    paired(commands, 1)
    return paired(commands, rounds)


def check_wavs(plain: list[Path], rounds: int) -> dict[str, Timing]:
    timings = warm(verifiers(Path("case"), plain), rounds)
    shutil.rmtree("case")
    return timings


def check_flac(wav: Path, rounds: int) -> dict[str, Timing]:
    call(["flac", "-f", "--totally-silent", "-o", FLAC, wav])
    call([F2SEAL, "seal", FLAC])
    ours: Command = [F2SEAL, "check", "--no-speaker", FLAC]
    return paired({"f2seal": ours, "flac -t": ["flac", "-st", FLAC]}, rounds)


def seal_wav(wav: Path, rounds: int) -> dict[str, Timing]:
    out = Path("signed.wav")

    def clear() -> None:
        out.unlink(missing_ok=True)
        os.sync()

    ours: Command = [F2SEAL, "seal", wav, "-o", out]
    return paired({"f2seal": ours, "c2pa-python": c2pa_sign([(wav, out)])}, rounds, clear)


def petabyte(case: str, size: int, timing: Timing) -> list[str]:
    files = PETABYTE / size
    core_hours = float(f"{files * timing.cpu_s / 3600:.2g}")
    return [
        f"{case}, {size / 1e6:.0f} MB",
        f"{timing.cpu_s:.2f} CPU s",
        f"{files / 1e6:.1f} million files, {core_hours:,.0f} core-hours",
    ]


def compare(rounds: int, note: str) -> dict[str, str]:
    make_keys()
    minute = write_wav(Path("minute.wav"), 60, bits=16)
    long = write_wav(Path("long.wav"), LONG_S, bits=24)
    stereo = write_wav(Path("stereo.wav"), LONG_S, bits=16, channels=2)
    short = [write_wav(Path(f"short/{n:03}.wav"), 3, bits=16, seed=n) for n in range(SHORT_FILES)]
    few = max(rounds // 2 | 1, 1)
    as_wav, as_flac = check_wavs([long], rounds), check_flac(long, few)
    sizing = [
        petabyte("30-minute 24-bit WAV", long.stat().st_size, as_wav["f2seal"]),
        petabyte("The same as FLAC", FLAC.stat().st_size, as_flac["f2seal"]),
    ]
    rows = [
        row("Check a 1-minute WAV", check_wavs([minute], 5 * rounds), ("c2pa-python",), 0.8),
        row("Check a 30-minute 24-bit WAV", as_wav, SIGNERS, 0.6, 50),
        row("Check 500 WAVs of 3 s", check_wavs(short, few), ("minisign",), 0.6),
        row("Check a 30-minute 24-bit FLAC", as_flac, ("flac -t",), 1.2),
        row("Check a 30-minute 16-bit stereo FLAC", check_flac(stereo, few), ("flac -t",), 1.2),
        row("Seal a 30-minute 24-bit WAV", seal_wav(long, rounds), ("c2pa-python",), 1, 80),
    ]
    return {
        "peers": table(["Wall time in ms", *TOOLS, "Ratio (target)", "f2seal's MiB"], rows, note),
        "petabyte": table(["", "Measured", "For 1 PB of such files"], sizing),
    }


def tables() -> dict[str, str]:
    peers = ", ".join(f"{name} {version(name)}" for name in ("c2pa-python", "bagit"))
    note = f"{machine()}; {peers}."
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        isolate(Path(folder))
        return compare(ROUNDS, note)


if __name__ == "__main__":
    print_tables(tables())
