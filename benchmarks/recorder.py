"""What recording costs, through real PortAudio and the virtual headset, with an enrolled wearer.

Linux only. The virtual headset is ../shared/tools/virtual_headset.py.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from enrolled import enrol
from machine import machine
from markdown_tables import print_tables, table

import f2seal
from f2seal_formats import open_audio, to_float
from f2seal_models import Subject

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from recorder.rig import ON_HEADSET, in_terminal, plugged_in  # type: ignore[import-not-found]
from recorder.rooms import RATE_HZ, Paced, Plain, Tapped, Worn, talking  # type: ignore[import-not-found]

LIVE_S = 80
SETTLED_S = 20
WAV_MINUTES = 180
FLAC_MINUTES = 15
MEMORY_EVERY_S = 600
MAX_BACKLOG_S = 30


def cpu_s(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_mib() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def live(subject: Subject, out: Path, seconds: float) -> dict[str, str]:
    """The command itself, in real time, drawing its screen."""
    moments: list[float] = []
    used: dict[str, tuple[float, float]] = {}

    def measure(at_s: float) -> None:
        moments.append(time.monotonic() - at_s)
        for name, due_s in (("settled", SETTLED_S), ("end", seconds)):
            if at_s >= due_s and name not in used:
                used[name] = time.monotonic(), cpu_s(terminal.process.pid)
                if name == "end":
                    terminal.type("\n")

    room = Tapped(Paced(Worn(subject.wearer, talking(subject, 60))), measure)
    busy = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        with plugged_in(room), in_terminal("record", out, *ON_HEADSET) as terminal:
            terminal.wait_for("Sealed")
            sealed_at = time.monotonic()
            terminal.finish()
    finally:
        busy.kill()
    (start, cpu_before), (end, cpu_after) = used["settled"], used["end"]
    with open_audio(out) as audio:
        kept = np.concatenate([to_float(block.data, audio.format) for block in audio.blocks()])
    wrong = np.count_nonzero(np.abs(kept[:, 0] - room.heard[: len(kept)]) > 2**-24)
    # The virtual headset waits for a late recorder. A real card waits only for its buffer.
    usual, worst = np.percentile(moments, [50, 100])
    return {
        "CPU, with live scoring and the screen": (
            f"{(cpu_after - cpu_before) / (end - start):.1%} of one core; "
            f"{cpu_after / seconds:.1%} with start-up"
        ),
        "Frames lost beside a busy process": f"{wrong:,} of {len(kept):,}",
        "Longest delay in serving the card": f"{worst - usual:.2f} s",
        f"From Enter to the seal, {seconds} s of WAV": f"{sealed_at - end:.1f} s",
    }


def long(subject: Subject, out: Path, minutes: float) -> dict[str, str]:
    """As fast as the examination goes. The room has speech but no face, which costs the same."""
    speech = talking(subject, 60).samples
    plain = Plain(sound=speech * np.float32(0.3 / np.abs(speech).max()))
    stop, latest = threading.Event(), f2seal.Status(0, None)
    memory: dict[int, float] = {}
    stopped_at = 0.0

    def room(played: np.ndarray) -> np.ndarray:
        # Near the end it slows to let the examination catch up, as it would have in real time.
        ending = latest.elapsed_s > minutes * 60 - 60
        if latest.backlog_s > (0 if ending else MAX_BACKLOG_S):
            time.sleep(len(played) / RATE_HZ)
        elif ending:
            time.sleep(len(played) / RATE_HZ / 4)
        else:
            time.sleep(1e-4)
        return np.asarray(plain(played))

    def watch(status: f2seal.Status) -> None:
        nonlocal latest, stopped_at
        latest = status
        memory.setdefault(int(status.elapsed_s // MEMORY_EVERY_S), resident_mib())
        if status.elapsed_s >= minutes * 60 and not stop.is_set():
            stopped_at = time.monotonic()
            stop.set()

    headset = f2seal.Headset("headset", ear=f2seal.Ear.LEFT)
    with plugged_in(room):
        f2seal.record(out, f2seal.load_identity(), headset=headset, stop=stop, watch=watch)
        waited_s = time.monotonic() - stopped_at
    if f2seal.Concern.NOT_SCORING in latest.concerns:
        raise RuntimeError("live scoring stopped before the end")
    if f2seal.check(out, speaker=False).audio.status is not f2seal.AudioStatus.INTACT:
        raise RuntimeError("the take is not intact")
    take = f"{minutes} minutes of {out.suffix[1:].upper()}"
    first_mib, last_mib = memory[1], memory[max(memory)]
    resident = {
        f"Resident memory, after {MEMORY_EVERY_S // 60} and {minutes} minutes": (
            f"{first_mib:.0f} and {last_mib:.0f} MiB"
        )
    }
    waited = {f"From the stop to the seal, {take}": f"{waited_s:.2f} s"}
    return resident | waited if out.suffix == ".wav" else waited


def tables() -> dict[str, str]:
    measured_on, subject = machine(), Subject.built_in(0)
    runs = [
        (live, "live.wav", LIVE_S),
        (long, "long.wav", WAV_MINUTES),
        (long, "long.flac", FLAC_MINUTES),
    ]
    results: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        enrol(subject, Path(folder))
        # Each in a new process, so that none counts the memory of another.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as apart:
            for run, name, length in runs:
                results |= apart.submit(run, subject, Path(folder, name), length).result()
    return {"recorder-cost": table(["Measure", "Result"], results.items(), f"{measured_on}.")}


if __name__ == "__main__":
    print_tables(tables())
