"""f2seal beside c2pa-python, minisign, bagit and flac, and then at scale. Prints Markdown.

    apt-get install flac minisign openssl time
    pip install '.[c2pa,cluster]' bagit
    python benchmarks/peers.py [--rounds 5] [--no-scale]

Each figure is the wall time of a whole command, start-up included, on files in the page cache.
It needs Linux, and 2 GB in the temporary folder.
"""

import argparse
import os
import shutil
import tempfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

import scale
from peers_inputs import c2pa_sign, make_keys, verifiers, write_wav
from peers_timing import (
    F2SEAL,
    Command,
    Timing,
    against,
    call,
    isolate,
    machine,
    paired,
    print_table,
)

SIGNERS = ("c2pa-python", "minisign", "bagit")
TOOLS = ("f2seal", *SIGNERS, "flac -t")
LONG_S = 30 * 60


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
    call(["flac", "-f", "--totally-silent", "-o", "long.flac", wav])
    call([F2SEAL, "seal", "long.flac"])
    ours: Command = [F2SEAL, "check", "--no-speaker", "long.flac"]
    return paired({"f2seal": ours, "flac -t": ["flac", "-st", "long.flac"]}, rounds)


def seal_wav(wav: Path, rounds: int) -> dict[str, Timing]:
    out = Path("signed.wav")

    def clear() -> None:
        out.unlink(missing_ok=True)
        os.sync()

    ours: Command = [F2SEAL, "seal", wav, "-o", out]
    return paired({"f2seal": ours, "c2pa-python": c2pa_sign([(wav, out)])}, rounds, clear)


def compare(rounds: int) -> None:
    make_keys()
    minute = write_wav(Path("minute.wav"), 60, bits=16)
    long = write_wav(Path("long.wav"), LONG_S, bits=24)
    stereo = write_wav(Path("stereo.wav"), LONG_S, bits=16, channels=2)
    short = [write_wav(Path(f"short/{n:03}.wav"), 3, bits=16, seed=n) for n in range(500)]
    few = max(rounds // 2 | 1, 1)
    rows = [
        row("Check a 1-minute WAV", check_wavs([minute], 5 * rounds), ("c2pa-python",), 0.8),
        row("Check a 30-minute 24-bit WAV", check_wavs([long], rounds), SIGNERS, 0.6, 50),
        row("Check 500 WAVs of 3 s", check_wavs(short, few), ("minisign",), 0.6),
        row("Check a 30-minute 24-bit FLAC", check_flac(long, few), ("flac -t",), 1.2),
        row("Check a 30-minute 16-bit stereo FLAC", check_flac(stereo, few), ("flac -t",), 1.2),
        row("Seal a 30-minute 24-bit WAV", seal_wav(long, rounds), ("c2pa-python",), 1, 80),
    ]
    print_table(["Wall time in ms", *TOOLS, "Ratio (target)", "f2seal's MiB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description="f2seal beside its peers.")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--no-scale", action="store_true", help="leave out the scaling table")
    arguments = parser.parse_args()
    peers = ", ".join(f"{name} {version(name)}" for name in ("c2pa-python", "bagit", "distributed"))
    print(f"{machine()}; {peers}.\n", flush=True)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        isolate(Path(folder))
        compare(arguments.rounds)
    if not arguments.no_scale:
        scale.measure(scale.FILES, rounds=1)


if __name__ == "__main__":
    main()
