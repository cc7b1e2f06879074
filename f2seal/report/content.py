"""What a report says, in order."""

import hashlib
import platform
import re
import unicodedata
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from f2seal.checking.findings import Finding
from f2seal.keys.trust import TrustSource
from f2seal.report import explanations
from f2seal.report.document import Document, Row, Section
from f2seal.report.replay import replay_section
from f2seal.report.request import Request
from f2seal.report.timeline import AMBER, BLUE, GREEN, RED, timeline_of
from f2seal.speaker.model import SpeakerModel
from f2seal.verdict import Verdict
from f2seal.wire import statement, times
from f2seal.wording.answers import answers, headline
from f2seal.wording.text import inert
from f2seal.wording.times import format_moment

_COLOURS = {
    Verdict.VERIFIED: GREEN,
    Verdict.PARTIAL: BLUE,
    Verdict.UNPROVEN: AMBER,
    Verdict.FAILED: RED,
}
_YOU = '"You" is the examiner who ran the check. Words in quotation marks are other people\'s.'


def compose(finding: Finding, request: Request) -> Document:
    registration = finding.signer.registration
    examined = registration.model if registration and finding.speaker.spans else None
    digest = _sha256(request.path)
    file = (
        Row("File", (inert(request.path),)),
        Row("Size", (f"{request.path.stat().st_size:,} bytes",)),
        Row("SHA-256", (digest,), fixed_width=True),
    )
    result = Row("Result", (f"{finding.verdict.upper()}: {_in_order(headline(finding))}",))
    sections = (
        Section("Findings", (_YOU,), rows=_answers(finding)),
        *_timeline(finding),
        *map(_other_seal, finding.other_seals),
        Section("What was examined", rows=(*file, *_digests(finding, request))),
        *_spectrograms(finding, request, examined),
        explanations.method(examined),
        explanations.error_rates(examined),
        explanations.limits(finding, examined),
        *replay_section(finding.replay),
        _reproduction(finding, request, examined),
        explanations.certification((*file, result)),
    )
    return Document(
        title="Report on the check of a recording",
        file_name=inert(request.path.name),
        verdict=finding.verdict,
        colour=_COLOURS[finding.verdict],
        headline=_in_order(headline(finding)),
        meaning=explanations.meaning(finding),
        footer=f"SHA-256 of the file: {digest}",
        sections=sections,
    )


def _answers(finding: Finding) -> tuple[Row, ...]:
    rows = answers(finding).items()
    return tuple(Row(label, tuple(map(_in_order, lines))) for label, lines in rows)


def _in_order(line: str) -> str:
    """Unmarked, a right-to-left name would pull in the digits that follow it."""
    if not any(unicodedata.bidirectional(character) in ("R", "AL") for character in line):
        return line
    return re.sub(r'"|:(?= \d+ of \d+$)', "\N{LEFT-TO-RIGHT MARK}\\g<0>", line)


def _other_seal(other: Finding) -> Section:
    summary = f"{other.verdict.upper()}: {_in_order(headline(other))}."
    return Section("Another seal on this file", (summary,), rows=_answers(other))


def _timeline(finding: Finding) -> Iterator[Section]:
    if timeline := timeline_of(finding):
        note = (
            "Times are in the file that was checked. A very short change or doubt is drawn wider."
        )
        yield Section("Timeline", (note,), timeline=timeline)


def _digests(finding: Finding, request: Request) -> Iterator[Row]:
    for path in request.seal_files:
        yield Row("Seal file", (inert(path),))
        yield Row("Its SHA-256", (_sha256(path),), fixed_width=True)
    if finding.seal:
        yield Row("Seal id", (finding.seal.id.hex(),), fixed_width=True)
        if finding.seal.parent_id:
            yield Row("Master's seal id", (finding.seal.parent_id.hex(),), fixed_width=True)
    if registration := finding.signer.registration:
        yield Row("Registration id", (registration.id.hex(),), fixed_width=True)
    if finding.time.stamp and finding.time.stamp.root:
        yield Row("Timestamp root", (finding.time.stamp.root.id.hex(),), fixed_width=True)


def _spectrograms(
    finding: Finding, request: Request, examined: SpeakerModel | None
) -> Iterator[Section]:
    if examined is None:
        return
    from f2seal.report.spectrograms import STRETCH_S, figures_of

    figures = figures_of(finding, request, examined)
    note = (
        "Above is the spectrogram of the speech; below, the one that the signer's model infers "
        "from the echo alone. Time runs to the right, pitch upwards, and darker is louder. Each "
        f"pair shows up to {STRETCH_S} s from the middle of the longest stretch with that finding. "
        "They illustrate the method: the findings rest on the scores, not on these pictures."
    )
    none = "None is shown, because no speech in this file could be scored again."
    yield Section("Real and inferred spectrograms", (note if figures else none,), figures=figures)


def _reproduction(finding: Finding, request: Request, examined: SpeakerModel | None) -> Section:
    paragraphs = ["This command, for bash or zsh, repeats the check. It uses no network."]
    if finding.signer.source in (TrustSource.OWN, TrustSource.STORE):
        paragraphs.append(
            "The examiner's computer already trusted the registration. Elsewhere, add "
            "--registration and the file whose SHA-256 is the registration id above."
        )
    if finding.time.stamp or finding.signer.revoked or finding.countersignatures:
        paragraphs.append(
            "The result also depends on the timestamp roots, countersigners and revocations in "
            "the examiner's trust store, which `f2seal trust list` shows."
        )
    libraries = ["cryptography", "cbor2"]
    libraries += ["rfc3161-client"] if finding.time.stamps else []
    libraries += ["numpy"] if examined or finding.replay else []
    libraries += ["onnx", "onnxruntime"] if examined else []
    versions = (
        f"f2seal {version('f2seal')}, seal format {statement.VERSION}",
        f"Python {platform.python_version()} on {platform.system()} {platform.machine()}",
        ", ".join(f"{name} {version(name)}" for name in libraries),
    )
    written = f"{format_moment(times.now())}, by the examiner's own clock"
    rows = Row("Versions", versions), Row("Written", (written,))
    return Section("Repeating the check", tuple(paragraphs), request.command, rows)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
