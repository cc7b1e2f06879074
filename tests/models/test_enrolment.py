"""Enrolment refuses what it cannot learn from, and says what to record."""

from dataclasses import replace

import pytest
import soundfile
import torch

from f2seal import F2SealError, Probe
from f2seal_models import Case, Wearing, enroll
from f2seal_models.compact.calibration import Clip, choose_cues
from f2seal_models.rates import held_out_status
from f2seal_models.simulator.speech import RATE_HZ, blocks_of


def wearing(subject, seconds, take=0, case=Case.HONEST):
    samples = subject.capture(case, seconds, take)
    return Wearing.of(f"{take}.wav", blocks_of(samples), RATE_HZ, Probe())


@pytest.mark.parametrize(
    ("lengths", "message"),
    [
        ((8, 8, 8, 8), r"only 2\d s of speech. Record at least a minute"),
        ((50,), "one wearing leaves none"),
        ((20, 20, 3), r"2\.wav: it holds only [23] s of speech"),
    ],
)
def test_too_little_is_refused(subject, lengths, message):
    with pytest.raises(F2SealError, match=message):
        enroll([wearing(subject, s, take) for take, s in enumerate(lengths)], wearer="Ada")


def test_the_same_capture_twice_is_not_two_wearings(subject):
    with pytest.raises(F2SealError, match="the same capture"):
        enroll([wearing(subject, 25), wearing(subject, 25)], wearer="Ada")


@pytest.mark.parametrize(
    ("rate", "message"), [(48_000, "probe is not in it"), (16_000, "48 or 96")]
)
def test_a_recording_without_the_probe_is_refused_by_name(subject, tmp_path, rate, message):
    soundfile.write(tmp_path / "plain.wav", subject.taught[0].samples, rate)
    with pytest.raises(F2SealError, match=rf"plain\.wav: .*{message}"):
        enroll([tmp_path / "plain.wav"], wearer="Ada")


def test_a_probe_that_starts_higher_than_was_said_is_refused(subject):
    higher = Probe(start_hz=16_000.0)
    subject = replace(subject, wearer=replace(subject.wearer, probe=higher))
    with pytest.raises(F2SealError, match=r"0\.wav: .*--start-khz 16"):
        enroll([wearing(subject, 10)], wearer="Ada")
    blocks = blocks_of(subject.capture(Case.HONEST, 10))
    assert not [*Wearing.of("", blocks, RATE_HZ, higher).faults()]


def test_a_file_that_is_not_audio_is_refused_by_name(tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    with pytest.raises(F2SealError, match=r"notes\.wav: "):
        enroll([tmp_path / "notes.wav"], wearer="Ada")


def test_an_echo_that_does_not_follow_the_speech_is_refused(subject):
    with pytest.raises(F2SealError, match="does not follow the speech"):
        enroll([wearing(subject, 25, take, Case.REPLAY) for take in (0, 1)], wearer="Ada")


def test_the_rates_come_with_their_trial_counts_and_the_model_is_small(model):
    assert len(model.rates) == 4 and all(rate.trials >= 12 for rate in model.rates)
    assert len(model.generator) + len(model.verifier) < 4_000_000


@pytest.mark.parametrize(
    ("own", "ratio", "status"),
    [(6, 1.5, "live"), (1.5, 1.5, "inconclusive"), (1.5, 3, "live"), (6, 0, "inconclusive")],
)
def test_a_minute_of_weak_evidence_passes_only_where_the_face_is_distinct(own, ratio, status):
    def clip(case, moves, face, steps=25):
        cues = torch.tensor([[moves], [face], [face]]).float().expand(-1, steps)
        return Clip(case, torch.ones(steps), torch.ones(steps), cues)

    cases = {Case.HONEST: 4, Case.DUB: -4}
    cues = choose_cues([clip(c, m + d, own + d) for c, m in cases.items() for d in (-0.5, 0.5)])
    minute = clip(Case.HONEST, 4, ratio, steps=300)
    rows = (each.numpy() for each in (minute.speech, minute.clarity, minute.cues))
    assert held_out_status(cues, *rows) == status
