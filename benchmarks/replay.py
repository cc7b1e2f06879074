"""The cochlear replay detector on real replays, beside LFCC and Gammatone, and its speed.

python benchmarks/replay.py [DATA]    DATA holds unesp/ and wali/ [../shared/data/replay]
"""

import sys
import time
import tracemalloc
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from markdown_tables import print_tables, table
from scipy.signal import resample_poly
from threadpoolctl import threadpool_limits

from f2seal.replay.examine import examine_replay
from f2seal.replay.features import cochlear_features
from f2seal.replay.findings import ReplayStatus
from f2seal.replay.model import ReplayDetector
from f2seal_formats import open_audio
from f2seal_models.replay.baselines import gammatone_features, lfcc_features
from f2seal_models.replay.calibration import calibrate
from f2seal_models.replay.evaluation import (
    FUSED,
    FrontEnd,
    Trial,
    equal_error,
    held_out_trials,
    read_set,
    trials,
)

DATA = Path(__file__).resolve().parents[2] / "shared/data/replay"
TUNING_SPEAKERS = [f"voz{number:02}" for number in range(1, 8)]  # no figure here uses them
COCHLEA = "Cochlea"
FRONT_ENDS: dict[str, FrontEnd] = {
    COCHLEA: cochlear_features,
    "Gammatone (50)": partial(gammatone_features, count=50),
    "Gammatone (89)": partial(gammatone_features, count=89),
    "LFCC": lfcc_features,
}
STATUSES = {
    "Like genuine": ReplayStatus.LIKE_GENUINE,
    "Inconclusive": ReplayStatus.INCONCLUSIVE,
    "Partly like a replay": ReplayStatus.PARTLY_LIKE_REPLAY,
    "Like a replay": ReplayStatus.LIKE_REPLAY,
}
SHAPES = ((16_000, 1, 1), (48_000, 1, 1), (48_000, 1, 5), (96_000, 2, 1))  # Hz, channels, minutes

Results = dict[str, list[Trial]]


def tables(data: Path = DATA) -> dict[str, str]:
    with threadpool_limits(1):
        results = {name: _run(data, front_end) for name, front_end in FRONT_ENDS.items()}
        return {
            "replay-eer": _equal_errors(results),
            "replay-findings": _findings(results[COCHLEA]),
            "replay-speed": _speed(data),
        }


def _run(data: Path, front_end: FrontEnd) -> Results:
    unesp = read_set(data / "unesp", front_end, without=TUNING_SPEAKERS)
    wali = read_set(data / "wali", front_end)
    return {
        "UNESP, held-out speakers": list(held_out_trials(unesp, folds=7)),
        "Wali, other clips": [*trials(wali[::2], wali[1::2]), *trials(wali[1::2], wali[::2])],
        "UNESP to Wali": list(trials(unesp, wali)),
        "Wali to UNESP": list(trials(wali, unesp)),
    }


def _equal_errors(results: dict[str, Results]) -> str:
    rows = []
    for name, tests in results.items():
        held_out, *others = tests.values()
        kinds = {"": 0} if name == "LFCC" else {" AM": 0, " FM": 1, " fused": FUSED}
        for kind, score in kinds.items():
            rate = equal_error(held_out, score)
            first = f"{rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%})"
            rows.append(
                [name + kind, first, *(f"{equal_error(t, score).value:.1%}" for t in others)]
            )
    return table(["Features", *results[COCHLEA]], rows)


def _findings(tests: Results) -> str:
    rows = []
    for name, made in tests.items():
        for truth, genuine in (("genuine", True), ("replayed", False)):
            found = Counter(trial.status for trial in made if trial.clip.genuine is genuine)
            rows.append([name, f"{found.total()} {truth}", *(found[s] for s in STATUSES.values())])
    return table(["Test", "Clips", *STATUSES], rows)


def _speed(data: Path) -> str:
    genuine, replayed = (sorted(data.glob(f"wali/{k}/*.flac"))[:6] for k in ("genuine", "replay"))
    detector = calibrate(genuine=genuine, replayed=replayed)
    clips = [soundfile.read(path, dtype="float32") for path in genuine]
    speech, source_hz = np.concatenate([samples for samples, _ in clips]), clips[0][1]
    rows = []
    with TemporaryDirectory() as folder:
        for rate_hz, channels, minutes in SHAPES:
            samples = np.resize(resample_poly(speech, rate_hz, source_hz), minutes * 60 * rate_hz)
            path = Path(folder, "speech.wav")
            soundfile.write(path, np.tile(samples[:, None] / 2, channels), rate_hz, "PCM_24")
            cpu_s = _examine(path, detector)
            tracemalloc.start()
            _examine(path, detector)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            shape = f"{minutes} min, {rate_hz // 1000} kHz, {('mono', 'stereo')[channels - 1]}"
            rows.append([shape, f"{cpu_s:.2f}", f"{minutes * 60 / cpu_s:.0f}", f"{peak >> 20} MiB"])
    return table(["24-bit WAV", "CPU s", "Times real time", "Working memory"], rows)


def _examine(path: Path, detector: ReplayDetector) -> float:
    start = time.process_time()
    with open_audio(path) as audio:
        examine_replay(audio, detector)
    return time.process_time() - start


if __name__ == "__main__":
    print_tables(tables(*map(Path, sys.argv[1:])))
