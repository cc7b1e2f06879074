"""Holding a part of a recording to what the whole showed, step by step.

Spans are judged on accumulated evidence, so whoever chooses the cuts could choose the finding: a
few of a guest's words are outweighed by the wearer's around them, and the wearer's worst seconds
could be called another's. The leaves hold the whole recording's finding, which no cut can change.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from f2seal.speaker.findings import (
    STEPS_PER_BLOCK,
    Span,
    SpanFinding,
    SpeakerFinding,
    SpeakerStatus,
)
from f2seal.speaker.spans import PAUSE_STEPS, status_of
from f2seal.wire.leaf import Steps
from f2seal.wire.steps import finding_at, steps_in


def held_to_sealed_steps(finding: SpeakerFinding, sealed: list[Steps]) -> SpeakerFinding:
    """`finding` is of the part alone. `sealed` has an entry for each of its blocks."""
    spans = tuple(_all_held(finding.spans, sealed))
    if spans == finding.spans:
        return finding
    speech = (span for span in spans if span.finding is not SpanFinding.SILENCE)
    status = status_of((span.finding, span.end_s - span.start_s) for span in speech)
    if status is SpeakerStatus.LIVE and finding.status is not SpeakerStatus.LIVE:
        status = SpeakerStatus.PARTLY_LIVE
    return replace(finding, status=status, spans=spans)


def _all_held(spans: Iterable[Span], sealed: list[Steps]) -> Iterator[Span]:
    """Beside the wearer's loudest words, a faint guest passes for silence.

    A pause that merely joined a guest's span is shorter, and stays silence.
    """
    for found, run in groupby(spans, attrgetter("finding")):
        alike = list(run)
        whole = [finding_at(sealed, step) for span in alike for step in steps_in(span)]
        if found is SpanFinding.SILENCE and whole.count(SpanFinding.NOT_LIVE) <= PAUSE_STEPS:
            yield from alike
        else:
            yield from (part for span in alike for part in _held(span, sealed))


def _held(span: Span, sealed: list[Steps]) -> Iterator[Span]:
    """Live takes both findings, and not live takes the whole recording's."""
    otherwise = span.finding if span.finding is SpanFinding.SILENCE else SpanFinding.INCONCLUSIVE

    def shown(step: int) -> SpanFinding:
        whole = finding_at(sealed, step)
        return whole if whole in (span.finding, SpanFinding.NOT_LIVE) else otherwise

    for found, run in groupby(steps_in(span), shown):
        steps = list(run)
        end_s = min((steps[-1] + 1) / STEPS_PER_BLOCK, span.end_s)
        part = replace(span, start_s=steps[0] / STEPS_PER_BLOCK, end_s=end_s)
        if found is not span.finding:
            recomputed = span.recomputed and found is SpanFinding.INCONCLUSIVE
            part = replace(part, finding=found, score=None, recomputed=recomputed)
        yield part
