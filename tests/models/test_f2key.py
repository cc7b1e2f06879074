"""The f2key engine, at its small size, on the built-in talker."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
import torch

import f2seal
from core.takes import run
from f2seal import F2SealError, Probe, Verdict
from f2seal.speaker import examine
from f2seal.speaker.findings import Agreement
from f2seal.speaker.model import CONTEXT_BLOCKS
from f2seal.speaker.trial import try_out
from f2seal_models import Case, Wearing, enroll
from f2seal_models.evaluation.trials import examine as examine_clip
from f2seal_models.f2key import engine, schedule
from f2seal_models.f2key.calibration import UNCALIBRATED, Clip, choose_cue
from f2seal_models.f2key.checkpoint import Checkpoint, Place
from f2seal_models.f2key.crowd import simulated_others
from f2seal_models.f2key.export import export
from f2seal_models.f2key.graphs import majority
from f2seal_models.f2key.person import Person
from f2seal_models.f2key.presets import PRESETS
from f2seal_models.f2key.trainer import Trainer
from f2seal_models.simulator.speech import RATE_HZ, Speech, blocks_of, talk

SMALL = {"wearer": "Ada", "engine": "f2key", "preset": "small"}


def quiet(*_):
    pass


@pytest.fixture(scope="module")
def wearings(subject):
    return [
        Wearing.of(f"{number}.wav", blocks_of(samples), RATE_HZ, Probe(), "f2key")
        for number, samples in enumerate(subject.wearings())
    ]


@pytest.fixture(scope="module")
def others():
    return list(simulated_others(replace(PRESETS["small"], simulated_people=2), Probe(), quiet))


@pytest.fixture(scope="module")
def model(wearings, others):
    return enroll(wearings, **SMALL, others=others, epochs=220)


@pytest.fixture
def trainer(wearings, others):
    def make(preset="small", device="cpu"):
        torch.manual_seed(0)
        wearer, other = (Person([each[0].blocks]) for each in (wearings, others))
        return Trainer(PRESETS[preset], wearer, [other], torch.device(device))

    return make


def test_new_wearings_outscore_forgeries_which_are_seldom_shown_live(subject, model):
    found = {
        case: [
            examine_clip(blocks_of(subject.capture(case, 5, take)), RATE_HZ, model)
            for take in range(8)
        ]
        for case in (Case.HONEST, Case.REPLAY, Case.DUB)
    }
    honest = np.array([finding.score for finding in found.pop(Case.HONEST)])
    for forged in found.values():
        assert np.mean(honest[:, None] > [finding.score for finding in forged]) >= 0.75
        assert sum(finding.status == "live" for finding in forged) <= 1


def test_a_take_is_sealed_and_checked(subject, model, tmp_path):
    identity = f2seal.create_identity("Ada", passphrase=None)
    f2seal.register(identity, model)
    learnt = next(subject.wearings())[: 12 * RATE_HZ]  # such brief training fails many new wearings
    for name, audio, verdicts in [
        ("honest.wav", learnt, {Verdict.VERIFIED, Verdict.PARTIAL}),
        ("replay.wav", subject.capture(Case.REPLAY, 12), {Verdict.UNPROVEN}),
    ]:
        soundfile.write(tmp_path / name, audio[:-999], RATE_HZ)
        f2seal.seal(tmp_path / name, identity)
        assert f2seal.check(tmp_path / name).verdict in verdicts
    f2seal.export(tmp_path / "honest.wav", tmp_path / "copy.flac", probe=False, identity=identity)
    assert f2seal.check(tmp_path / "copy.flac").verdict is Verdict.PARTIAL

    soundfile.write(tmp_path / "new.wav", subject.capture(Case.HONEST, 12), RATE_HZ)
    f2seal.seal(tmp_path / "new.wav", identity)
    new, replay = (f2seal.check(tmp_path / name).speaker for name in ("new.wav", "replay.wav"))
    assert new.score > replay.score


def test_scores_depend_on_neither_the_batch_nor_rounding_nor_distant_audio(subject, model):
    audio = subject.capture(Case.HONEST, 20)
    sealed = examine.attest(blocks_of(audio), rate_hz=RATE_HZ, model=model, batch_blocks=1)
    nudged = audio * (1 + np.random.default_rng(0).normal(0, 1e-6, len(audio))).astype(np.float32)
    pairs = [None, None, None, *list(zip(blocks_of(nudged), sealed, strict=True))[3:]]
    agreements = list(examine.reexamine(pairs, rate_hz=RATE_HZ, model=model))
    assert set(agreements[3 + CONTEXT_BLOCKS :]) == {Agreement.AGREES}


def test_a_drowned_probe_is_inconclusive(subject, model):
    audio = subject.capture(Case.HONEST, 8)
    hiss = np.diff(np.random.default_rng(0).normal(0, 0.1, len(audio) + 4), 4) * audio.std()
    finding = examine_clip(blocks_of(audio + hiss.astype(np.float32)), RATE_HZ, model)
    assert {span.finding for span in finding.spans} <= {"inconclusive", "silence"}


def test_nobody_is_accused_on_the_evidence_of_few_wearings():
    means = {Case.HONEST: 5, Case.HYBRID: -2, Case.DUB: -8, Case.REPLAY: -12}
    clips = [Clip(case, 0, [], mean) for case, mean in means.items()]
    few, enough = (choose_cue(clips, wearings) for wearings in (2, 3))
    assert few.not_live < -100 and enough.not_live + enough.boundary == -8
    assert few.live + few.boundary > means[Case.HYBRID]


def test_two_votes_of_three_decide():
    votes, _ = majority(torch.tensor([5.0, -9, 4, 3, -1, -2, 9]), torch.ones(7))
    assert votes.tolist() == pytest.approx([4, 3, 3, -1, -1])


def test_silent_pictures_do_not_outvote_a_spoken_one():
    votes, say = majority(torch.tensor([7.0, -9, 7, 7, 7]), torch.tensor([0.0, 1, 0, 0, 0]))
    assert votes[:2].tolist() == pytest.approx([-9, -9]) and say.tolist() == [1, 1, 0]


def test_lone_syllables_played_at_a_still_face_are_not_judged(subject, model):
    rng = np.random.default_rng(0)
    speech = talk(subject.unseen, 30, rng)
    within_s = np.arange(len(speech.samples)) / RATE_HZ % 3
    gate = np.interp(within_s, [0.35, 0.37, 0.6, 0.62], [0, 1, 1, 0]).astype(np.float32)
    audio = subject.wearer.wear(Speech(speech.samples * gate, 0 * speech.motion_mm), rng)
    finding = examine_clip(blocks_of(audio), RATE_HZ, model)
    later = {(span.finding, span.score) for span in finding.spans if span.start_s > 4}
    assert finding.status == "inconclusive" and later == {("inconclusive", None), ("silence", None)}


def test_a_resumed_run_ends_where_an_unbroken_one_does(trainer, tmp_path):
    def train(checkpoint=None, stop_at=None):
        def progress(stage, done, total):
            if (stage, done) == stop_at:
                raise KeyboardInterrupt

        networks = trainer()
        place = checkpoint.resume(networks) if checkpoint else Place()
        stages = schedule.stages_of(networks, epochs=3)
        schedule.run(
            networks, stages, place, seconds=None, checkpoint=checkpoint, progress=progress
        )
        return networks.state_dict()

    checkpoint = Checkpoint(tmp_path / "run.npz", b"run")
    for stage in ("Learning the wearer", "Learning to verify"):
        with pytest.raises(KeyboardInterrupt):
            train(checkpoint, (stage, 1))
    torch.testing.assert_close(train(checkpoint), train())
    assert checkpoint.path.stat().st_mode & 0o077 == 0
    with pytest.raises(F2SealError, match="other captures or options"):
        train(replace(checkpoint, run=b"another"))


def test_a_file_that_is_no_checkpoint_is_left_alone(trainer, tmp_path):
    (path := tmp_path / "notes.txt").write_text("notes")
    with pytest.raises(F2SealError, match="not a checkpoint"):
        Checkpoint(path, b"run").resume(trainer())
    assert path.read_text() == "notes"


def test_no_tensor_is_left_behind_on_another_device(trainer):
    for stage in schedule.stages_of(trainer(device="meta"), epochs=1):
        stage.step(1)


def test_the_full_size_fits_a_registration_and_runs(trainer):
    generator, verifier = export(trainer("full"))
    cues = (UNCALIBRATED,)
    model = f2seal.SpeakerModel(
        "Ada", "f2key", Probe(), generator, verifier, cues, front_end="profiles"
    )
    try_out(model)
    assert len(generator) + len(verifier) < f2seal.keys.registration.MAX_REGISTRATION_BYTES - 9999


def test_untrained_networks_are_refused_after_a_forecast(wearings, others, monkeypatch):
    monkeypatch.setattr(schedule, "TIMING_S", 0)
    said = []
    with pytest.raises(F2SealError, match="Train for longer"):
        enroll(wearings, **SMALL, others=others, epochs=0.01, announce=said.append)
    assert said[0].startswith("Training the small preset on cpu will take about")
    assert "7 hours. `--preset small`" in engine._forecast("full", torch.device("cpu"), 25e3, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "cuda:99"}, "finds no GPU"),
        ({"device": "tpu"}, "cannot train on"),
        ({"preset": "vast"}, "no preset"),
        ({"epochs": 1, "train_seconds": 1}, "not both"),
        ({"train_seconds": float("nan")}, "above zero"),
        ({"speed": 9}, "no option 'speed'"),
        ({"engine": "compact"}, "no option 'preset'"),
    ],
)
def test_a_wrong_option_is_refused(wearings, options, message):
    with pytest.raises(F2SealError, match=message):
        enroll(wearings, **SMALL | options)


def test_the_wearer_is_not_another_person(wearings):
    with pytest.raises(F2SealError, match="the wearer's own"):
        enroll(wearings, **SMALL, others=wearings[:1])


def test_the_command_keeps_training_options_to_f2key():
    assert "need --engine f2key" in run("enroll", "1.wav", "--device", "cuda", expect=2)


def test_guided_enrolment_refuses_its_options_before_any_round():
    assert "above zero" in run("enroll", "--engine", "f2key", "--epochs", "0", expect=2)
