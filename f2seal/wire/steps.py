"""A recording's spans as the steps that its leaves hold, and the way back."""

import math
from collections.abc import Iterable, Iterator

from f2seal.speaker.findings import STEPS_PER_BLOCK, Span, SpanFinding
from f2seal.wire.leaf import Steps


def steps_in(span: Span) -> range:
    """Counted from the start of the file. Only the last span can end inside a step."""
    return range(
        round(span.start_s * STEPS_PER_BLOCK), math.ceil(round(span.end_s * STEPS_PER_BLOCK, 6))
    )


def steps_of(spans: Iterable[Span], blocks: int) -> Iterator[Steps]:
    """One for each block."""
    masks = {SpanFinding.LIVE: bytearray(blocks), SpanFinding.NOT_LIVE: bytearray(blocks)}
    for span in spans:
        for step in steps_in(span) if span.finding in masks else ():
            masks[span.finding][step // STEPS_PER_BLOCK] |= 1 << step % STEPS_PER_BLOCK
    return map(Steps, *masks.values())


def finding_at(blocks: list[Steps], step: int) -> SpanFinding:
    """A leaf does not tell silence from inconclusive speech."""
    live, not_live = (
        mask >> step % STEPS_PER_BLOCK & 1 for mask in blocks[step // STEPS_PER_BLOCK]
    )
    if live:
        return SpanFinding.LIVE
    return SpanFinding.NOT_LIVE if not_live else SpanFinding.INCONCLUSIVE
