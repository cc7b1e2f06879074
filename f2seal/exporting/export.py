"""Exporting a sealed recording, so that the copy can still be checked."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from f2seal.checking.check import check_recording
from f2seal.checking.findings import Finding
from f2seal.checking.problems import Code
from f2seal.checking.survey import survey_leaves
from f2seal.errors import F2SealError
from f2seal.exporting.excerpt import write_excerpt
from f2seal.exporting.selection import Selection, select
from f2seal.keys.identity import Identity
from f2seal.keys.registration import Registration
from f2seal.keys.trust import Trust
from f2seal.progress import Progress, unreported
from f2seal.recording import Place, Recording, StrPath, errors_naming, open_recording
from f2seal.sealing.placing import require_new
from f2seal.verdict import Verdict
from f2seal.wire.stream import Seal, read_seals
from f2seal_formats import Audio

_LOSSLESS, _LOSSY = ("wav", "flac"), ("mp3", "ogg", "opus")
_HIGHEST_STOP_HZ = 14_500
_BELOW_PROBE_HZ = 500  # a sweep's taper spreads it a little beyond its band
_COARSE_KINDS, _FINE_KIND = ("s8", "s16"), "s24"


class _ScoresMoved(F2SealError):
    """The copy's audio no longer gives the sealed scores."""


@dataclass(frozen=True)
class Exported:
    finding: Finding
    """Of the copy, as it was checked before it took its name."""
    holds_ultrasound: bool
    """Whether the probe's band is still there."""
    holds_evidence: bool


def export(
    path: StrPath,
    out: StrPath,
    *,
    start_s: float | None = None,
    end_s: float | None = None,
    mute: Iterable[tuple[float, float]] = (),
    probe: bool = True,
    evidence: bool = True,
    identity: Identity | Callable[[], Identity] | None = None,
    registrations: Iterable[Registration | StrPath] = (),
    home: StrPath | None = None,
    progress: Progress = unreported,
) -> Exported:
    """Write all or part of `path` to the new file `out`, whose suffix chooses the container.

    A lossy `out`, `probe=False` or `evidence=False` makes a derived copy, which only the
    `identity` that sealed `path` can sign. A function is called only if the key is needed.
    """
    target = Path(out)
    container = _container_of(target)
    signer = None
    if container in _LOSSY or not probe or not evidence:
        signer = identity() if callable(identity) else identity
        if signer is None:
            raise F2SealError("a derived copy is signed, so it needs the signer's identity.")
    trust = Trust(registrations, home=home or (signer.home if signer else None))
    checked: list[tuple[Finding, bool]] = []

    def verify(written: Audio) -> None:
        stream = written.open_seal()
        copy = Recording(target, written, {Place.EMBEDDED: stream} if stream else {})
        finding = check_recording(copy, trust, speaker=True, progress=progress)
        if any(problem.code is Code.SPEAKER_SCORE_DIFFERS for problem in finding.problems):
            raise _ScoresMoved(
                "the copy's audio would not give the sealed speaker scores. --no-evidence makes a "
                "copy without them. Nothing was written."
            )
        _require_unfailed(finding, "the copy would fail its check")
        checked.append((finding, any(survey_leaves(seal).has_evidence for seal in _seals(copy))))

    with errors_naming(path), open_recording(path) as recording:
        audio = recording.audio
        if not audio.lossless:
            raise F2SealError("only WAV, AIFF and FLAC recordings of plain samples are exported.")
        finding = check_recording(recording, trust, speaker=True, progress=progress)
        _require_unfailed(finding, "it fails its check")
        seals = _seals(recording)
        selection = select(
            seals[0].statement.seconds_in(seals[0].held), start_s, end_s, mute, _muted(seals)
        )
        samples = _reported(selection, audio, progress)
        if signer:
            from f2seal.exporting.derived import Derivation

            parent = _parent_among(seals, signer)
            stop_hz, kind = _stop_hz(parent, trust), parent.statement.format.sample_kind
            copy = Derivation(parent, finding.verdict, selection, signer, stop_hz, evidence, kind)
            try:
                copy.write(samples, target, container, verify)
            except _ScoresMoved:
                if kind not in _COARSE_KINDS:
                    raise
                # Rounding the filtered audio adds noise, which a very quiet take cannot bear.
                samples = _reported(selection, audio, progress)
                replace(copy, sample_kind=_FINE_KIND).write(samples, target, container, verify)
        else:
            write_excerpt(audio, samples, seals, selection, target, container, verify)
    filtered = bool(signer) or any(seal.statement.parent for seal in seals)
    copy_finding, holds_evidence = checked[0]
    wide = audio.format.rate_hz > 2 * _HIGHEST_STOP_HZ
    return Exported(copy_finding, wide and not filtered, holds_evidence)


def _container_of(out: Path) -> str:
    container = out.suffix.lower().removeprefix(".")
    if container not in _LOSSLESS + _LOSSY:
        suffixes = ", ".join(f".{name}" for name in _LOSSLESS + _LOSSY)
        raise F2SealError(f"{out}: the name must end in one of {suffixes}.")
    require_new(out)
    if not out.parent.is_dir():
        raise F2SealError(f"{out}: its folder does not exist.")
    return container


def _require_unfailed(finding: Finding, what: str) -> None:
    if finding.verdict is Verdict.FAILED:
        cause = next(p.message for p in finding.problems if p.code.allows is Verdict.FAILED)
        raise F2SealError(f"{what}. {cause} Nothing was written.")
    if finding.seal is None:
        raise F2SealError("it has no seal. Seal it first.")


def _seals(recording: Recording) -> list[Seal]:
    streams = recording.streams.values()
    seals = [found.verify_signature() for stream in streams for found in read_seals(stream)]
    if recording.audio.lossless and not all(seal.statement.lossless for seal in seals):
        raise F2SealError("its seal covers the file's bytes, so it would not hold for a copy.")
    return seals


def _muted(seals: list[Seal]) -> Iterator[int]:
    for seal in seals:
        for blocks in survey_leaves(seal).muted:
            yield from (index - seal.held.start for index in blocks)


def _parent_among(seals: list[Seal], signer: Identity) -> Seal:
    if any(seal.statement.parent for seal in seals):
        raise F2SealError("it is already a derived copy. Make the new one from the master.")
    own = [seal for seal in seals if seal.public_key == signer.public_key]
    if not own:
        raise F2SealError("another key sealed it, and only that key can sign a derived copy.")
    # A whole seal added to an excerpt must not hide the excerpt's place in its recording.
    return max(own, key=lambda seal: seal.statement.blocks)


def _stop_hz(parent: Seal, trust: Trust) -> float:
    trusted = trust.lookup(parent.statement.registration_id)
    if trusted is None:
        raise F2SealError("its registration is not at hand. Pass it with --registration.")
    model = trusted.registration.model
    if model is None:
        return _HIGHEST_STOP_HZ
    return min(_HIGHEST_STOP_HZ, model.probe.low_hz - _BELOW_PROBE_HZ)


def _reported(selection: Selection, audio: Audio, progress: Progress) -> Iterator[bytes]:
    for done, data in enumerate(selection.samples(audio), 1):
        progress("Exporting", done, len(selection.kept))
        yield data
