"""Holding a part of a recording to what the whole showed, step by step.

Spans are judged on accumulated evidence, so whoever chooses the cuts could choose the finding: a
few of a guest's words are outweighed by the wearer's around them, and the wearer's worst seconds
could be called another's. The leaves hold the whole recording's finding, which no cut can change.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from f2seal.speaker.findings import Span, SpanFinding, SpeakerFinding, SpeakerStatus
from f2seal.speaker.spans import MAX_INCONCLUSIVE_S, MAX_INCONCLUSIVE_SHARE
from f2seal.wire.leaf import STEPS, Steps
from f2seal.wire.steps import finding_at, steps_in


def held_to_sealed_steps(finding: SpeakerFinding, sealed: list[Steps]) -> SpeakerFinding:
    """`finding` is of the part alone. `sealed` has an entry for each of its blocks."""
    spans = tuple(part for span in finding.spans for part in _held(span, sealed))
    if spans == finding.spans:
        return finding
    status = _status(spans)
    if status is SpeakerStatus.LIVE and finding.status is not SpeakerStatus.LIVE:
        status = SpeakerStatus.PARTLY_LIVE
    return replace(finding, status=status, spans=spans)


def _held(span: Span, sealed: list[Steps]) -> Iterator[Span]:
    """Live takes both findings, and not live takes the whole recording's."""
    if span.finding is SpanFinding.SILENCE:
        yield span
        return

    def shown(step: int) -> SpanFinding:
        whole = finding_at(sealed, step)
        return whole if whole in (span.finding, SpanFinding.NOT_LIVE) else SpanFinding.INCONCLUSIVE

    for found, run in groupby(steps_in(span), shown):
        steps = list(run)
        end_s = min((steps[-1] + 1) / STEPS, span.end_s)
        part = replace(span, start_s=steps[0] / STEPS, end_s=end_s)
        if found is not span.finding:
            recomputed = span.recomputed and found is SpanFinding.INCONCLUSIVE
            part = replace(part, finding=found, score=None, recomputed=recomputed)
        yield part


def _status(spans: Sequence[Span]) -> SpeakerStatus:
    """The rule for a whole recording, on the spans' lengths."""
    seconds = dict.fromkeys(SpanFinding, 0.0)
    longest_doubt_s = 0.0
    speech = (span for span in spans if span.finding is not SpanFinding.SILENCE)
    for found, run in groupby(speech, lambda span: span.finding):
        run_s = sum(span.end_s - span.start_s for span in run)
        seconds[found] += run_s
        if found is SpanFinding.INCONCLUSIVE:
            longest_doubt_s = max(longest_doubt_s, run_s)
    not_live_s, doubt_s = seconds[SpanFinding.NOT_LIVE], seconds[SpanFinding.INCONCLUSIVE]
    if not seconds[SpanFinding.LIVE]:
        return SpeakerStatus.NOT_LIVE if not_live_s > doubt_s else SpeakerStatus.INCONCLUSIVE
    doubtful = doubt_s > MAX_INCONCLUSIVE_SHARE * sum(seconds.values())
    if not_live_s or doubtful or longest_doubt_s > MAX_INCONCLUSIVE_S:
        return SpeakerStatus.PARTLY_LIVE
    return SpeakerStatus.LIVE
