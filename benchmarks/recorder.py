"""What recording costs, through real PortAudio and the virtual headset, with an enrolled wearer.

    python benchmarks/recorder.py live --seconds 120     CPU and continuity, beside a busy process
    python benchmarks/recorder.py long --hours 3         memory, and the wait for the seal

It enrols the built-in talker first, unless --home names a folder in which they are enrolled.
Linux only. The virtual headset is ../shared/tools/virtual_headset.py.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

import f2seal
from f2seal_formats import open_audio, to_float
from f2seal_models import Subject

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from recorder.rig import F2SEAL, ON_HEADSET, in_terminal, plugged_in
from recorder.rooms import RATE_HZ, Paced, Plain, Tapped, Worn, talking

SETTLED_S = 20
MAX_BACKLOG_S = 30


def cpu_s(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_mib() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def live(subject: Subject, out: Path, seconds: float) -> None:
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
    finding = f2seal.check(out)
    print(f"CPU: {(cpu_after - cpu_before) / (end - start):.1%} of one core after {SETTLED_S} s")
    print(f"CPU with start-up: {cpu_after / seconds:.1%}")
    print(f"Frames missing or out of place: {wrong} of {len(kept)}")
    # The virtual headset waits for a late recorder. A real card waits only for its buffer.
    usual, rare, worst = np.percentile(moments, [50, 99, 100])
    print(f"Delay in serving the card: {rare - usual:.3f} s (99%), {worst - usual:.3f} s (most)")
    print(f"From Enter to the seal: {sealed_at - end:.2f} s")
    print(f"{finding.verdict}, {finding.speaker.status}, {len(finding.seal.events)} events")


def long(subject: Subject, out: Path, hours: float) -> None:
    """As fast as the examination goes. The room has speech but no face, which costs the same."""
    speech = talking(subject, 60).samples
    plain = Plain(sound=speech * np.float32(0.3 / np.abs(speech).max()))
    stop, latest, memory = threading.Event(), f2seal.Status(0, None), {}
    stopped_at = 0.0

    def room(played: np.ndarray) -> np.ndarray:
        # Near the end it slows to let the examination catch up, as it would have in real time.
        ending = latest.elapsed_s > hours * 3600 - 60
        if latest.backlog_s > (0 if ending else MAX_BACKLOG_S):
            time.sleep(len(played) / RATE_HZ)
        elif ending:
            time.sleep(len(played) / RATE_HZ / 4)
        else:
            time.sleep(1e-4)
        return plain(played)

    def watch(status: f2seal.Status) -> None:
        nonlocal latest, stopped_at
        latest = status
        memory.setdefault(int(status.elapsed_s // 600), resident_mib())
        if status.elapsed_s >= hours * 3600 and not stop.is_set():
            stopped_at = time.monotonic()
            stop.set()

    headset = f2seal.Headset("headset", ear=f2seal.Ear.LEFT)
    with plugged_in(room):
        recorded = f2seal.record(
            out, f2seal.load_identity(), headset=headset, stop=stop, watch=watch
        )
        waited_s = time.monotonic() - stopped_at
    print("Resident MiB, every 10 minutes:", *(f"{mib:.0f}" for mib in list(memory.values())[1:]))
    print(f"From the stop to the seal: {waited_s:.2f} s")
    print(f"Scored live to the end: {f2seal.Concern.NOT_SCORING not in latest.concerns}")
    print(f"{recorded.sealed.duration_s:.0f} s, {out.stat().st_size / 2**20:.0f} MiB")
    print(f"Audio {f2seal.check(out, speaker=False).audio.status}")


def enrol(subject: Subject, folder: Path) -> None:
    """In a child process, so that torch is no part of the memory that is measured."""
    subject.write_folder(folder, seconds=5, takes=0)
    f2seal.create_identity("Ada", passphrase=None)
    subprocess.run([*F2SEAL, "enroll", *sorted(folder.rglob("*.wav"))], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("run", choices=["live", "long"])
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--hours", type=float, default=3)
    parser.add_argument("--format", choices=["wav", "flac"], default="wav")
    parser.add_argument("--home")
    options = parser.parse_args()
    subject = Subject.built_in(0)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["F2SEAL_HOME"] = options.home or f"{folder}/home"
        if not options.home:
            enrol(subject, Path(folder) / "captures")
        out = Path(folder) / f"take.{options.format}"
        if options.run == "live":
            live(subject, out, options.seconds)
        else:
            long(subject, out, options.hours)


if __name__ == "__main__":
    main()
