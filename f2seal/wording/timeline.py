"""What happens when in a recording, in words."""

from collections.abc import Iterable

from f2seal.checking.findings import AudioStatus, Finding
from f2seal.editmap.findings import Change, ChangeKind, Stretch
from f2seal.speaker.findings import Span, SpanFinding
from f2seal.wording.times import format_stretch

Moment = tuple[float, float, str]

SPANS = {
    SpanFinding.LIVE: "the wearer, speaking live",
    SpanFinding.NOT_LIVE: "not the wearer speaking",
    SpanFinding.INCONCLUSIVE: "inconclusive",
    SpanFinding.SILENCE: "no speech",
}


def span_moments(spans: Iterable[Span]) -> list[Moment]:
    return [(span.start_s, span.end_s, span_words(span)) for span in spans]


def audio_moments(finding: Finding) -> list[Moment]:
    audio = finding.audio
    moments = [(c.start_s, c.end_s, change_words(c)) for c in audio.changes]
    if audio.changes and not finding.speaker.spans:
        moments += [(s.start_s, s.end_s, _proven_words(s, audio.status)) for s in audio.proven]
    return moments


def span_words(span: Span) -> str:
    return SPANS[span.finding] + ("" if span.recomputed else " (as sealed; not recomputed)")


def proven_state(status: AudioStatus) -> str:
    return "from the master" if status is AudioStatus.DERIVED else "intact"


def _proven_words(stretch: Stretch, status: AudioStatus) -> str:
    sealed = format_stretch(stretch.sealed_start_s, stretch.sealed_end_s)
    return f"{proven_state(status)} (sealed {sealed})"


def change_words(change: Change) -> str:
    sealed = format_stretch(change.sealed_start_s, change.sealed_end_s)
    lost_s = change.sealed_end_s - change.sealed_start_s
    found_s = change.end_s - change.start_s
    match change.kind:
        case ChangeKind.CHANGED:
            return f"CHANGED (sealed {sealed})"
        case ChangeKind.REMOVED:
            return f"REMOVED: {_length(lost_s - found_s)} cut out (sealed {sealed})"
        case ChangeKind.INSERTED:
            return f"INSERTED: {_length(found_s - lost_s)} added (sealed {sealed})"
        case ChangeKind.MOVED:
            return f"MOVED here (sealed {sealed})"
        case ChangeKind.FORMAT:
            return "FORMAT changed"
        case ChangeKind.WITHHELD:
            return f"withheld{', and silent here' if found_s else ''} (sealed {sealed})"


def _length(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 0.1 else "under 0.1 s"
