"""The timeline: a lane for each finding, so that it reads without colour, and its list."""

from collections.abc import Iterator, Sequence

from f2seal.checking.findings import Finding
from f2seal.editmap.findings import ChangeKind, Stretch
from f2seal.replay.findings import ReplaySpan
from f2seal.report.document import Entry, Lane, Tick, Timeline
from f2seal.speaker.findings import Span, SpanFinding
from f2seal.wording.replay import SPAN_WORDS
from f2seal.wording.timeline import audio_moments, proven_state, span_words
from f2seal.wording.times import format_stretch, format_time

_Part = Stretch | Span | ReplaySpan

GREEN, BLUE, AMBER, RED, PURPLE, GREY = (
    "#1b7a43",
    "#1f5fa8",
    "#9a6700",
    "#b3261e",
    "#7b3fa0",
    "#868c94",
)
_SPAN_COLOURS = {
    SpanFinding.LIVE: GREEN,
    SpanFinding.NOT_LIVE: PURPLE,  # not red: it may be a guest
    SpanFinding.INCONCLUSIVE: AMBER,
    SpanFinding.SILENCE: GREY,
}
_ROUTINE = (SpanFinding.LIVE, SpanFinding.SILENCE)
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)
_MOST_TICKS = 7


def timeline_of(finding: Finding) -> Timeline | None:
    audio, spans = finding.audio, finding.speaker.spans
    parts: list[Stretch | Span] = [*audio.proven, *audio.changes, *spans]
    duration_s = max((part.end_s for part in parts), default=0)
    if not duration_s:
        return None
    entries = [
        Entry(a, format_stretch(a, b), words, False) for a, b, words in audio_moments(finding)
    ]
    for span in spans:
        when, routine = format_stretch(span.start_s, span.end_s), span.finding in _ROUTINE
        entries.append(Entry(span.start_s, when, span_words(span), routine))
    for like in finding.replay.spans if finding.replay else ():
        when = format_stretch(like.start_s, like.end_s)
        entries.append(Entry(like.start_s, when, SPAN_WORDS, False))
    entries.sort(key=lambda entry: entry.start_s)
    lanes = tuple(lane for lane in _lanes(finding, duration_s) if lane.marks)
    return Timeline(duration_s, _ticks(duration_s), lanes, tuple(entries))


def _lanes(finding: Finding, duration_s: float) -> Iterator[Lane]:
    def lane(label: str, colour: str, parts: Sequence[_Part], widened: bool) -> Lane:
        marks = tuple((part.start_s / duration_s, part.end_s / duration_s) for part in parts)
        total = format_time(sum(part.end_s - part.start_s for part in parts))
        if parts and isinstance(parts[0], Stretch) and widened:
            total = "1 place" if len(parts) == 1 else f"{len(parts)} places"  # a cut has no length
        return Lane(label, colour, total, marks, widened)

    audio = finding.audio
    yield lane(f"Audio: {proven_state(audio.status)}", BLUE, audio.proven, False)
    for kind in ChangeKind:
        changes = [change for change in audio.changes if change.kind is kind]
        yield lane(f"Audio: {kind}", GREY if kind is ChangeKind.WITHHELD else RED, changes, True)
    for found, colour in _SPAN_COLOURS.items():
        for recomputed in (True, False):
            spans = [
                s for s in finding.speaker.spans if (s.finding, s.recomputed) == (found, recomputed)
            ]
            if spans:
                yield lane(f"Speaker: {span_words(spans[0])}", colour, spans, found not in _ROUTINE)
    if finding.replay:
        yield lane(SPAN_WORDS.capitalize(), AMBER, finding.replay.spans, True)


def _ticks(duration_s: float) -> tuple[Tick, ...]:
    step_s = next((s for s in _TICK_STEPS_S if duration_s / s < _MOST_TICKS), int(duration_s))
    return tuple(
        Tick(at_s / duration_s, format_time(at_s).removesuffix(".0"))
        for at_s in range(0, int(duration_s) + 1, step_s)
    )
