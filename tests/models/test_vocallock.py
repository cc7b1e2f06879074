"""The phone engine, from simulated holdings to a verdict and a name."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import torch
from click.testing import CliRunner

import f2seal
from f2seal import PHONE_PROBE, F2SealError, SpanFinding, SpeakerStatus, Verdict
from f2seal.echo.band import Band
from f2seal.speaker.examine import attest, reexamine
from f2seal.speaker.features import capture_features, joined
from f2seal.speaker.findings import Agreement
from f2seal.speaker.front_ends import beats
from f2seal.speaker.lineup import Match, choose
from f2seal.speaker.model import CONTEXT_BLOCKS
from f2seal_cli.group import cli
from f2seal_models import Case, Conditions, Subject, Wearing, enroll
from f2seal_models.evaluation.identification import enroll_holdings, measure_identification
from f2seal_models.evaluation.trials import examine
from f2seal_models.simulator import phone
from f2seal_models.simulator.propagation import WIDE_KERNELS, through_paths
from f2seal_models.simulator.speech import HOP, RATE_HZ, blocks_of, talk
from f2seal_models.simulator.talker import babble
from f2seal_models.vocallock import pretrain
from f2seal_models.vocallock.ednn import Pretrained
from f2seal_models.vocallock.words import words
from recorder.rig import ON_HEADSET, finish, plugged_in, start
from recorder.rooms import Worn, talking

WITHOUT_TRAINING = (
    "import sys; sys.modules.update(torch=None, sklearn=None, scipy=None); "
    "from f2seal_cli.main import main; main()"
)


def holder(person):
    utterances = babble(person, 50, np.random.default_rng(person))
    return Subject.of(person, utterances).holding_a_phone()


@pytest.fixture(scope="module")
def people():
    return [holder(person) for person in (0, 2)]  # a pitch of 149 Hz, and of 112


@pytest.fixture(scope="module")
def models(people):
    return [enroll_holdings(person, 8) for person in people]


@pytest.fixture
def identity():
    return f2seal.create_identity("Newsdesk", passphrase=None)


@pytest.fixture
def registrations(identity, models, tmp_path):
    paths = [tmp_path / f"{number}.f2reg" for number in range(len(models))]
    for model, path in zip(models, paths, strict=True):
        f2seal.register(identity, model).save(path)
    return paths


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


def run_without_training(*arguments):
    command = [sys.executable, "-c", WITHOUT_TRAINING, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_three_holdings_enrol_and_a_fourth_verifies_without_any_training_library(
    identity, tmp_path
):
    folder, take = tmp_path / "captures", tmp_path / "captures/honest/1.wav"
    assert run("simulate", folder, "--phone", "--takes", 1, "--seconds", 10).exit_code == 0
    holdings = sorted((folder / "enroll").iterdir())
    enrolled = run("enroll", "--engine", "vocallock", *holdings)
    assert len(holdings) == 3 and enrolled.exit_code == 0
    f2seal.seal(take, identity)
    found = run_without_training("check", take)
    assert found["speaker"]["status"] == "live"
    assert [problem["code"] for problem in found["problems"]] == ["speaker.weak_engine"]
    for shown in (enrolled, run("check", take)):
        assert "does not reliably tell one face from another" in shown.stdout
    assert 0 < f2seal.inspect(take)[0].claims["evidence_bytes"] <= 2000 * 10

    f2seal.export(take, tmp_path / "copy.wav", identity=identity, probe=False)
    copy = f2seal.check(tmp_path / "copy.wav")
    assert (copy.verdict, copy.speaker.status) == (Verdict.PARTIAL, SpeakerStatus.LIVE)


@pytest.mark.parametrize("case", [Case.REPLAY, Case.DUB])
def test_the_wearers_voice_is_not_live_without_the_mouth_that_speaks_it(people, models, case):
    for take in range(3):
        found = examine(blocks_of(people[0].capture(case, 10, take)), RATE_HZ, models[0])
        assert SpanFinding.LIVE not in {span.finding for span in found.spans}


def test_a_phone_held_too_far_away_accuses_nobody(people, models):
    wearer, rng = people[0].wearer, np.random.default_rng(0)
    away = np.array([190, 0, 0])
    fit = replace(
        wearer.fit,
        loudspeaker_mm=wearer.fit.loudspeaker_mm + away,
        microphone_mm=wearer.fit.microphone_mm + away,
    )
    samples = replace(wearer, fit=fit).wear(talk(people[0].unseen, 10, rng), rng)
    assert examine(blocks_of(samples), RATE_HZ, models[0]).status is SpeakerStatus.INCONCLUSIVE


def test_a_score_depends_on_nearby_audio_and_not_on_its_place_in_a_batch(people, models):
    blocks = blocks_of(people[0].capture(Case.HONEST, 16))

    def scores(part, batch):
        made = attest(part, rate_hz=RATE_HZ, model=models[0], batch_blocks=batch)
        return np.array([np.frombuffer(a.score, np.int8) for a in made], int)

    whole = scores(blocks, 16)
    assert np.abs(whole - scores(blocks, 3)).max() <= 1
    sealed = list(attest(blocks, rate_hz=RATE_HZ, model=models[0]))
    excerpt = [None, *zip(blocks[1:-1], sealed[1:-1], strict=True), None]
    agreements = list(reexamine(excerpt, rate_hz=RATE_HZ, model=models[0]))
    assert agreements.count(Agreement.AGREES) == 14 - 2 * CONTEXT_BLOCKS


def test_identify_names_the_speaker_without_any_training_library(people, registrations, tmp_path):
    people[1].write_capture(tmp_path / "take.wav", Case.HONEST, 12)
    given = [word for path in registrations for word in ("--registration", path)]
    found = run_without_training("identify", tmp_path / "take.wav", *given)
    assert found["named"] == found["candidates"][0] and found["named"]["wearer"] == "person 2"
    shown = run("identify", tmp_path / "take.wav", *given[:2])
    assert shown.exit_code == 3 and "none of them" in shown.stdout
    assert "tell one face from another" in run("identify", tmp_path / "take.wav", *given).stdout


def test_identify_names_nobody_for_a_replay_or_without_the_probe(people, registrations, tmp_path):
    people[0].write_capture(tmp_path / "replay.wav", Case.REPLAY, 8)
    assert f2seal.identify(tmp_path / "replay.wav", registrations).named is None
    for rate_hz in (16_000, RATE_HZ):
        soundfile.write(tmp_path / "plain.wav", people[0].unseen[0].samples, rate_hz)
        found = f2seal.identify(tmp_path / "plain.wav", registrations)
        assert found.named is None and {c.score for c in found.candidates} == {None}


def test_record_plays_the_phones_probe_and_identify_reads_its_code(
    shared, identity, people, registrations, tmp_path
):
    take = tmp_path / "take.wav"
    with plugged_in(Worn(people[1].wearer, talking(people[1], 9))):
        finish(start("record", take, *ON_HEADSET, "--wearer", "person 2", "--seconds", 8))
    assert f2seal.check(take).speaker.score is not None
    assert f2seal.identify(take, registrations).named.wearer == "person 2"


def test_identify_refuses_what_it_cannot_compare(identity, models, registrations, tmp_path):
    other = f2seal.register(identity, replace(models[0], engine="compact"))
    with pytest.raises(F2SealError, match="one engine and one probe"):
        f2seal.identify("take.wav", [*registrations, other])
    with pytest.raises(F2SealError, match="no wearer is enrolled"):
        f2seal.identify("take.wav", [f2seal.register(identity, None)])
    with pytest.raises(F2SealError, match=r"0\.f2reg: "):
        f2seal.identify(registrations[0], registrations)


def test_two_people_who_score_alike_are_not_told_apart_but_two_models_of_one_are_no_rivals():
    close = [Match(score, (), SpeakerStatus.LIVE) for score in (3.0, 3.2)]
    assert (choose(close, "ab"), choose(close, "aa")) == (None, 1)


def test_a_doubtful_best_is_named_only_where_its_rivals_are_far_behind():
    def named(*scores):
        return choose([Match(score, (), SpeakerStatus.LIVE) for score in scores], "abcd")

    assert (named(0.2, -0.4, -0.5, -0.6), named(-0.5, -5, -6, -7)) == (None, 0)
    assert (named(-0.5), named(-2, -30, -30, -30)) == (None, None)


def test_real_speakers_are_identified_on_a_sentence_that_they_did_not_enrol(shared, tmp_path):
    for actor in ("a03", "a05", "a06"):
        (tmp_path / actor).mkdir()
        for path in sorted((shared / "data/articulation/ravdess" / actor).iterdir())[:48]:
            (tmp_path / actor / path.name).symlink_to(path)
    counts = measure_identification(tmp_path, people=range(3), clips=4)
    assert counts.clips == 12 and counts.right >= 10 and counts.wrong == 0


@pytest.mark.parametrize(
    ("case", "takes", "message"),
    [(Case.HONEST, 2, "Record three utterances"), (Case.REPLAY, 3, "does not follow the speech")],
)
def test_enrolment_refuses_too_few_holdings_and_a_still_face(people, case, takes, message):
    captures = (blocks_of(people[0].capture(case, 4, take)) for take in range(takes))
    holdings = [Wearing.of("a.wav", c, RATE_HZ, PHONE_PROBE, "vocallock") for c in captures]
    with pytest.raises(F2SealError, match=message):
        enroll(holdings, wearer="Ada", engine="vocallock")


def test_guided_enrolment_is_for_headsets():
    shown = run("enroll", "--engine", "vocallock")
    assert shown.exit_code == 2 and "probe --phone" in shown.output


def test_the_probe_file_holds_the_phones_sweep(tmp_path):
    assert run("probe", tmp_path / "probe.wav", "--phone", "--seconds", 3).exit_code == 0
    played = soundfile.read(tmp_path / "probe.wav")[0][RATE_HZ:][:960]
    assert played[:, 1] == pytest.approx(PHONE_PROBE.period() * 10 ** (-30 / 20), abs=1e-6)


def test_a_moving_echo_lies_at_its_beat_frequency_even_under_a_loud_vowel():
    band, steps, tap = Band(PHONE_PROBE, RATE_HZ), 800, 5
    late = tap * band.cell + np.sin(np.arange(steps) / 8)
    heard = 0.002 * through_paths(
        PHONE_PROBE.signal(0, steps * HOP),
        np.column_stack([np.zeros(steps), late]),
        np.tile([1, 0.1], (steps, 1)),
        WIDE_KERNELS,
    )
    heard += 0.5 * np.sin(2 * np.pi * 713 * np.arange(len(heard)) / RATE_HZ).astype(np.float32)
    echo = joined(list(capture_features(blocks_of(heard), band, beats.FRONT_END)))["echo"]
    power = (echo[:, 50:150] ** 2).reshape(len(beats.TAPS), -1).mean(axis=1)
    assert beats.TAPS[power.argmax()] == tap and np.median(power) < power.max() / 100


def test_a_closure_lies_within_a_word_and_a_pause_does_not():
    spoken = [0] * 10 + [1] * 10 + [0] * 5 + [1] * 10 + [0] * 15 + [1] * 10 + [0] * 10
    found = words(torch.tensor([[spoken]], dtype=torch.float32))[0, 0].tolist()
    assert found == [0] * 10 + [1] * 25 + [0] * 15 + [1] * 10 + [0] * 10


def test_holdings_differ_by_a_centimetre_and_the_hand_moves():
    rng, standard = np.random.default_rng(0), Conditions()
    usual = phone.usual_holding(rng)
    held = [phone.picked_up(usual, rng, standard) for _ in range(500)]
    spread_mm = np.std([fit.microphone_mm for fit in held], axis=0)
    assert spread_mm.min() > 5 and spread_mm[0] == pytest.approx(10, rel=0.15)
    assert 1 < phone.hand_mm(20_000, rng, standard).std() < 2


def test_the_recipe_makes_weights_that_load_and_the_shipped_ones_see_the_mouth(tmp_path):
    with torch.random.fork_rng(devices=[]):
        crowd = pretrain.invent_crowd(24, 3)
        pretrain.pretrain(crowd, 5, lambda *_: None).save(tmp_path / "barely.npz")
    barely, shipped = (
        float(((made.ednn(crowd[0].float())[1] - crowd[2])[:, 0] ** 2).mean())
        for made in (Pretrained.load(tmp_path / "barely.npz"), Pretrained.load())
    )
    assert shipped < 0.7 * barely
