import numpy as np
import pytest
import soundfile

from f2seal import F2SealError
from f2seal.replay.findings import HeldOut, Tally
from f2seal_models.replay.calibration import calibrate
from replay.voices import RATE_HZ, replayed, spoken, write


@pytest.fixture
def refusal(examples):
    def message(*genuine):
        with pytest.raises(F2SealError) as raised:
            calibrate(genuine=genuine, replayed=examples / "replayed")
        return str(raised.value)

    return message


def test_every_piece_is_tested_once_while_held_out(detector):
    assert detector.held_out == HeldOut(Tally(like_genuine=16), Tally(like_replay=16))


def test_too_little_is_refused_with_advice(refusal, examples, tmp_path):
    assert "too few genuine recordings: 1. Give at least 4" in refusal(examples / "genuine/0.wav")
    short = [write(tmp_path / f"{n}.wav", spoken(n, 1)) for n in range(4)]
    assert "only 4 s of speech. Give at least 4" in refusal(*short)


def test_a_copy_is_refused_at_another_rate_level_and_length(refusal, examples, tmp_path):
    copy = write(tmp_path / "copy.flac", spoken(2)[: 3 * RATE_HZ] / 2, 44_100)
    assert f"2.wav and {copy} are the same recording" in refusal(examples / "genuine", copy)


def test_one_recording_cannot_be_both_kinds(refusal, examples):
    assert "are the same recording" in refusal(examples / "genuine", examples / "replayed/1.flac")


def test_kinds_that_sound_alike_are_refused(refusal, tmp_path):
    alike = [write(tmp_path / f"{n}.wav", replayed(n)) for n in range(10, 14)]
    assert "cannot tell these apart" in refusal(*alike)


def test_an_unusable_file_is_named(refusal, examples, tmp_path):
    soundfile.write(tmp_path / "coded.ogg", spoken(9, 1), RATE_HZ)
    reasons = {
        tmp_path / "coded.ogg": "needs WAV, AIFF or FLAC",
        tmp_path / "absent.wav": "No such file",
        examples / "genuine/notes.txt": "",
        write(tmp_path / "silent.wav", np.zeros(RATE_HZ)): "no speech",
        write(tmp_path / "slow.wav", spoken(9, 1), 6000): "too low a rate",
    }
    for path, reason in reasons.items():
        message = refusal(path, examples / "genuine")
        assert message.startswith(f"{path}: ") and reason in message


def test_one_telephone_recording_narrows_the_band_for_all(examples, tmp_path):
    genuine = [examples / "genuine", write(tmp_path / "call.wav", spoken(9), 8000)]
    assert calibrate(genuine=genuine, replayed=examples / "replayed").top_hz == 4000
