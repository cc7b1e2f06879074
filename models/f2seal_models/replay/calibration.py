"""Calibration: reading a user's genuine and replayed recordings, and refusing poor material."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from f2seal import F2SealError, Progress
from f2seal.archive.walk import Kind, walk
from f2seal.progress import unreported
from f2seal.recording import errors_naming
from f2seal.replay.examine import speech_in
from f2seal.replay.findings import HeldOut
from f2seal.replay.model import TOPS_HZ, Numbers, ReplayDetector
from f2seal_formats import NotAudioError, open_audio
from f2seal_models.replay.training import cross_validate, train

Paths = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]

MIN_RECORDINGS = 4
MIN_SPEECH_S = 30.0
MAX_SPEECH_S = 7200.0  # its moments are held in memory: 16 kB a second
SAME_LIKENESS = 0.98
MAX_WRONG_SHARE = 0.2
MIN_RIGHT_SHARE = 0.5
ADVICE = (
    f"Give at least {MIN_RECORDINGS} different recordings of each kind, with {MIN_SPEECH_S:.0f} s "
    "of speech in all, and better a few minutes. Make the replays by playing speech through a "
    "loudspeaker into the same microphone."
)


@dataclass(frozen=True)
class Source:
    path: Path
    rate_hz: int
    named: bool
    """What is merely in a folder is passed over if it is not speech."""


@dataclass(frozen=True)
class Example:
    path: Path
    moments: Numbers


def calibrate(
    *, genuine: Paths, replayed: Paths, progress: Progress = unreported
) -> ReplayDetector:
    """Learn from recordings, or folders of them. Hand the result to `f2seal.register_detector`."""
    given = {"genuine": list(_sources(genuine)), "replayed": list(_sources(replayed))}
    for kind, sources in given.items():
        _require_enough(kind, len(sources))
    top_hz = _common_top_hz(given["genuine"] + given["replayed"])
    examples = [_read_all(kind, sources, top_hz, progress) for kind, sources in given.items()]
    moments = [[example.moments for example in each] for each in examples]
    with threadpool_limits(1):  # threads spend longer waiting than these products take
        _require_distinct([example for each in examples for example in each])
        held_out = cross_validate(*moments)
        _require_useful(held_out)
        return ReplayDetector(top_hz, *train(*moments), held_out)


def _sources(paths: Paths) -> Iterator[Source]:
    for entry in walk([paths] if isinstance(paths, (str, os.PathLike)) else paths):
        with errors_naming(entry.path):
            try:
                audio = open_audio(entry.path)
            except NotAudioError:
                if entry.kind is Kind.NAMED:
                    raise
                continue
            with audio:
                if not audio.lossless:
                    raise F2SealError("calibration needs WAV, AIFF or FLAC, as recorded.")
                yield Source(Path(entry.path), audio.format.rate_hz, entry.kind is Kind.NAMED)


def _common_top_hz(sources: Sequence[Source]) -> int:
    """A band that some recordings lack would be all that the detector learnt."""
    slowest = min(sources, key=lambda source: source.rate_hz)
    for top_hz in TOPS_HZ:
        if slowest.rate_hz >= 2 * top_hz:
            return top_hz
    raise F2SealError(
        f"{slowest.path}: {slowest.rate_hz} Hz is too low a rate. Record at 16 kHz or more."
    )


def _read_all(
    kind: str, sources: Sequence[Source], top_hz: int, progress: Progress
) -> list[Example]:
    examples, total_s = [], 0.0
    for source in sources:
        path, moments = source.path, []
        with errors_naming(path), open_audio(path) as audio:
            for piece in speech_in(audio, top_hz, f"Reading {path}", progress):
                moments.append(piece.moments)
                total_s += piece.end_s - piece.start_s
                if total_s > MAX_SPEECH_S:
                    hours = MAX_SPEECH_S / 3600
                    raise F2SealError(f"it takes the {kind} speech past {hours:g} h. Give less.")
            if source.named and not moments:
                raise F2SealError("no speech is heard in it. Leave it out.")
        if moments:
            examples.append(Example(path, np.stack(moments)))
    if total_s < MIN_SPEECH_S:
        raise F2SealError(f"the {kind} recordings hold only {int(total_s)} s of speech. {ADVICE}")
    _require_enough(kind, len(examples))
    return examples


def _require_enough(kind: str, recordings: int) -> None:
    if recordings < MIN_RECORDINGS:
        raise F2SealError(f"too few {kind} recordings: {recordings}. {ADVICE}")


def _require_distinct(examples: Sequence[Example]) -> None:
    """A copy would be tested on itself. Its features match at any level, rate or format."""
    openings = np.stack([example.moments[0].ravel() for example in examples])
    openings -= openings.mean(axis=1, keepdims=True)
    openings /= np.linalg.norm(openings, axis=1, keepdims=True)
    for index, example in enumerate(examples):
        for earlier in np.flatnonzero(openings[:index] @ openings[index] > SAME_LIKENESS).tolist():
            raise F2SealError(
                f"{examples[earlier].path} and {example.path} are the same recording. {ADVICE}"
            )


def _require_useful(held_out: HeldOut) -> None:
    genuine, replayed = held_out.genuine, held_out.replayed
    for kind, right, wrong, pieces in (
        ("genuine", genuine.like_genuine, genuine.like_replay, genuine.pieces),
        ("replayed", replayed.like_replay, replayed.like_genuine, replayed.pieces),
    ):
        if wrong > MAX_WRONG_SHARE * pieces or right < MIN_RIGHT_SHARE * pieces:
            raise F2SealError(
                f"the detector cannot tell these apart: of {pieces} pieces of {kind} speech held "
                f"out, it had {right} right and {wrong} wrong. Check that no recording is under "
                "the wrong option, and add more of each kind."
            )
