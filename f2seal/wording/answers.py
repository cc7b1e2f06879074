"""Findings in words that a judge understands."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from f2seal.checking.findings import (
    AudioStatus,
    CountersignatureFinding,
    Finding,
    SignerFinding,
    SignerStatus,
    TimeFinding,
    TimeStatus,
)
from f2seal.checking.problems import Code
from f2seal.keys.trust import TrustSource
from f2seal.recording import Place
from f2seal.speaker.findings import SpanFinding, SpeakerStatus
from f2seal.verdict import Verdict
from f2seal.wire.statement import Event, EventKind
from f2seal.wording.text import inert, quoted
from f2seal.wording.times import format_moment, format_stretch, format_time

NOT_FRESH = "Freshness is not shown: an earlier capture, replayed whole, would pass."
_AUDIO_BRIEF = {
    AudioStatus.INTACT: "audio intact",
    AudioStatus.ALTERED: "audio altered",
    AudioStatus.EXCERPT: "an intact excerpt",
    AudioStatus.DERIVED: "an intact derived copy",
    AudioStatus.UNKNOWN: "audio not examined",
}
_SPEAKER_BRIEF = {
    SpeakerStatus.LIVE: "spoken live by {wearer}",
    SpeakerStatus.PARTLY_LIVE: "only part spoken live by {wearer}",
    SpeakerStatus.NOT_LIVE: "not the wearer speaking",
    SpeakerStatus.INCONCLUSIVE: "speaker inconclusive",
    SpeakerStatus.NOT_ATTESTED: "speaker not examined (no evidence)",
    SpeakerStatus.NOT_CHECKED: "speaker not examined",
}
_SPEAKER = {
    SpeakerStatus.LIVE: "Live. The speech matches the facial movement of {wearer}.",
    SpeakerStatus.PARTLY_LIVE: "Partly live. Only some speech matches the face of {wearer}.",
    SpeakerStatus.NOT_LIVE: "Not the wearer speaking. It does not match the face of {wearer}.",
    SpeakerStatus.INCONCLUSIVE: (
        "Inconclusive. Too little speech, too much noise, or a face that may or may not be the "
        "wearer's."
    ),
    SpeakerStatus.NOT_ATTESTED: "Not examined. There is no evidence of who spoke.",
    SpeakerStatus.NOT_CHECKED: "Not examined.",
}
_SOURCES = {
    TrustSource.OWN: "one of your own registrations",
    TrustSource.STORE: "a registration in your trust store",
    TrustSource.GIVEN: "a registration given on the command line",
}
_STANDINGS = {
    SignerStatus.TRUSTED: "Trusted",
    SignerStatus.UNKNOWN: "Not trusted",
    SignerStatus.REVOKED: "Key revoked",
}
_MINUTE = timedelta(minutes=1)
_EVENTS: dict[str, str] = {
    EventKind.DROPOUT: "the recorder lost some sound",
    EventKind.PROBE_LOST: "the probe was not heard",
    EventKind.RECOVERED: "the recording broke off, and was sealed as it was found",
}
# Problems that the answers alone would leave out of the first line.
_HEADLINES = {
    Code.SEAL_MISSING: "no seal",
    Code.SEAL_DAMAGED: "seal damaged or forged",
    Code.SEAL_BAD_SIGNATURE: "seal damaged or forged",
    Code.SEAL_BAD_LEAF: "seal damaged or forged",
    Code.SEAL_EARLIER_MISSING: "an earlier seal was taken out",
    Code.SIGNER_WRONG_KEY: "seal forged",
    Code.TIME_INVALID: "timestamp damaged or forged",
    Code.COUNTERSIGNATURE_INVALID: "countersignature damaged or forged",
    Code.SPEAKER_EVIDENCE_DIFFERS: "the sealed speaker evidence does not recompute",
    Code.SPEAKER_SCORE_DIFFERS: "the sealed speaker scores do not recompute",
    Code.AUDIO_PARENT_UNPROVEN: "made from an unproven recording",
}
_SAID_IN_THE_ANSWERS = {
    Code.AUDIO_ALTERED,
    Code.AUDIO_EXCERPT,
    Code.AUDIO_DERIVED,
    Code.SPEAKER_NOT_ATTESTED,
}
_PLACES: dict[Place, list[str]] = {
    Place.EMBEDDED: [],
    Place.SIDECAR: ["From the sidecar beside the file."],
    Place.GIVEN: ["The one given with --seal. Any seal of the file's own was not examined."],
}


def headline(finding: Finding) -> str:
    """What holds and what does not."""
    if finding.verdict is Verdict.ERROR:
        return inert(finding.problems[0].message)
    causes = [_HEADLINES[p.code] for p in finding.problems if p.code in _HEADLINES][:1]
    parts = [_AUDIO_BRIEF[finding.audio.status]] if finding.seal else []
    if finding.signer.status is SignerStatus.REVOKED:
        parts.append(f"sealed with the revoked key of {_signer_name(finding.signer)}")
    elif finding.signer.name is not None:
        parts.append(f"sealed by {_signer_name(finding.signer)}")
    elif finding.signer.status is SignerStatus.UNKNOWN:
        parts.append("signer unknown")
    if finding.time.stamp:
        parts.append(f"stamped {finding.time.stamp.at:%Y-%m-%d}")
    parts.append(_SPEAKER_BRIEF[finding.speaker.status].format(wearer=_wearer(finding)))
    live = [span for span in finding.speaker.spans if span.finding is SpanFinding.LIVE]
    if live and not any(span.recomputed for span in live):
        parts[-1] += " (the signer's word; not recomputed)"
    if finding.replay:
        from f2seal.wording.replay import replay_brief

        parts[-1] += replay_brief(finding.replay)
    return ", ".join(causes + parts)


def answers(finding: Finding) -> dict[str, list[str]]:
    """The four answers and whatever else there is to say, as lines under their labels."""
    rows = {
        "Audio": [audio_answer(finding)],
        "Signer": signer_answer(finding),
        "Time": time_answer(finding.time),
        "Speaker": speaker_answer(finding),
    }
    if finding.replay:
        from f2seal.wording.replay import replay_answer

        rows["Replay"] = list(replay_answer(finding.replay))
    if seal := finding.seal:
        rows["Seal"] = _PLACES[seal.place]
        rows["Notes"] = [f"The signer wrote: {quoted(note)}" for note in seal.notes]
        rows["Events"] = [event_words(event) for event in seal.events]
    rows["Custody"] = list(custody_answer(finding.countersignatures))
    rows["Beware"] = [
        inert(p.message) for p in finding.problems if p.code not in _SAID_IN_THE_ANSWERS
    ]
    return {label: lines for label, lines in rows.items() if lines}


def audio_answer(finding: Finding) -> str:
    audio = finding.audio
    length = audio.sealed_duration_s and format_time(audio.sealed_duration_s)
    match audio.status:
        case AudioStatus.INTACT if length:
            return f"Intact. All {length} is exactly what was sealed."
        case AudioStatus.INTACT:
            return "Intact. Every byte of the file is what was sealed."
        case AudioStatus.EXCERPT:
            return f"An excerpt of a recording of {length}. What is here is exactly as sealed."
        case AudioStatus.DERIVED:
            return "A copy for publishing, unchanged since its signer made it from the master."
        case AudioStatus.ALTERED:
            return "Altered. This is not the audio that was sealed."
        case AudioStatus.UNKNOWN:
            return "Unknown. There is no valid seal to compare it with."


def signer_answer(finding: Finding) -> list[str]:
    signer = finding.signer
    if signer.fingerprint is None:
        invalid = signer.status is SignerStatus.INVALID
        return ["Invalid. The seal shows no one." if invalid else "None."]
    who = "Unknown. You have not chosen to trust the registration that the seal names."
    if signer.name is not None and signer.source:
        who = f"{quoted(signer.name)}, as named in {_SOURCES[signer.source]}."
    if signer.status is SignerStatus.REVOKED:
        owner = "someone unknown" if signer.name is None else quoted(signer.name)
        who = f"Revoked. The key was that of {owner}."
    return [who, f"Fingerprint {signer.fingerprint}"]


def time_answer(time: TimeFinding) -> list[str]:
    if time.claimed is None:
        return ["None."]
    claimed = f"{format_moment(time.claimed)}, by the signer's own clock."
    if time.stamp and time.stamp.root:
        return [
            f"It existed by {format_moment(time.stamp.at)}, says {quoted(time.stamp.authority)}.",
            f"Under the trusted root {quoted(time.stamp.root.name)}.",
            *([f"Sealed at {claimed}"] if abs(time.stamp.at - time.claimed) > _MINUTE else []),
        ]
    return [f"{claimed} Not confirmed."]


def custody_answer(countersignatures: Iterable[CountersignatureFinding]) -> Iterator[str]:
    for number, each in enumerate(countersignatures, 1):
        signer, time = each.signer, each.time
        how = "stamped" if time.status is TimeStatus.STAMPED else "claimed"
        when = f", {how} {format_moment(time.at)}" if time.at else ""
        yield f"{number}. {_STANDINGS[signer.status]}: {_signer_name(signer)}{when}"
        yield f"   Fingerprint {signer.fingerprint}"
        if signer.namesakes:
            yield "   You also trust another key under this name or one like it."
        if not each.covers_all:
            yield "   They held only an excerpt, not all that is here."
        yield from (f"   They wrote: {quoted(note)}" for note in each.notes)


def _signer_name(signer: SignerFinding) -> str:
    if signer.name is None:
        return "someone unknown"
    return quoted(signer.name) + (f" ({signer.fingerprint})" if signer.namesakes else "")


def speaker_sentence(status: SpeakerStatus, wearer: str | None) -> str:
    return _SPEAKER[status].format(wearer=quoted(wearer or ""))


def speaker_answer(finding: Finding) -> list[str]:
    registration = finding.signer.registration
    model = registration.model if registration else None
    lines = [speaker_sentence(finding.speaker.status, model.wearer if model else None)]
    if model and finding.speaker.spans:
        if finding.seal and not finding.seal.coded_probe:
            lines.append(NOT_FRESH)
        if model.rates:
            lines.append("Errors at enrolment, by the signer's own account:")
            lines += [f"  {inert(r.name)}: {r.errors} of {r.trials}" for r in model.rates]
    return lines


def event_words(event: Event) -> str:
    what = _EVENTS.get(event.kind, quoted(event.kind))
    return f"{what} (sealed {format_stretch(event.start_s, event.end_s)})"


def _wearer(finding: Finding) -> str:
    registration = finding.signer.registration
    return quoted(registration.wearer or "") if registration else ""
