"""Judging the clips that enrolment held out, for the error rates that a registration carries."""

from collections import Counter
from collections.abc import Iterable, Sequence

from f2seal.speaker.findings import STEPS_PER_BLOCK, SpeakerStatus
from f2seal.speaker.front_end import Signal
from f2seal.speaker.model import Cue, ErrorRate
from f2seal.speaker.networks import score_bytes
from f2seal.speaker.spans import judge_by
from f2seal_models.cases import Case

NEVER = -100.0  # as a cue's `not_live`: no score is so low


def held_out_status(
    cues: Sequence[Cue], speech: Signal, clarity: Signal, scores: Signal
) -> SpeakerStatus:
    """Of whole seconds. scores: (cues, steps). The others: (steps,)."""
    level_db = -30 * (1 - speech)  # enrolment is held in a quiet place
    steps = score_bytes(speech, level_db, clarity, scores)
    seconds = len(speech) // STEPS_PER_BLOCK
    size = len(steps) // seconds
    blocks = [steps[first : first + size] for first in range(0, len(steps), size)]
    return judge_by(cues, blocks, duration_s=seconds).status


def held_out_rates(
    judged: Iterable[tuple[Case, SpeakerStatus]], clip_s: int
) -> tuple[ErrorRate, ...]:
    found = Counter(judged)
    trials = Counter(case for case, _ in found.elements())
    honest, own = trials[Case.HONEST], f"the wearer's {clip_s} s clips"
    return (
        ErrorRate(f"{own} not shown live", honest - found[Case.HONEST, SpeakerStatus.LIVE], honest),
        ErrorRate(
            f"{own} called not the wearer", found[Case.HONEST, SpeakerStatus.NOT_LIVE], honest
        ),
        *(
            ErrorRate(
                f"constructed {clip_s} s {case}s shown live",
                found[case, SpeakerStatus.LIVE],
                trials[case],
            )
            for case in Case
            if case is not Case.HONEST and trials[case]
        ),
    )
