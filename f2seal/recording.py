"""A recording on disk and the places where its seals are kept."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO, cast

from f2seal.ahead import HeadStart
from f2seal.errors import F2SealError
from f2seal.wire.stream import MAGIC
from f2seal_formats import Audio, FormatError, frozen, open_audio

StrPath = str | os.PathLike[str]
SIDECAR_SUFFIX = ".f2seal"
_IN_MEMORY_BYTES = 1 << 20


class Place(StrEnum):
    EMBEDDED = "embedded"
    SIDECAR = "sidecar"
    GIVEN = "given"


def sidecar_of(path: StrPath) -> Path:
    return Path(os.fspath(path) + SIDECAR_SUFFIX)


@frozen
class Recording:
    path: Path
    parsed: Audio | FormatError
    """The audio, or why it cannot be read. A sidecar may still cover the file's bytes."""
    streams: dict[Place, BinaryIO]
    ahead: HeadStart | None = None

    @property
    def audio(self) -> Audio:
        if isinstance(self.parsed, FormatError):
            raise self.parsed
        return self.parsed


@contextmanager
def open_recording(
    path: StrPath, *, seal: StrPath | None = None, ahead: HeadStart | None = None
) -> Iterator[Recording]:
    """Open a file with its own seal streams, or else with those of `seal`.

    With `ahead`, the audio is the one that it holds open, so its digests are of this very file.
    """
    if Path(path).is_dir():
        raise F2SealError("it is a folder. Name the recordings in it.")
    with ExitStack() as resources:
        parsed: Audio | FormatError
        try:
            parsed = ahead.audio if ahead else resources.enter_context(open_audio(path))
        except FormatError as error:
            parsed = error
        streams = {}
        if seal is not None:
            streams[Place.GIVEN] = resources.enter_context(open_given_seal(seal))
        else:
            if isinstance(parsed, Audio) and (embedded := parsed.open_seal()):
                streams[Place.EMBEDDED] = embedded
            if os.path.isfile(sidecar_of(path)):  # noqa: PTH113 (False for a name that is too long)
                streams[Place.SIDECAR] = resources.enter_context(sidecar_of(path).open("rb"))
        yield Recording(Path(path), parsed, streams, ahead)


def is_seal_file(path: StrPath) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC or Path(path).suffix == SIDECAR_SUFFIX


@contextmanager
def open_given_seal(path: StrPath) -> Iterator[BinaryIO]:
    """The seals of a sidecar, or of a sealed recording and its sidecar, as one stream."""
    if is_seal_file(path):
        with Path(path).open("rb") as file:
            yield file
        return
    with ExitStack() as resources:
        try:
            streams = resources.enter_context(open_recording(path)).streams
        except (F2SealError, OSError) as error:
            raise F2SealError(f"the seal in {path} cannot be read: {reason(error)}") from error
        if not streams:
            raise F2SealError(f"{path} holds no seal.")
        import shutil
        import tempfile

        # All of them: the worse verdict stands, and that may be the sidecar's.
        joined = resources.enter_context(tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES))
        for stream in streams.values():
            shutil.copyfileobj(stream, joined)
        joined.seek(0)
        yield cast(BinaryIO, joined)


def reason(error: Exception) -> str:
    """An error as a sentence without the file's name."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return text if text.endswith(".") else f"{text}."


@contextmanager
def errors_naming(path: StrPath) -> Iterator[None]:
    """Turn whatever goes wrong with a file into an F2SealError that names it."""
    try:
        yield
    except F2SealError as error:
        raise type(error)(f"{path}: {reason(error)}") from error
    except FormatError as error:
        raise F2SealError(f"{path}: {reason(error)}") from error
    except FileExistsError as error:
        raise F2SealError(f"{error.filename} already exists. Nothing was changed.") from error
    except OSError as error:
        raise F2SealError(f"{path}: {reason(error)}") from error
