"""WAV in all its wrappers: RIFF, RIFX, RF64, BW64 and Wave64. The seal is the last chunk.

But libsndfile, and so sox, plays a Wave64 to the end of the file, whatever its sizes say. There,
the seal goes before the audio, and all that follows the audio is part of the format.
"""

import struct
from collections.abc import Iterator
from itertools import takewhile

from .audio import TRUNCATED_NOTE, Note, NoteKind, Tags
from .chunks import BIG, LITTLE, WAVE64, Chunk, names_from, sealed_chunks, twice, walk
from .errors import DamagedError, UnsupportedError
from .frozen import replace
from .region import Piece, Region
from .stored import StoredAudio
from .wav_encoding import read_encoding
from .wav_tags import read_info

SEAL_CHUNK = b"f2sl"
SIZE_ELSEWHERE = 0xFFFFFFFF

_WRAPPERS = {
    b"RIFF": ("wav", LITTLE),
    b"RIFX": ("rifx", BIG),
    b"RF64": ("rf64", LITTLE),
    b"BW64": ("bw64", LITTLE),
    b"riff": ("w64", WAVE64),
}
# Chunks by which ffmpeg would take the audio, or its format, from somewhere else.
_DECISIVE = (b"data", b"fmt ", b"XMA2", b"SMV0")


class WavAudio(StoredAudio):
    def __init__(self, file: Region, start: int) -> None:
        self._lead, riff = file.part(0, start), file.part(start)
        container, dialect = _WRAPPERS[riff.read(0, 4)]
        self._magic, end = riff.unpack(dialect.header.format, 0, "the WAV header")
        self._dialect = dialect
        self._wide = container in ("rf64", "bw64")
        first = dialect.header.size + 4 + len(dialect.suffix)
        data_size = None
        if self._wide:
            name, size, end, data_size = riff.unpack("<4sIQQ", first, "the ds64 chunk")
            if name != b"ds64" or size < 24 or size % 2:
                raise DamagedError("the ds64 chunk, which holds the file's sizes, is damaged")
        end += dialect.header.size - dialect.counted
        self._list = chunks = walk(riff, dialect, first, end, b"data", data_size)
        data, fact, seal = chunks.required(b"data"), chunks.only(b"fact"), chunks.only(SEAL_CHUNK)
        fmt = chunks.required(b"fmt ")
        self._refuse_hidden_audio(riff, data)
        order = dialect.header.format[0]
        encoding = read_encoding(fmt.body, fact.body if fact else None, order)
        self._repair = data.declared != data.body.size
        self._tail = _tail_after(data, seal, riff) if dialect is WAVE64 else None
        if self._tail:
            from .packets import fingerprint

            tail = b"tail" + fingerprint([self._tail])
            encoding = replace(encoding, decoding=encoding.decoding + tail)
        notes = [] if self._tail else chunks.notes(sealed=seal is not None)
        if self._repair:
            notes.append(_why_incomplete(data))
        filler = sum(seal.body.read(0, 1)) if seal and dialect is WAVE64 else 0
        stream = seal.body.part(filler) if seal else None
        super().__init__(container, encoding, data.body, stream, notes)

    def _refuse_hidden_audio(self, riff: Region, data: Chunk) -> None:
        """Players differ on pad bytes, so follow each path that one may take after the audio."""
        end = data.body.end - riff.start
        listed = [chunk.name for chunk in self._list.chunks]
        later = listed[listed.index(b"data") + 1 :]
        if b"XMA2" in listed or b"SMV0" in listed:
            raise UnsupportedError("XMA and SMV files are not supported")
        for offset in {end, end + self._dialect.padding(end)}:
            for skew in {0, riff.start % 2}:
                expected = [name for name in later if name in _DECISIVE]
                for name in names_from(riff, self._dialect, offset, skew):
                    if name in expected:
                        expected.remove(name)
                    elif name in _DECISIVE:
                        raise twice(name)

    def data_chunk(self) -> Region:
        return self._list.required(b"data").body

    def tags(self) -> Tags:
        order = BIG if self._dialect is BIG else LITTLE
        lists = [chunk.body for chunk in self._list.chunks if chunk.name == b"LIST"]
        return list(dict(tag for body in lists for tag in read_info(body, order)).items())

    def stray(self) -> Region | None:
        return None if self._tail else self._list.audible_stray()

    def with_seal(self, seal: Region) -> Iterator[Piece]:
        kept = [chunk for chunk in self._list.chunks if chunk.name != SEAL_CHUNK]
        return (self._as_wave64 if self._dialect is WAVE64 else self._as_riff)(kept, seal)

    def _as_wave64(self, kept: list[Chunk], seal: Region) -> Iterator[Piece]:
        before = [self._rewritten(c) for c in takewhile(lambda c: c.name != b"data", kept)]
        data = WAVE64.chunk(b"data", self._audio_body())
        if self._tail:
            data = Region.join([data.part(0, WAVE64.counted), self._audio_body(), self._tail])
        # libsndfile loses its place after a large chunk that needs padding, so this one needs none.
        filler = WAVE64.padding(seal.size) or WAVE64.alignment
        sealed = WAVE64.chunk(SEAL_CHUNK, Region.join([bytes([filler]) * filler, seal]))
        body = Region.join([b"wave" + WAVE64.suffix, *before, sealed, data])
        yield self._lead
        yield WAVE64.header.pack(self._magic, body.size + WAVE64.counted)
        yield body

    def _as_riff(self, kept: list[Chunk], seal: Region) -> Iterator[Piece]:
        dialect, stray = self._dialect, self._list.stray
        # Checked before packing, since a 32-bit field cannot take a larger size.
        total = sum(chunk.body.size + 9 for chunk in kept) + stray.size + seal.size + 32
        if (total - self._data.size if self._wide else total) >= SIZE_ELSEWHERE:
            raise UnsupportedError("with a seal the WAV would pass 4 GiB: use a sidecar")
        chunks = [self._rewritten(chunk) for chunk in kept]
        body = Region.join([b"WAVE", *sealed_chunks(dialect, chunks, stray, SEAL_CHUNK, seal)])
        yield self._lead
        if self._wide:
            yield dialect.header.pack(self._magic, SIZE_ELSEWHERE) + body.read(0, 12)
            yield struct.pack("<QQ", body.size, self._audio_body().size)
            yield struct.pack("<Q", self._frames) if self._repair else body.read(28, 8)
            yield body.part(36)
        else:
            yield dialect.header.pack(self._magic, body.size)
            yield body
        yield self._list.tags

    def _audio_body(self) -> Region:
        return self._data if self._repair else self.data_chunk()

    def _rewritten(self, chunk: Chunk) -> Region:
        if chunk.name == b"data":
            declared = SIZE_ELSEWHERE if self._wide else None
            return self._dialect.chunk(b"data", self._audio_body(), declared)
        body = chunk.body
        if chunk.name == b"fact" and self._repair and self.lossless and body.size >= 4:
            count = struct.pack(self._dialect.header.format[0] + "I", min(self._frames, 2**32 - 1))
            body = Region.join([count, body.part(4)])
        return self._dialect.chunk(chunk.name, body)


def _tail_after(data: Chunk, seal: Chunk | None, file: Region) -> Region | None:
    """What follows a Wave64's audio, unless that is only its padding."""
    if seal and seal.body.start > data.body.start:
        raise DamagedError("the seal follows the audio, where some players would play it")
    tail = file.part(data.body.end - file.start)
    only_padding = tail.size <= WAVE64.padding(data.body.size) and tail.skip_zeros() == tail.size
    return None if only_padding else tail


def _why_incomplete(data: Chunk) -> Note:
    # Programs that write to a pipe declare about 2 or 4 GiB.
    if 0 < data.declared < 0x7FFF0000:
        return TRUNCATED_NOTE
    message = f"the recording was not finished (data size is {max(data.declared, 0)})"
    return Note(NoteKind.UNFINISHED, message)
