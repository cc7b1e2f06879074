"""No choice of cuts changes who is shown to speak. The judge is real, and the scores made up."""

from random import Random

from f2seal import Span, SpanFinding, SpeakerFinding, SpeakerStatus
from f2seal.checking.cuts import held_to_sealed_steps
from f2seal.speaker.findings import STEPS_PER_BLOCK
from f2seal.speaker.model import Cue
from f2seal.speaker.spans import judge_by
from f2seal.wire.leaf import Steps
from f2seal.wire.steps import steps_in, steps_of

CUES = [Cue("voice", live=0.3, live_margin=1, not_live=-0.3, not_live_margin=1, switch_cost=3)]
LIVE, NOT_LIVE = SpanFinding.LIVE, SpanFinding.NOT_LIVE


def interview(random):
    """Turns by the wearer and by a guest who is much like them, with pauses."""
    for turn in range(6):
        mean = -1 if turn % 2 else 2
        for _ in range(random.randint(2, 12)):
            steps = [
                (32 * (random.random() < 0.85), random.gauss(mean, 2))
                for _ in range(STEPS_PER_BLOCK)
            ]
            yield bytes(code % 256 for speech, c in steps for code in (speech, -26, 32, int(4 * c)))


def steps_shown(finding, wanted, first_block=0):
    spans = (span for span in finding.spans if span.finding is wanted)
    return {first_block * STEPS_PER_BLOCK + step for span in spans for step in steps_in(span)}


def test_no_cut_shows_a_step_live_or_not_live_that_the_whole_did_not():
    fooled = {LIVE: 0, NOT_LIVE: 0}
    for random in map(Random, range(300)):
        scores = list(interview(random))
        whole = judge_by(CUES, scores, duration_s=len(scores) - 0.3)
        sealed = list(steps_of(whole.spans, len(scores)))
        assert held_to_sealed_steps(whole, sealed) == whole

        first = random.randrange(len(scores) - 1)
        kept = [score if random.random() < 0.6 else None for score in scores[first:]]
        alone = judge_by(CUES, kept, duration_s=len(kept) - 0.3)
        held = held_to_sealed_steps(alone, sealed[first:])
        for found in fooled:
            fooled[found] += not steps_shown(alone, found, first) <= steps_shown(whole, found)
            assert steps_shown(held, found, first) <= steps_shown(whole, found)
        both = steps_shown(alone, LIVE, first) & steps_shown(whole, LIVE)
        assert steps_shown(held, LIVE, first) == both
        assert (held.status in ("live", "partly_live")) == bool(both)
    assert all(fooled.values())


def test_a_moment_of_doubt_leaves_a_long_quotation_live():
    alone = SpeakerFinding(SpeakerStatus.LIVE, spans=(Span(0, 10, LIVE),))
    held = held_to_sealed_steps(alone, [Steps(live=0b11110), *[Steps(live=0b11111)] * 9])
    assert held.status == "live"
    assert held.spans == (Span(0, 0.2, SpanFinding.INCONCLUSIVE), Span(0.2, 10, LIVE))


def seconds_of(count, level_db, score, speech=32):
    return [
        bytes(code % 256 for code in (speech, level_db, 32, 4 * score)) * STEPS_PER_BLOCK
    ] * count


def excerpt(scores, first):
    sealed = list(steps_of(judge_by(CUES, scores, duration_s=len(scores)).spans, len(scores)))
    alone = judge_by(CUES, scores[first:], duration_s=len(scores) - first)
    return alone, held_to_sealed_steps(alone, sealed[first:])


def test_a_faint_guest_does_not_become_silence_beside_the_wearers_loudest_words():
    usual, guest, shouted = seconds_of(30, -26, 2), seconds_of(4, -55, -3), seconds_of(4, -12, 2)
    alone, held = excerpt([*usual, *guest, *shouted], 30)
    assert alone.status == "live"
    assert held.status == "partly_live"
    assert [(span.end_s, span.finding) for span in held.spans] == [(4, NOT_LIVE), (8, LIVE)]


def test_a_quotation_may_start_in_the_pause_after_a_guest():
    guest, (pause,), wearer = (
        seconds_of(4, -26, -3),
        seconds_of(1, -80, 0, 0),
        seconds_of(5, -26, 2),
    )
    alone, held = excerpt([*guest, pause[:12] + wearer[0][12:], *wearer], 4)
    assert held == alone and held.status == "live"


def test_a_faint_guest_is_kept_where_the_recomputed_scores_begin():
    quiet = SpanFinding.SILENCE
    spans = Span(0, 1, quiet, recomputed=False), Span(1, 2, quiet), Span(2, 4, LIVE)
    sealed = [Steps(not_live=0b11100), Steps(not_live=0b00111), *[Steps(live=0b11111)] * 2]
    held = held_to_sealed_steps(SpeakerFinding(SpeakerStatus.LIVE, spans=spans), sealed)
    assert steps_shown(held, NOT_LIVE) == set(range(2, 8))
