"""What a reader needs in order to weigh a finding: the method, its errors and its limits."""

import math
from collections.abc import Iterable

from f2seal.checking.findings import AudioStatus, Finding
from f2seal.report.document import Row, Section
from f2seal.report.intervals import CONFIDENCE, exact_interval
from f2seal.speaker.model import ErrorRate, SpeakerModel
from f2seal.verdict import Verdict
from f2seal.wording.answers import NOT_FRESH
from f2seal.wording.text import inert, quoted

MEANINGS = {
    Verdict.VERIFIED: "Everything that was examined holds. What was not examined is not shown.",
    Verdict.PARTIAL: (
        "The seal holds, but the file is an excerpt or a derived copy, or only some of its speech "
        "is shown to be the wearer's."
    ),
    Verdict.UNPROVEN: (
        "The check could not establish what a seal is meant to show. That is no evidence that the "
        "recording is false."
    ),
    Verdict.FAILED: (
        "The file or its seal is not as it was signed, or the seal's claims do not hold. The check "
        "cannot tell accident from intent."
    ),
}
_AUDIO_METHOD = (
    "A seal holds a SHA-256 digest of each second of audio. The check computes them again from "
    "the file and compares them exactly. Where they differ, it searches for the sealed seconds "
    "elsewhere in the file. A file sealed as plain bytes is compared as bytes."
)
_SIGNER_METHOD = (
    "The seal has an Ed25519 signature, and names a registration: a file with the signer's name "
    "and key. The check verifies the signature, and looks for that registration among those that "
    "the examiner chose to trust."
)
_TIME_METHOD = (
    "An RFC 3161 timestamp is an authority's signature over the seal and the time. The check "
    "verifies it against the roots that the examiner chose to trust. Without one, the time is the "
    "signer's claim."
)
_SPEAKER_METHOD = (
    "A headset or phone plays a sweep from {low:g} to {high:g} kHz at the face, and records its "
    "echo with the speech. One neural network infers from the echo how the face moved, and another "
    "scores that against the speech. Both come from the signer's registration (engine {engine}). "
    "The check runs them again and compares their scores with the sealed ones, except where a "
    "stretch is marked as not recomputed. Scores add up over a stretch of speech, which is then "
    "found live, not the wearer's, or inconclusive."
)
_LIMITS = (
    "A seal does not show that the words are true, or what happened before or after the recording.",
    "It shows nothing about changes made before sealing. Whoever holds the private key can seal "
    "any audio.",
    "A name in a registration is the signer's own claim. Only its fingerprint, confirmed with the "
    "signer, ties a key to a person. The check knows only the revocations that the examiner has "
    "imported.",
    "A timestamp shows that the seal existed by then, not when the words were spoken. Whether the "
    "authority's certificate was revoked is not looked up.",
    "Tags such as a title are not signed, and the latest countersignatures can be removed without "
    "trace.",
)
_SPEAKER_LIMITS = (
    "The speaker finding is statistical, and can be wrong in either direction.",
    "It does not say who the other voices are. Speech that is not the wearer's may be a guest's.",
    "It is no protection against a signer who fakes their own capture: whoever holds both the key "
    "and the models can try until one passes.",
)
_SPEAKER_UNEXAMINED = "The verdict shows nothing about who spoke, or whether they spoke live."
_PLAIN_PROBE = f"The probe was a plain one. {NOT_FRESH}"
_CODED_PROBE = (
    "The probe was coded, against an old capture being played into the microphone. The signer's "
    "recorder chose the code, so it does not date the capture."
)
_DERIVED = (
    "This is a derived copy. That it was made from the master, and that any echo evidence is the "
    "master's, is the signer's word. Only a check of the master can confirm either."
)
_RATE_CAVEATS = (
    "f2seal's enrolment does not try another person's face. Its counts say nothing of how often "
    "someone else wearing the headset would pass.",
    "It constructs its replays and dubs from the wearer's own captures, reuses the same speech "
    "across trials, and sets its thresholds on those trials. The intervals assume independent "
    "trials, so the true rates may lie outside them.",
)
_PROJECT_FIGURES = (
    "The f2seal project's own accuracy figures are in docs/accuracy.md of its source. They come "
    "from simulated echoes only, not from recordings made with a real headset."
)


def meaning(finding: Finding) -> str:
    aside = " This verdict leaves the replay finding aside, which is advice only."
    return MEANINGS[finding.verdict] + (aside if finding.replay and finding.replay.held_out else "")


def method(examined: SpeakerModel | None) -> Section:
    speaker = "No finding was made."
    if examined:
        low, high = examined.probe.low_hz / 1000, examined.probe.high_hz / 1000
        speaker = _SPEAKER_METHOD.format(low=low, high=high, engine=quoted(examined.engine))
    texts = {"Audio": _AUDIO_METHOD, "Signer": _SIGNER_METHOD, "Time": _TIME_METHOD}
    rows = tuple(Row(label, (text,)) for label, text in (texts | {"Speaker": speaker}).items())
    return Section("Method", rows=rows)


def error_rates(examined: SpeakerModel | None) -> Section:
    exact = "The comparison of the audio and the test of signatures are exact, not statistical."
    if examined is None:
        return Section("Error rates", (f"{exact} No speaker finding was made, so none applies.",))
    if not examined.rates:
        none = "The registration states no error rate for its speaker model."
        return Section("Error rates", (f"{exact} {none}",), points=(_PROJECT_FIGURES,))
    source = (
        "For the speaker, the registration gives these counts from enrolment. They are the "
        "signer's own claims, and the check cannot confirm them. The intervals are exact "
        "(Clopper-Pearson) and two-sided."
    )
    return Section(
        "Error rates",
        (f"{exact} {source}",),
        table=rate_table(examined.rates),
        points=(*_RATE_CAVEATS, _PROJECT_FIGURES),
    )


def rate_table(rates: Iterable[ErrorRate]) -> tuple[tuple[str, ...], ...]:
    return ("Error", "Count", "Trials", f"{CONFIDENCE:.0%} interval"), *map(_rate_row, rates)


def _rate_row(rate: ErrorRate) -> tuple[str, ...]:
    low, high = exact_interval(rate.errors, rate.trials)
    interval = f"{math.floor(low * 1000) / 10:g}% to {math.ceil(high * 1000) / 10:g}%"
    return inert(rate.name), f"{rate.errors:,}", f"{rate.trials:,}", interval


def limits(finding: Finding, examined: SpeakerModel | None) -> Section:
    probe = _CODED_PROBE if finding.seal and finding.seal.coded_probe else _PLAIN_PROBE
    speaker = (*_SPEAKER_LIMITS, probe) if examined else (_SPEAKER_UNEXAMINED,)
    derived = (_DERIVED,) if finding.audio.status is AudioStatus.DERIVED else ()
    return Section("Limits", points=(*derived, *speaker, *_LIMITS))


def certification(rows: tuple[Row, ...]) -> Section:
    return Section(
        "Certification",
        (
            "This page is unsigned. It certifies nothing until an examiner completes and signs it, "
            "in the form that the court requires.",
            "I ran the check that this report describes on the file identified below. I confirmed "
            "the file's SHA-256 digest, and the report states the result that I obtained. I have "
            "read the limits that it lists.",
        ),
        rows=rows,
        blanks=(
            "Examiner's name",
            "Position and qualifications",
            "From whom and when I received the file",
            "How I confirmed the signer's fingerprint, if I did",
            "Place and date",
            "Signature",
        ),
    )
