"""Speech beside a cut must stand alone, or a redaction could make a guest's words the wearer's.

Spans are judged on accumulated evidence. With the rest of a guest's turn withheld, the few words
that remain are too little to outweigh the wearer's speech around them, and would be shown live.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from f2seal.checking.survey import runs_of
from f2seal.speaker.findings import Span, SpanFinding, SpeakerFinding, SpeakerStatus

Scores = Sequence[bytes | None]
Judge = Callable[[Scores], SpeakerFinding]
_Stretch = tuple[float, float]

_REACH_BLOCKS = 20  # a guest who is much like the wearer takes this long to earn a span


def doubt_beside_cuts(
    finding: SpeakerFinding, scores: Scores, judge: Judge, *, cut_before: bool, cut_after: bool
) -> SpeakerFinding:
    """`scores` has one for each block, None where it is withheld."""
    doubts: list[_Stretch] = []
    for run in runs_of(index for index, score in enumerate(scores) if score is not None):
        kept = scores[run.start : run.stop]
        before, after = cut_before or run.start > 0, cut_after or run.stop < len(scores)
        found = _doubts(kept, judge, before, after) if before or after else ()
        doubts += [(round(run.start + a, 3), round(run.start + b, 3)) for a, b in found]
    spans = tuple(_doubted(finding.spans, doubts))
    if spans == finding.spans:
        return finding
    some_live = any(span.finding is SpanFinding.LIVE for span in spans)
    status = SpeakerStatus.PARTLY_LIVE if some_live else SpeakerStatus.INCONCLUSIVE
    return replace(finding, status=status, spans=spans)


def _doubts(kept: Scores, judge: Judge, before: bool, after: bool) -> Iterator[_Stretch]:
    spans = judge(kept).spans
    for span in spans:
        if span.finding in (SpanFinding.NOT_LIVE, SpanFinding.INCONCLUSIVE):
            yield span.start_s, span.end_s
    # A guest's turn that already shows says nothing against the speech between it and the cut.
    guest = [span for span in spans if span.finding is SpanFinding.NOT_LIVE]
    head = int(guest[0].start_s) if guest else len(kept)
    tail = int(len(kept) - guest[-1].end_s) if guest else len(kept)
    for blocks in range(1, min(head, _REACH_BLOCKS) + 1) if before else ():
        if (judge(kept[:blocks]).score or 0) < 0:
            yield 0, blocks
    for blocks in range(1, min(tail, _REACH_BLOCKS) + 1) if after else ():
        if (judge(kept[-blocks:]).score or 0) < 0:
            yield len(kept) - blocks, len(kept)


def _doubted(spans: Sequence[Span], doubts: list[_Stretch]) -> Iterator[Span]:
    """`spans`, with whatever is live within one of `doubts` made inconclusive."""
    edges = _edges(doubts)
    for span in spans:
        if span.finding is not SpanFinding.LIVE:
            yield span
            continue
        first = bisect_right(edges, span.start_s)
        inner = edges[first : bisect_left(edges, span.end_s)]
        for passed, (start_s, end_s) in enumerate(
            pairwise([span.start_s, *inner, span.end_s]), first
        ):
            part = replace(span, start_s=start_s, end_s=end_s)
            yield (
                replace(part, finding=SpanFinding.INCONCLUSIVE, score=None) if passed % 2 else part
            )


def _edges(stretches: list[_Stretch]) -> list[float]:
    """The starts and ends of their union, in turn."""
    edges: list[float] = []
    for start_s, end_s in sorted(stretches):
        if edges and start_s <= edges[-1]:
            edges[-1] = max(edges[-1], end_s)
        else:
            edges += start_s, end_s
    return edges
