"""The arithmetic of error rates, and the engine on real speech and face motion."""

import numpy as np
import pytest
import soundfile
from scipy import stats

import f2seal
from f2seal import F2SealError
from f2seal_models import Case, Wearing, evaluate_folder, evaluate_simulated
from f2seal_models.evaluation import trials
from f2seal_models.evaluation.metrics import equal_error_estimate, equal_error_rate, share
from f2seal_models.simulator.speech import RATE_HZ, talk


def test_the_equal_error_rate_of_two_normals_is_the_textbook_one():
    rng = np.random.default_rng(0)
    measured = equal_error_rate(rng.normal(2, 1, 50_000), rng.normal(0, 1, 50_000))
    assert measured == pytest.approx(stats.norm.cdf(-1), abs=0.005)


@pytest.mark.parametrize(
    ("honest", "attacks", "expected"),
    [
        ([2, 3], [0, 1], 0),
        ([0, 1], [2, 3], 1),
        ([1, 1], [1, 1], 0.5),
        ([1, 3, 4, 5], [0, 0, 0, 2], 0.25),
    ],
)
def test_the_equal_error_rate_of_small_sets(honest, attacks, expected):
    assert equal_error_rate(np.array(honest), np.array(attacks)) == pytest.approx(expected)


def test_no_errors_in_a_few_trials_is_not_reported_as_certainty():
    assert share(0, 100).high == pytest.approx(0.0362, abs=1e-4)
    estimate = equal_error_estimate([np.ones(100)], [np.zeros(5000)])
    assert (estimate.value, estimate.high) == pytest.approx((0, 0.0362), abs=1e-4)


def test_wearers_who_differ_widen_the_interval():
    rng = np.random.default_rng(0)
    honest = [rng.normal(gap, 1, 200) for gap in (0.5, 6, 0.5, 6)]
    attacks = [rng.normal(0, 1, 200) for _ in honest]
    apart = equal_error_estimate(honest, attacks)
    pooled = equal_error_estimate([np.concatenate(honest)], [np.concatenate(attacks)])
    assert apart.high - apart.low > 3 * (pooled.high - pooled.low)


def test_an_attack_recorded_without_the_probe_is_not_counted_as_defeated(subject, model, tmp_path):
    for case in (Case.HONEST, Case.HYBRID):
        (tmp_path / case).mkdir()
    subject.write_capture(tmp_path / "honest/1.wav", Case.HONEST, 5)
    plain = talk(subject.unseen, 5, np.random.default_rng(0))
    soundfile.write(tmp_path / "hybrid/plain.wav", plain.samples, RATE_HZ)
    with pytest.raises(F2SealError, match=r"plain\.wav: the probe is not in it"):
        evaluate_folder(tmp_path, model=model)


def test_takes_with_a_coded_probe_serve_to_enrol_and_to_evaluate(subject, model, tmp_path):
    identity = f2seal.create_identity("Ada", passphrase=None)
    f2seal.register(identity, model)
    rng, nonce, take = np.random.default_rng(0), bytes(16), tmp_path / "honest/take.wav"
    take.parent.mkdir()
    audio = subject.wearer.wear(talk(subject.unseen, 45, rng), rng, nonce=nonce)
    soundfile.write(take, audio, RATE_HZ, "PCM_24")
    f2seal.seal(take, identity, nonce=nonce)
    assert not list(Wearing.read(take, model.probe).faults())
    short, long = evaluate_folder(tmp_path, model=model).rows
    assert (short.live.trials, long.live.trials) == (9, 3) and short.any_live.value > 0.8


def test_a_real_speaker_is_told_from_attacks_on_new_wearings(shared):
    evaluation = evaluate_simulated(
        shared / "data/articulation/ravdess", people=range(3, 4), clips=20
    )
    rows = {(row.case, row.seconds): row for row in evaluation.rows}
    assert evaluation.simulated
    assert rows[Case.HONEST, 15].live.value >= 0.7
    assert rows[Case.HONEST, 5].not_live.value <= 0.05
    for case, most in {
        Case.REPLAY: 0,
        Case.DUB: 0.05,
        Case.HYBRID: 0.15,
        Case.IMPOSTOR: 0.05,
    }.items():
        assert rows[case, 5].live.value <= most


@pytest.mark.parametrize(
    ("name", "seconds", "message"),
    [("1.wav", 3, "shorter than one clip of 5 s"), ("1.mp3", 6, "needs WAV, AIFF or FLAC")],
)
def test_an_attack_that_cannot_be_tried_is_refused_by_name(
    subject, tmp_path, name, seconds, message
):
    for folder in ("enroll", Case.HONEST, Case.DUB):
        (tmp_path / folder).mkdir()
    for path in ("enroll/1.wav", "honest/1.wav"):
        subject.write_capture(tmp_path / path, Case.HONEST, 5)
    soundfile.write(tmp_path / "dub" / name, subject.capture(Case.DUB, seconds), RATE_HZ)
    with pytest.raises(F2SealError, match=f"{name}: .*{message}"):
        evaluate_folder(tmp_path)


def test_a_person_whom_enrolment_refuses_is_named_and_the_others_are_measured(model, monkeypatch):
    def enroll_subject(subject, *_):
        if subject.person:
            raise F2SealError("too faint")
        return model

    monkeypatch.setattr(trials, "enroll_subject", enroll_subject)
    evaluation = evaluate_simulated(people=range(2), clips=1)
    assert evaluation.wearers == ("Ada",)
    assert evaluation.refusals == ("compact refused built-in talker 1: too faint",)
    with pytest.raises(F2SealError, match="talker 1: too faint"):
        evaluate_simulated(people=range(1, 2), clips=1)


def test_simulated_captures_never_join_real_ones(subject, tmp_path):
    (tmp_path / "honest").mkdir()
    with pytest.raises(F2SealError, match="not empty"):
        subject.write_folder(tmp_path, seconds=5, takes=1)
    with pytest.raises(F2SealError, match="lasts 1 to"):
        subject.write_folder(tmp_path / "new", seconds=0.5, takes=1)
    assert [path.name for path in tmp_path.iterdir()] == ["honest"]
