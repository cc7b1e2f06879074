import tracemalloc
from itertools import cycle, islice

import numpy as np
import pytest
import soundfile
from scipy import signal

from f2seal import F2SealError
from f2seal.replay.examine import examine_replay
from f2seal.replay.features import cochlear_features, speech_features
from f2seal.replay.findings import ReplaySpan, ReplayStatus
from f2seal.replay.model import ReplayDetector
from f2seal.replay.scoring import judge
from f2seal.wire import cbor
from f2seal_formats import open_audio
from f2seal_models.replay.evaluation import equal_error, held_out_trials, read_set
from replay.voices import RATE_HZ, replayed, spoken, write


@pytest.fixture
def examine(detector, tmp_path):
    def finding(samples, rate_hz=RATE_HZ, subtype="PCM_24"):
        with open_audio(write(tmp_path / "take.wav", samples, rate_hz, subtype)) as audio:
            return examine_replay(audio, detector)

    return finding


def test_it_tells_new_speech_from_its_replay(examine):
    assert examine(spoken(9)).status is ReplayStatus.LIKE_GENUINE
    assert examine(replayed(9)).status is ReplayStatus.LIKE_REPLAY


def test_a_sustained_replay_is_placed_and_a_stray_piece_is_not(examine):
    finding = examine(np.concatenate([spoken(9), replayed(10), spoken(11, 4)]))
    assert finding.status is ReplayStatus.PARTLY_LIKE_REPLAY
    assert finding.spans == (ReplaySpan(8, 16),)
    stray = examine(np.concatenate([spoken(9), replayed(10, 2)]))
    assert (stray.status, stray.tally.like_replay) == (ReplayStatus.LIKE_GENUINE, 1)


@pytest.mark.parametrize("rate_hz", [22_050, 44_100, 47_999, 192_000])
def test_rate_level_and_channels_do_not_move_the_score(examine, rate_hz):
    speech = spoken(9, 3)
    channels = np.column_stack([0 * speech, speech / 8, -speech / 8])
    assert examine(channels, rate_hz).score == pytest.approx(examine(speech).score, abs=0.03)


def test_the_probe_does_not_move_the_score(examine, detector):
    sweep = signal.chirp(np.arange(1200) / 48_000, 15_000, 0.025, 20_000)
    probe = np.tile(0.1 * sweep * signal.windows.tukey(1200, 0.2), 160)
    capture = (signal.resample_poly(spoken(9, 4), 3, 1) + probe).astype(np.float32)
    finding = judge(speech_features(capture.reshape(4, -1, 1), 48_000, 8000), detector)
    assert finding.score == pytest.approx(examine(spoken(9, 4)).score, abs=0.03)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "samples",
    [np.zeros(40_000), np.random.default_rng(0).normal(0, 0.1, 40_000), spoken(9)[:900], [0.5]],
    ids=["silence", "hiss", "too short", "one sample"],
)
def test_without_speech_it_is_inconclusive(examine, samples):
    finding = examine(np.array(samples))
    assert (finding.status, finding.score) == (ReplayStatus.INCONCLUSIVE, None)


def test_sound_unlike_all_that_calibration_heard_is_inconclusive(examine):
    time_s = np.arange(4 * RATE_HZ) / RATE_HZ
    siren = 0.2 * np.sin(2000 * np.pi * time_s + 300 * np.sin(9 * time_s)) * np.sin(5 * time_s)
    finding = examine(siren)
    assert (finding.status, finding.tally.undecided) == (ReplayStatus.INCONCLUSIVE, 2)


@pytest.mark.filterwarnings("error")
def test_samples_that_are_not_numbers_leave_the_score_finite(detector, tmp_path):
    samples = spoken(9)
    samples[[5, 40_000, 70_000]] = np.nan, np.inf, 1e38
    soundfile.write(tmp_path / "take.wav", samples, RATE_HZ, "FLOAT")
    with open_audio(tmp_path / "take.wav") as audio:
        assert np.isfinite(examine_replay(audio, detector).score)


def test_memory_does_not_grow_with_length(detector):
    def peak(seconds):
        blocks = cycle(spoken(9).astype(np.float32).reshape(8, -1, 1))
        tracemalloc.start()
        judge(speech_features(islice(blocks, seconds), RATE_HZ, 8000), detector)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(80) < peak(8) + 500_000


def test_it_survives_its_encoding(detector):
    assert ReplayDetector.from_bytes(detector.to_bytes()).to_bytes() == detector.to_bytes()


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"top_hz": 10**9},
        {"top_hz": 8000.0},
        {"slopes": b"\0" * 8},
        {"weights": np.array([1, np.nan], "<f4").tobytes()},
        {"threshold": np.float32(1e30).tobytes()},
        {"least_fit": 1.0},
        {"genuine": [0, 0, 0]},
        {"genuine": [1, -1, 0]},
        {"replayed": [1, 2]},
        {"code": "print"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_malformed_detector_is_refused(detector, change):
    with pytest.raises(F2SealError):
        ReplayDetector.from_bytes(cbor.encode(cbor.decode(detector.to_bytes()) | change))


def test_real_replays_of_held_out_speakers_are_told_apart(shared):
    # These are the speakers on whom the constants were chosen. The benchmark uses the others.
    others = [f"voz{number:02}" for number in range(8, 22)]
    clips = read_set(shared / "data/replay/unesp", cochlear_features, without=others)
    trials = list(held_out_trials(clips, folds=3))
    assert len(trials) == 260
    assert all(equal_error(trials, score).value <= 0.05 for score in range(3))
