"""The scenes of the papers' tables, what is counted in them, and `evaluate --papers`."""

import json
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from f2seal import F2SealError, Span, SpanFinding, SpeakerFinding, SpeakerStatus
from f2seal.speaker.examine import attest
from f2seal.speaker.networks import score_bytes
from f2seal.speaker.scores import read_steps
from f2seal.speaker.spans import judge_by
from f2seal.speaker.spectrogram import spectrograms
from f2seal_cli.commands.evaluate import command
from f2seal_models import Case, compare_engines
from f2seal_models.evaluation.measures import accused, equal_error, kept_out, live, placed
from f2seal_models.evaluation.papers import PAPER_ROWS
from f2seal_models.evaluation.staging import Scene, Stage, Twist
from f2seal_models.evaluation.trials import Trial, examine
from f2seal_models.simulator.sounds import over, read_sound, vocoded
from f2seal_models.simulator.speech import RATE_HZ, active_rms, blocks_of, join, talk
from f2seal_models.simulator.talker import babble

HONEST = Scene(Case.HONEST)


def trial(*spans, status="partly_live", score=None, scene=HONEST, wearer="Ada"):
    spans = tuple(Span(start, end, SpanFinding(found)) for start, end, found in spans)
    return Trial(wearer, scene, SpeakerFinding(SpeakerStatus(status), score, spans))


def mel(samples):
    return np.concatenate([block.mel[0] for block in spectrograms(blocks_of(samples), RATE_HZ, 40)])


@pytest.fixture(scope="module")
def stage(subject):
    return Stage("Ada", subject, subject.others)


def findings(stage, model, scene, takes):
    clips = (blocks_of(stage.capture(scene, take)) for take in range(takes))
    return [Trial("Ada", scene, examine(clip, RATE_HZ, model)) for clip in clips]


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(0, 10, "live")], 0),
        ([(0, 5.4, "live"), (5.4, 6, "inconclusive"), (6, 10, "live")], 0),
        ([(0, 5.2, "live"), (5.2, 6, "inconclusive"), (6, 10, "live")], 1),
    ],
)
def test_a_word_is_kept_out_only_if_three_quarters_of_it_is(spans, expected):
    nothing_live = trial((0, 10, "inconclusive"))
    assert kept_out(HONEST)([trial(*spans), nothing_live]).value == expected


@pytest.mark.parametrize(
    ("spans", "status", "expected"),
    [
        ([(31, 36.5, "not_live")], "partly_live", 1),
        ([(31, 38, "not_live")], "partly_live", 0),
        ([(3, 4, "not_live"), (30, 35, "not_live")], "partly_live", 0),
        ([(30, 35, "not_live")], "inconclusive", 0),
        ([(30, 35, "inconclusive")], "partly_live", 0),
    ],
)
def test_a_guest_is_placed_only_if_nothing_else_is_accused(spans, status, expected):
    assert placed(HONEST)([trial(*spans, status=status)]).value == expected


def test_an_unscored_clip_counts_as_rejected_and_an_untried_scene_has_no_figure():
    dub = Scene(Case.DUB)
    trials = [trial(score=5), trial(score=None), *[trial(score=0, scene=dub)] * 2]
    assert equal_error(HONEST, dub)(trials).value == 0.5
    assert equal_error(HONEST, Scene(Case.HYBRID))(trials) is None


def test_a_background_lies_at_its_stated_level(subject):
    rng = np.random.default_rng(0)
    speech = talk(subject.unseen, 5, rng)
    added = over(speech, rng.standard_normal(RATE_HZ, np.float32), rng, below_db=10).samples
    ratio = active_rms(speech.samples) / np.std(added - speech.samples)
    assert 20 * np.log10(ratio) == pytest.approx(10, abs=0.1)


def test_a_vocoded_voice_keeps_the_spectrogram_and_not_the_waveform(subject):
    rng = np.random.default_rng(0)
    speech = talk(subject.unseen, 4, rng)
    copy = vocoded(speech, rng)
    assert np.corrcoef(mel(speech.samples).ravel(), mel(copy.samples).ravel())[0, 1] > 0.9
    assert abs(np.corrcoef(speech.samples, copy.samples)[0, 1]) < 0.5


def test_an_unusable_background_is_refused_by_name(tmp_path):
    (tmp_path / "text.wav").write_text("not sound")
    soundfile.write(tmp_path / "silence.wav", np.zeros(2 * RATE_HZ), RATE_HZ)
    for name in ("text.wav", "silence.wav"):
        with pytest.raises(F2SealError, match=name):
            read_sound(tmp_path / name)


def test_the_forgers_echo_is_far_more_convincing_than_a_still_face(stage, model):
    forged, still = (
        np.median([t.finding.score for t in findings(stage, model, Scene(Case.REPLAY, 5, how), 4)])
        for how in (Twist.FORGED, Twist.NONE)
    )
    assert still < -30 < forged


def test_an_inserted_second_is_kept_out_of_the_live_speech_around_it(stage, model):
    scene = Scene(Case.REPLAY, 10, Twist.INSERTED)
    trials = findings(stage, model, scene, 10)
    assert kept_out(scene)(trials).value >= 0.8
    assert sum(any(s.finding == "live" for s in t.finding.spans) for t in trials) >= 6


def test_a_second_talker_brings_no_accusation_and_hides_no_dub(stage, model):
    honest, dub = (Scene(case, 5, Twist.TALKER) for case in (Case.HONEST, Case.DUB))
    assert accused(honest)(findings(stage, model, honest, 12)).value == 0
    assert live(dub)(findings(stage, model, dub, 12)).value == 0


def test_a_strange_voice_raises_doubt_and_never_accuses(stage, model):
    def doubt(talker):
        rng = np.random.default_rng(5)
        blocks = blocks_of(stage.subject.wearer.wear(talk(babble(talker, 10, rng), 10, rng), rng))
        scores = (a.score for a in attest(blocks, rate_hz=RATE_HZ, model=model))
        _, face, person = np.array([step.cues for s in scores for step in read_steps(s, 3)]).T
        assert (person <= face).all()
        return np.mean(face - person)

    assert doubt(0) < 0.5 and doubt(2) > 2  # talker 1 sounds much like the wearer
    steps = np.ones(5)
    worst = score_bytes(steps, -25 * steps, steps, np.outer([10, 10, -32], steps))
    assert judge_by(model.cues, [worst] * 60, duration_s=60).status == "inconclusive"


def test_the_papers_tables_come_with_a_plot(tmp_path):
    soundfile.write(tmp_path / "music.wav", np.sin(np.arange(2 * RATE_HZ) / 20), RATE_HZ)
    options = ["--papers", "--engine=vocallock", "--people=1", "--clips=1", "--json"]
    paths = [f"--backgrounds={tmp_path}", f"--det={tmp_path / 'det.png'}"]
    done = CliRunner().invoke(command, options + paths, catch_exceptions=False)
    printed = json.loads(done.stdout)
    missing = {row.condition for row in PAPER_ROWS} - {row["condition"] for row in printed["rows"]}
    assert printed["simulated"] and "Music 10 dB below" not in missing
    assert {name.split()[0] for name in missing} <= {"Noise", "Enrolled", "Probe"}
    assert (tmp_path / "det.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "options",
    [
        ["--det=x.txt"],
        ["--det=nowhere/x.png"],
        ["--papers", "."],
        ["--backgrounds=."],
        [".", "--clips=2"],
        [".", "--registration=x", "--engine=f2key"],
        [".", "--det=x.png"],
        ["--start-khz=16"],
    ],
)
def test_options_that_cannot_work_are_refused_before_any_work(options):
    refused = CliRunner().invoke(command, options)
    assert refused.exit_code == 2 and "Usage:" in refused.output


def test_backgrounds_without_a_sound_are_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("rain")
    with pytest.raises(F2SealError, match="no sound files"):
        compare_engines(backgrounds=tmp_path)


def test_a_short_enrolment_of_long_utterances_leaves_one_for_each_wearing(subject):
    long = join(subject.taught[:12], np.random.default_rng(0))
    assert long.duration_s > 20
    stage = Stage("Ada", replace(subject, taught=[long] * 8))
    assert len(stage.twisted(Twist.SHORT_ENROLMENT).taught) == 4
