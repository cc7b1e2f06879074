"""The chunk lists of RIFF, Wave64 and AIFF: walking them, and writing them out with a seal."""

import re
import struct
from collections.abc import Iterator

from .audio import GAIN_NOTE, Note, NoteKind
from .edge_tags import ID3V1_BYTES, mentions_gain, trailing_tags_size
from .errors import DamagedError
from .frozen import frozen
from .limits import check_count
from .region import Piece, Region

_RECORDING = re.compile(
    rb"(RIFF|RIFX|RF64|BW64)....WAVE|riff\x2e\x91\xcf\x11|FORM....AIF[FC]|fLaC[\0\x80]|OggS\0",
    re.DOTALL,
)


@frozen
class Dialect:
    header: struct.Struct
    """A name and a size."""
    alignment: int = 2
    counted: int = 0
    """How much of its own header a chunk's size includes."""
    suffix: bytes = b""
    """What makes a four-letter name a Wave64 GUID."""

    def chunk(self, name: bytes, body: Region, declared: int | None = None) -> Region:
        size = body.size + self.counted if declared is None else declared
        name = name if len(name) > 4 else name + self.suffix
        return Region.join([self.header.pack(name, size), body, bytes(self.padding(body.size))])

    def padding(self, size: int) -> int:
        return -size % self.alignment

    def read_header(self, file: Region, offset: int) -> tuple[bytes, int] | None:
        data = file.read(offset, self.header.size)
        if len(data) < self.header.size:
            return None
        name, size = self.header.unpack(data)
        return (name[:4] if name[4:] == self.suffix else name), size - self.counted


LITTLE = Dialect(struct.Struct("<4sI"))
BIG = Dialect(struct.Struct(">4sI"))
WAVE64 = Dialect(struct.Struct("<16sQ"), 8, 24, bytes.fromhex("f3acd3118cd100c04f8edb8a"))


@frozen
class Chunk:
    name: bytes
    body: Region
    declared: int


@frozen
class ChunkList:
    chunks: list[Chunk]
    stray: Region
    """What follows the last chunk and is not a tag."""
    tags: Region

    def only(self, name: bytes) -> Chunk | None:
        found = [chunk for chunk in self.chunks if chunk.name == name]
        if len(found) > 1:
            raise twice(name)
        return found[0] if found else None

    def required(self, name: bytes) -> Chunk:
        chunk = self.only(name)
        if chunk is None:
            raise DamagedError(f"the {_spoken(name)} chunk is missing")
        return chunk

    def audible_stray(self) -> Region | None:
        return self.stray if self.stray.skip_zeros() < self.stray.size else None

    def notes(self, *, sealed: bool) -> list[Note]:
        """Sealing leaves no stray bytes, so in a sealed file they were added afterwards."""
        id3 = [chunk.body for chunk in self.chunks if chunk.name.lower() == b"id3 "]
        notes = [GAIN_NOTE] if any(map(mentions_gain, id3)) else []
        if self.audible_stray():
            found = f"{self.stray.size} bytes after the last chunk are neither audio nor a tag"
            if sealed:
                raise DamagedError(f"{found}, and were not there when the file was sealed")
            notes.append(Note(NoteKind.STRAY_BYTES, f"{found}; they are kept as they are"))
        return notes


def _spoken(name: bytes) -> str:
    return name[:4].decode("ascii", "replace").strip()


def twice(name: bytes) -> DamagedError:
    return DamagedError(f"the file has two {_spoken(name)} chunks, and players disagree on them")


def _is_name(name: bytes) -> bool:
    if len(name) > 4:
        return any(name)
    return name.isascii() and name.decode().isprintable() and name not in (b"RIFF", b"FORM")


def walk(
    file: Region,
    dialect: Dialect,
    offset: int,
    declared_end: int,
    audio_name: bytes,
    audio_size: int | None = None,
) -> ChunkList:
    """Read chunks from `offset`, also past `declared_end`, which real files often get wrong.

    An audio chunk whose size was never filled in runs to the end of the file, as in players.
    `audio_size` is that size where it is stated elsewhere.
    """
    chunks: list[Chunk] = []
    after_audio = False
    id3v1_at = file.size - ID3V1_BYTES

    def chunk_at(offset: int) -> Chunk | None:
        if after_audio and _RECORDING.match(file.read(offset, 12)):
            raise DamagedError("a second recording follows the first, and a seal would miss it")
        header = dialect.read_header(file, offset)
        if header is None or not _is_name(header[0]):
            return None
        name, size = header
        start = offset + dialect.header.size
        if name == audio_name:
            size = size if audio_size is None else audio_size
            open_ended = size <= 0 or (size == 0xFFFFFFFF and audio_size is None)
            return Chunk(name, file.part(start, None if open_ended else size), size)
        if size < 0 or (start + size > file.size and start > declared_end):
            return None
        # With a short title, an ID3v1 tag reads as a small chunk: one byte in, if a pad is missing.
        at_tag = offset - id3v1_at in (0, 1) and file.read(id3v1_at, 3) == b"TAG"
        if at_tag and start > declared_end:
            return None
        return Chunk(name, file.part(start, size), size)

    chunk = chunk_at(offset)
    while chunk:
        chunks.append(chunk)
        check_count(len(chunks), "chunks")
        after_audio |= chunk.name == audio_name
        unpadded = chunk.body.end - file.start
        offset = unpadded + dialect.padding(chunk.body.size)
        chunk = chunk_at(offset)
        if after_audio and offset > unpadded and not (chunk and chunk.declared == chunk.body.size):
            other = chunk_at(unpadded)
            if other and other.declared == other.body.size:
                chunk = other
            elif not chunk and any(file.read(unpadded, 1)) and unpadded + 1 < file.size:
                offset = unpadded
    rest = file.part(offset)
    stray_size = rest.size - trailing_tags_size(rest)
    return ChunkList(chunks, rest.part(0, stray_size), rest.part(stray_size))


def names_from(file: Region, dialect: Dialect, offset: int, skew: int = 0) -> Iterator[bytes]:
    """The names that a player meets when it skips from size to size without judging them."""
    count = 0
    while (header := dialect.read_header(file, offset)) and header[1] >= 0:
        name, size = header
        yield name
        count += 1
        check_count(count, "chunks")
        step = dialect.header.size + size + dialect.padding(size + skew)
        if not any(name) and size == 0:
            step *= max((file.skip_zeros(offset) - offset) // step, 1)
        offset += step


def sealed_chunks(
    dialect: Dialect, chunks: list[Region], stray: Region, seal_name: bytes, seal: Region
) -> list[Piece]:
    """Stray bytes are kept in a chunk of their own, so that every reader reaches the seal."""
    kept = [dialect.chunk(b"JUNK", stray)] if stray.size else []
    return [*chunks, *kept, dialect.chunk(seal_name, seal)]
