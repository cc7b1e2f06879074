"""What every container gives: a format, one block a second, and the seal's bytes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from enum import StrEnum
from typing import BinaryIO, Self

from .errors import DamagedError, UnsupportedError
from .frozen import frozen
from .limits import MAX_SEAL_BYTES, check_length, check_shape, check_size
from .region import Piece, Region

Tags = Sequence[tuple[str, str]]
"""Names, as in Vorbis comments ("TITLE"), and values."""

SAMPLE_BYTES = {"s8": 1, "s16": 2, "s24": 3, "s32": 4, "f32": 4, "f64": 8}

# FLAC's speaker order (RFC 9639 §9.1.3), as the flac program writes it into a WAV.
_USUAL_MASKS = {1: 0x4, 2: 0x3, 3: 0x7, 4: 0x33, 5: 0x607, 6: 0x60F, 7: 0x70F, 8: 0x63F}


def usual_mask(channels: int) -> int:
    """The channel mask of a file that states none."""
    return _USUAL_MASKS.get(channels, 0)


@frozen
class AudioFormat:
    """Everything but the blocks that decides what is heard."""

    rate_hz: int
    channels: int
    channel_mask: int
    """WAVE speaker bits; `usual_mask(channels)` where a lossless file states none."""
    sample_kind: str
    """A key of `SAMPLE_BYTES` (little-endian, interleaved), a codec's name, or "bytes"."""
    frames: int | None
    """None where only streaming can tell: then it is the sum over the blocks."""
    decoding: bytes = b""
    """Codec configuration, gain, trimming and the like: a few hundred bytes at most."""

    @property
    def frame_bytes(self) -> int:
        """The size of one frame of canonical samples. Lossless kinds only."""
        return SAMPLE_BYTES[self.sample_kind] * self.channels


@frozen
class Block:
    """One second: `frames` is the rate in every block but the last.

    A coded block's `data` is empty if no packet starts in that second.
    """

    data: bytes
    frames: int


class NoteKind(StrEnum):
    UNFINISHED = "unfinished"
    TRUNCATED = "truncated"
    GAIN_TAGS = "gain_tags"
    STRAY_BYTES = "stray_bytes"


@frozen
class Note:
    """Something that the user should be told, but that does not stop sealing or checking."""

    kind: NoteKind
    message: str


GAIN_NOTE = Note(
    NoteKind.GAIN_TAGS, "loudness tags (ReplayGain or the like) are present and are not signed"
)
TRUNCATED_NOTE = Note(NoteKind.TRUNCATED, "the file is cut short: the recording's end is missing")


class Audio(ABC):
    """An open recording. Close it, or use it as a context manager."""

    def __init__(
        self, container: str, format: AudioFormat, seal: Region | None, notes: list[Note]
    ) -> None:
        check_shape(format.rate_hz, format.channels)
        if format.frames == 0:
            raise DamagedError("the file has a header but no audio")
        check_length(format.frames or 0, format.rate_hz)
        if seal is not None:
            check_size(seal.size, "the seal", MAX_SEAL_BYTES)
        self.container = container
        self.format = format
        self.notes = tuple(notes)
        self.resources = ExitStack()
        self._seal = seal

    @property
    def lossless(self) -> bool:
        """Whether blocks are canonical samples. ALAC and Ogg FLAC are packets, so they are not."""
        return self.format.sample_kind in SAMPLE_BYTES

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """The whole recording, from the start on each call, in constant memory.

        Raises `DamagedError` on reaching audio that cannot be read: all before it was given.
        """

    def read_frames(self, start: int, count: int) -> bytes:
        """Canonical samples of lossless audio from frame `start`; fewer than `count` at the end."""
        raise UnsupportedError(f"{self.format.sample_kind} audio is not decoded to samples")

    def data_chunk(self) -> Region | None:
        """A WAV's audio as it is stored, without the chunk's header or pad byte; else None."""
        return None

    def stray(self) -> Region | None:
        """Bytes after a WAV's or AIFF's last chunk, unless all are zero.

        A player that is told to ignore the header's length plays them. `with_seal` makes a chunk
        of them, so they are not part of the format.
        """
        return None

    def tags(self) -> Tags:
        """The text tags of a WAV (LIST/INFO) or a FLAC, for `write_audio`; none for other files."""
        return []

    def open_seal(self) -> BinaryIO | None:
        """The embedded seal as a seekable stream, readable until this recording is closed."""
        return None if self._seal is None else self._seal.open()

    @abstractmethod
    def with_seal(self, seal: Region) -> Iterator[Piece]:
        """The bytes of this file with `seal` in place of any earlier one. See `write_seal`."""

    def close(self) -> None:
        self.resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
