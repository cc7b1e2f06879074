"""Checking a file: every seal that it has, and the worst verdict among them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from f2seal.ahead import HeadStart
from f2seal.checking.audio import altered_audio, damaged_audio, matching_audio
from f2seal.checking.comparison import Comparison, digests_match
from f2seal.checking.custody import trace_custody
from f2seal.checking.findings import (
    AudioFinding,
    AudioStatus,
    Finding,
    SealFacts,
    SignerFinding,
    SignerStatus,
)
from f2seal.checking.problems import Code, Problem
from f2seal.checking.signer import identify_signer
from f2seal.checking.speaker import NOT_ATTESTED, NOT_CHECKED, SpeakerAnswer, examine_speaker
from f2seal.checking.survey import Survey, survey_leaves
from f2seal.checking.time import verify_time
from f2seal.errors import DamagedTrustStore, F2SealError
from f2seal.keys.registration import Registration
from f2seal.keys.trust import Trust
from f2seal.progress import Progress, unreported
from f2seal.recording import Place, Recording, StrPath, open_recording, reason
from f2seal.wire.cbor import Malformed, Unsupported
from f2seal.wire.cose import BadSignature
from f2seal.wire.statement import OPAQUE_KIND
from f2seal.wire.stream import BadLeaf, Seal, read_seals
from f2seal_formats import (
    Audio,
    DamagedError,
    FormatError,
    NotAudioError,
    UnsupportedError,
    open_opaque,
    replace,
)


class _Unexaminable(F2SealError):
    """The registration's speaker model cannot be run."""


_FILE_ERRORS: dict[type[Exception], Code] = {
    NotAudioError: Code.FILE_NOT_AUDIO,
    UnsupportedError: Code.FILE_UNSUPPORTED,
    DamagedError: Code.FILE_DAMAGED,
    Unsupported: Code.SEAL_UNSUPPORTED,
    DamagedTrustStore: Code.TRUST_DAMAGED,
    _Unexaminable: Code.SPEAKER_UNEXAMINABLE,
}
_SEAL_ERRORS: dict[type[Malformed], Code] = {
    BadSignature: Code.SEAL_BAD_SIGNATURE,
    BadLeaf: Code.SEAL_BAD_LEAF,
}


def check(
    path: StrPath,
    *,
    registrations: Iterable[Registration | StrPath] | Trust = (),
    seal: StrPath | None = None,
    speaker: bool = True,
    replay: bool = True,
    home: StrPath | None = None,
    progress: Progress = unreported,
    ahead: HeadStart | None = None,
) -> Finding:
    """Check a file against its seals, or against those in the sidecar or recording `seal`.

    `registrations` are trusted besides one's own and the trust store's, in `home`. A file that
    cannot be read gives the verdict `error`; only an unusable registration raises. The advisory
    replay finding needs both `speaker` and `replay`. `ahead` is this path's `head_start`.
    """
    if ahead and (speaker or ahead.path != os.fspath(path)):
        raise ValueError("a head start is for its own path, and for a check without the speaker")
    trust = registrations if isinstance(registrations, Trust) else Trust(registrations, home=home)
    try:
        with open_recording(path, seal=seal, ahead=ahead) as recording:
            finding = check_recording(recording, trust, speaker=speaker, progress=progress)
            return _with_advice(finding, recording, progress) if speaker and replay else finding
    except (F2SealError, FormatError, OSError) as error:
        code = _FILE_ERRORS.get(type(error), Code.FILE_UNREADABLE)
        return Finding(Path(path), problems=(Problem(code, reason(error)),))


def check_recording(
    recording: Recording, trust: Trust, *, speaker: bool, progress: Progress = unreported
) -> Finding:
    findings = list(_check_each_seal(recording, trust, speaker, progress))
    if not findings:
        _ = recording.audio  # a file that is not audio is an error, not merely unsealed
        missing = Problem(Code.SEAL_MISSING, "The file has no seal, and no sidecar lies beside it.")
        findings = [Finding(recording.path, problems=(missing,))]
    worst, *others = sorted(findings, key=lambda finding: finding.verdict.rank)
    notes = recording.parsed.notes if isinstance(recording.parsed, Audio) else ()
    remarks = (Problem(Code(f"file.{n.kind}"), _sentence(n.message)) for n in notes)
    return replace(worst, problems=(*worst.problems, *remarks), other_seals=tuple(others))


def _with_advice(finding: Finding, recording: Recording, progress: Progress) -> Finding:
    """Added once the verdict is settled."""
    if finding.other_seals:
        others = tuple(_with_advice(other, recording, progress) for other in finding.other_seals)
        finding = replace(finding, other_seals=others)
    registration = finding.signer.registration
    if registration is None or registration.detector is None:
        return finding
    from f2seal.checking.replay import advise_on_replay

    advice = advise_on_replay(recording, finding.audio.status, registration.detector, progress)
    return replace(finding, replay=advice)


def _check_each_seal(
    recording: Recording, trust: Trust, speaker: bool, progress: Progress
) -> Iterator[Finding]:
    for place, stream in recording.streams.items():
        try:
            expected = None
            for unverified in read_seals(stream):
                seal = unverified.verify_signature()
                if expected not in (None, seal.id):
                    break
                expected = seal.statement.earlier
                yield _check_seal(recording, seal, place, trust, speaker, progress)
            if expected:
                message = "An earlier seal, which a later one names, has been taken out."
                yield Finding(
                    recording.path, problems=(Problem(Code.SEAL_EARLIER_MISSING, message),)
                )
        except Malformed as error:
            yield Finding(
                recording.path,
                signer=SignerFinding(SignerStatus.INVALID),
                problems=(_damaged_seal(error),),
            )


def _check_seal(
    recording: Recording, seal: Seal, place: Place, trust: Trust, speaker: bool, progress: Progress
) -> Finding:
    statement = seal.statement
    time, time_problems = verify_time(seal.stored.envelope, statement.time, trust)
    signer, signer_problems = identify_signer(
        seal.public_key, statement.registration_id, time, trust
    )
    parent_id = statement.parent.seal_id if statement.parent else None
    facts = SealFacts(
        seal.id, place, statement.notes, statement.events, bool(statement.nonce), parent_id
    )
    signed = Finding(recording.path, signer=signer, time=time, seal=facts)
    problems = (*signer_problems, *time_problems)
    try:
        survey = survey_leaves(seal)
    except Malformed as error:
        return replace(signed, problems=(_damaged_seal(error), *problems))
    countersignatures, custody_problems = trace_custody(seal, trust)
    signed = replace(signed, countersignatures=countersignatures)
    problems = (*problems, *custody_problems)

    with ExitStack() as resources:
        if statement.format.sample_kind == OPAQUE_KIND:
            audio = resources.enter_context(open_opaque(recording.path))
        elif isinstance(recording.parsed, DamagedError):
            problems = (damaged_audio(recording.parsed), *problems)
            return replace(signed, audio=AudioFinding(AudioStatus.ALTERED), problems=problems)
        else:
            audio = recording.audio
        comparison = Comparison(audio, seal, progress)
        spoken, speaker_problems = _speaker(comparison, seal, survey, signer, speaker)
        if digests_match(recording.ahead, seal, progress) or comparison.matches():
            heard, audio_problems = matching_audio(audio, seal, survey)
        else:
            heard, audio_problems = altered_audio(audio, seal, comparison, progress)
        if heard.status is AudioStatus.ALTERED:
            spoken, speaker_problems = NOT_CHECKED, []
    problems = (*audio_problems, *problems, *speaker_problems)
    return replace(signed, audio=heard, speaker=spoken, problems=problems)


def _speaker(
    comparison: Comparison, seal: Seal, survey: Survey, signer: SignerFinding, wanted: bool
) -> SpeakerAnswer:
    if not wanted or signer.registration is None:
        return NOT_CHECKED, []
    if signer.registration.model is None:
        return NOT_ATTESTED, []
    try:
        return examine_speaker(comparison, seal, survey, signer.registration.model)
    except F2SealError as error:
        message = f"the speaker cannot be examined: {reason(error)}"
        raise _Unexaminable(message) from error


def _damaged_seal(error: Malformed) -> Problem:
    code = _SEAL_ERRORS.get(type(error), Code.SEAL_DAMAGED)
    return Problem(code, f"The seal is damaged or forged: {error}.")


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
