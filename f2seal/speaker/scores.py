"""A block's score bytes: what was heard in each fifth of a second, and every cue."""

from collections.abc import Iterator
from typing import NamedTuple

from f2seal.errors import F2SealError
from f2seal.speaker.findings import STEPS_PER_BLOCK

STEP_S = 1 / STEPS_PER_BLOCK
SHARE_STEPS = 32  # in a speech share or a clarity of 1
CUE_STEPS = 4  # in a cue score of 1
QUIETEST_DB = -90  # below this, rounding to 16 bits would show
MASKED = 0.45  # speech of this clarity can still be shown live, and is never accused


class Step(NamedTuple):
    speech: float  # the share of the step that holds speech
    level_db: int
    clarity: float  # of the echo and the speech: 1 is as at enrolment, 0 is none
    cues: tuple[float, ...]


def spoken_share(speech: float) -> float:
    """How much a step weighs as speech: in full once half of it is."""
    return min(2 * speech, 1.0)


def read_steps(score: bytes, cues: int) -> Iterator[Step]:
    """An empty score says nothing about its block, which may then hold anybody's speech."""
    width = 3 + cues
    if not score:
        score = bytes([SHARE_STEPS, *[0] * (width - 1)]) * STEPS_PER_BLOCK
    if len(score) != width * STEPS_PER_BLOCK:
        raise F2SealError("a speaker score has the wrong size.")
    codes = memoryview(score).cast("b")
    for first in range(0, len(codes), width):
        speech, level_db, clarity, *scores = codes[first : first + width]
        yield Step(
            speech / SHARE_STEPS,
            level_db,
            clarity / SHARE_STEPS,
            tuple(c / CUE_STEPS for c in scores),
        )
