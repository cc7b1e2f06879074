"""From scores to spans and a status. Each letter of a script is one second."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2seal import F2SealError, SpeakerStatus
from f2seal.speaker.model import Cue
from f2seal.speaker.networks import score_bytes
from f2seal.speaker.spans import judge_by

CUES = (Cue("moves", -2, 8, 0, 6, 6), Cue("face", 1, 2, -2, 2, 10))
SECONDS = {  # speech, clarity, and each cue
    "W": (1, 1, 12, 5),  # the wearer
    "g": (1, 1, -8, -3),  # a guest
    "f": (1, 1, 8, -6),  # another face, moving with the speech
    "?": (1, 1, 8, 0.5),  # a face that may be either
    "n": (1, 0.45, -8, -3),  # in noise
    "x": (1, 0, 0, 0),  # the probe is lost
    "_": (0, 1, 0, 0),
    "b": (1, 1, -8, -3),  # a breath
    "D": (0, 0.45, -8, -3),  # a steady din
    "C": (0, 1, -8, -3),  # one on another channel, which leaves the echo clear
}
LEVELS_DB = {"_": -70, "b": -65}


def scores(script, spread=0.0):
    rng = np.random.default_rng(0)
    for letter in script:
        if letter == "#":
            yield None
        else:
            speech, clarity, *cues = np.repeat(np.array(SECONDS[letter], float)[:, None], 5, axis=1)
            yield score_bytes(
                speech,
                np.full(5, LEVELS_DB.get(letter, -25)),
                clarity,
                cues + rng.normal(0, spread, (2, 5)),
            )


def judged(script, spread=0.0, **options):
    return judge_by(CUES, scores(script, spread), duration_s=len(script), **options)


def timeline(finding):
    return [(span.start_s, span.end_s, span.finding) for span in finding.spans]


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("WWWW__WWWW", "live"),
        ("WWWWgggWWW", "partly_live"),
        ("WWWW_bbbb_WWWW", "live"),
        ("WWWWDDDDWWWW", "partly_live"),
        ("gggg", "not_live"),
        ("ffffff", "not_live"),
        ("??????", "inconclusive"),
        ("????gg????", "inconclusive"),
        ("nnnnnn", "inconclusive"),
        ("xxxxxx", "inconclusive"),
        ("______", "inconclusive"),
        ("W" * 20 + "xx", "live"),
        ("W" * 10 + "xx", "partly_live"),  # over a tenth
        ("W" * 100 + "xxxx", "partly_live"),  # over 3 s
        ("W" * 100 + "xx___xx", "partly_live"),  # a pause does not start the count again
    ],
)
def test_the_status_follows_the_rules_of_the_manual(script, status):
    assert judged(script).status == status


def test_a_pause_under_a_din_on_another_channel_is_no_accusation():
    assert (4, 9, "inconclusive") in timeline(judged("WWWWCCCCCWWWW"))


def test_a_guest_is_placed_in_time():
    assert timeline(judged("WWWWWggggg__WWW")) == [
        (0, 5, "live"),
        (5, 10, "not_live"),
        (10, 12, "silence"),
        (12, 15, "live"),
    ]


def test_another_face_is_found_within_speech_that_moves_well():
    assert (10, 20, "not_live") in timeline(judged("W" * 10 + "f" * 10 + "W" * 10))


def test_an_hour_of_noisy_honest_scores_collects_no_accusation():
    finding = judged("W" * 3600, spread=6)
    assert finding.status is SpeakerStatus.LIVE


def test_an_hour_of_noisy_dubbing_collects_no_live_span():
    assert {span.finding for span in judged("g" * 3600, spread=6).spans} == {"not_live"}


def test_speech_without_an_echo_never_borrows_its_neighbours_finding():
    assert (20, 21, "inconclusive") in timeline(judged("W" * 20 + "x" + "W" * 20))


def test_withheld_blocks_have_no_span_and_their_neighbours_are_marked():
    finding = judged("WWWW##WWWW", recomputed={0, 1, 8, 9})
    spans = [(span.start_s, span.end_s, span.recomputed) for span in finding.spans]
    assert spans == [(0, 2, True), (2, 4, False), (6, 8, False), (8, 10, True)]


def test_a_block_without_a_score_is_inconclusive_not_silent():
    assert timeline(judge_by(CUES, [b""], duration_s=0.5)) == [(0, 0.5, "inconclusive")]


def test_a_score_of_the_wrong_size_is_refused():
    with pytest.raises(F2SealError, match="wrong size"):
        judge_by(CUES, [bytes(7)], duration_s=1)


@given(st.lists(st.binary(min_size=25, max_size=25), min_size=1, max_size=12))
def test_any_scores_give_spans_that_tile_the_recording(blocks):
    spans = judge_by(CUES, blocks, duration_s=len(blocks)).spans
    assert [span.start_s for span in spans] == [0, *(span.end_s for span in spans[:-1])]
    assert spans[-1].end_s == len(blocks)


@pytest.mark.parametrize(("dip_cost", "found"), [(0, "live"), (2, "inconclusive")])
def test_a_word_too_short_to_accuse_is_kept_out_of_live_speech(dip_cost, found):
    cues = (replace(CUES[0], dip_cost=dip_cost), CUES[1])
    finding = judge_by(cues, scores("W" * 15 + "g" + "W" * 15), duration_s=31)
    assert [f for start, end, f in timeline(finding) if start <= 15 and end >= 16] == [found]
    assert finding.spans[0].finding == finding.spans[-1].finding == "live"


def findings_of_steps(cue, values):
    """Of clear speech with these scores, one for each step. None is silence."""
    blocks = [
        score_bytes(spoken, 45 * spoken - 70, np.ones(5), np.nan_to_num(row)[None])
        for row in np.array(values, float).reshape(-1, 5)
        for spoken in [np.isfinite(row)]
    ]
    return timeline(judge_by([cue], blocks, duration_s=len(blocks)))


STRICT = Cue("moves", 0.5, 3, -6, 8, 14, dip_cost=2.2, dip_level=-2)


def test_weak_speech_beside_a_guest_is_not_accused_with_them():
    values = [9] * 25 + [-2] * 15 + [-25] * 25 + [-2] * 10 + [9] * 25
    assert findings_of_steps(STRICT, values) == [
        (0, 5, "live"),
        (5, 8, "inconclusive"),
        (8, 13, "not_live"),
        (13, 15, "inconclusive"),
        (15, 20, "live"),
    ]


def test_a_word_whose_ends_score_well_is_kept_out_whole():
    values = [9] * 25 + [3, -12, -12, -12, 2] + [9] * 25
    assert (5, 6, "inconclusive") in findings_of_steps(STRICT, values)


@pytest.mark.parametrize(("score", "found"), [(-6, "inconclusive"), (-1, "live")])
def test_a_word_between_pauses_is_judged_by_itself_however_short(score, found):
    values = [9] * 25 + [None] * 5 + [score] + [None] * 4 + [9] * 25
    assert (6, 6.2, found) in findings_of_steps(STRICT, values)


@pytest.mark.parametrize("order", [1, -1])
def test_a_dip_at_the_end_of_the_speech_is_widened_inwards(order):
    spans = findings_of_steps(STRICT, ([-12] * 3 + [9] * 47)[::order])[::order]
    assert [(end - start, found) for start, end, found in spans] == [
        (1, "inconclusive"),
        (9, "live"),
    ]


@pytest.mark.parametrize(("score", "spans"), [(-1.75, 1), (-4, 3)])
def test_a_short_dip_is_doubted_only_below_the_cues_level(score, spans):
    assert len(findings_of_steps(STRICT, [9] * 25 + [score] * 10 + [9] * 25)) == spans


@pytest.mark.parametrize("before", [0, 25, 50])
@pytest.mark.parametrize(("score", "doubted"), [(-3.75, False), (-4.75, True)])
def test_a_word_needs_the_same_evidence_wherever_it_falls(before, score, doubted):
    spans = findings_of_steps(STRICT, [9] * before + [score] * 5 + [9] * (50 - before))
    assert any(found == "inconclusive" for _, _, found in spans) is doubted


@pytest.mark.parametrize("score", [-0.5, -1.5, -2])
def test_a_long_passage_just_below_zero_is_not_carried_by_the_speech_around_it(score):
    values = [9] * 50 + [score] * 50 + [9] * 50
    assert (10, 20, "inconclusive") in findings_of_steps(STRICT, values)


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_failing_runs_in_one_stretch_the_worse_is_accused(order):
    spans = findings_of_steps(STRICT, ([-25] * 25 + [-1] * 100 + [-25] * 15)[::order])
    assert [end - start for start, end, found in spans if found == "not_live"] == [5]
