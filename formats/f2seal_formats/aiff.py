"""AIFF and AIFF-C. The seal is the last chunk: APPL with the signature "f2sl"."""

import struct
from collections.abc import Iterator
from dataclasses import replace

from .audio import TRUNCATED_NOTE, Note, NoteKind, usual_mask
from .chunks import BIG, Chunk, ChunkList, names_from, sealed_chunks, twice, walk
from .errors import DamagedError, UnsupportedError
from .limits import check_shape
from .packets import fingerprint
from .region import Piece, Region
from .samples import Convert, flip_sign, from_a_law, from_big_endian, from_mu_law, unchanged
from .stored import Encoding, StoredAudio

_SEAL_ID = b"f2sl"
_VERSION = bytes.fromhex("a2805140")
_UNFINISHED = Note(
    NoteKind.UNFINISHED, "the recording was not finished (its size is not filled in)"
)

# Compression type: sample kind, bytes stored per sample, conversion.
_CODECS: dict[bytes, tuple[str, int, Convert]] = {
    b"twos": ("s16", 2, from_big_endian(2)),
    b"sowt": ("s16", 2, unchanged),
    b"raw ": ("s8", 1, flip_sign),
    b"in24": ("s24", 3, from_big_endian(3)),
    b"in32": ("s32", 4, from_big_endian(4)),
    b"fl32": ("f32", 4, from_big_endian(4)),
    b"fl64": ("f64", 8, from_big_endian(8)),
    b"ulaw": ("s16", 1, from_mu_law),
    b"alaw": ("s16", 1, from_a_law),
}


class AiffAudio(StoredAudio):
    def __init__(self, file: Region, start: int) -> None:
        self._lead, form = file.part(0, start), file.part(start)
        _, size, self._form = form.unpack(">4sI4s", 0, "the AIFF header")
        self._list = chunks = walk(form, BIG, 12, size + 8, b"SSND")
        sound, common = chunks.required(b"SSND"), chunks.required(b"COMM")
        names = list(names_from(form, BIG, 12))
        for name in (b"SSND", b"COMM"):
            if names.count(name) > 1:
                raise twice(name)
        seals = [chunk.body.part(4) for chunk in chunks.chunks if _holds_seal(chunk)]
        if len(seals) > 1:
            raise twice(_SEAL_ID)
        (offset,) = sound.body.unpack(">I4x", 0, "the SSND chunk")
        data = sound.body.part(8 + offset)
        encoding = _read_encoding(chunks, compressed=self._form == b"AIFC")

        notes = chunks.notes(sealed=bool(seals))
        self._repair = sound.declared != sound.body.size
        if self._repair:
            notes.append(TRUNCATED_NOTE if 0 < sound.declared < 0x7F000000 else _UNFINISHED)
        # Apple's players stop at the count in COMM, others at the end of SSND.
        (declared,) = common.body.unpack(">I", 2, "the COMM chunk")
        self._units = encoding.frames_in(data.size) // encoding.unit_frames
        self._count_too_low = declared < self._units and not (self._repair and declared == 0)
        if self._count_too_low:
            encoding = replace(
                encoding, decoding=encoding.decoding + b"total" + declared.to_bytes(8)
            )
        super().__init__(
            self._form.decode().lower(), encoding, data, next(iter(seals), None), notes
        )

    def stray(self) -> Region | None:
        return self._list.audible_stray()

    def with_seal(self, seal: Region) -> Iterator[Piece]:
        kept = [chunk for chunk in self._list.chunks if not _holds_seal(chunk)]
        stray = self._list.stray
        if sum(chunk.body.size + 9 for chunk in kept) + stray.size + seal.size + 32 >= 2**32:
            raise UnsupportedError("with a seal the AIFF would pass 4 GiB: use a sidecar")
        chunks = [BIG.chunk(chunk.name, self._repaired(chunk)) for chunk in kept]
        sealed = sealed_chunks(BIG, chunks, stray, b"APPL", Region.join([_SEAL_ID, seal]))
        yield self._lead
        yield BIG.chunk(b"FORM", Region.join([self._form, *sealed]))
        yield self._list.tags

    def _repaired(self, chunk: Chunk) -> Region:
        body = chunk.body
        if self._repair and chunk.name == b"SSND":
            return body.part(0, self._data.end - body.start)
        if self._repair and chunk.name == b"COMM" and not self._count_too_low:
            return Region.join([body.part(0, 2), struct.pack(">I", self._units), body.part(6)])
        return body


def _holds_seal(chunk: Chunk) -> bool:
    return chunk.name == b"APPL" and chunk.body.read(0, 4) == _SEAL_ID


def _read_encoding(chunks: ChunkList, *, compressed: bool) -> Encoding:
    common = chunks.required(b"COMM").body
    channels, bits, exponent, mantissa = common.unpack(">H4xHHQ", 0, "the COMM chunk")
    shift = 16383 + 63 - exponent
    if not 0 < shift < 64:
        raise DamagedError("the COMM chunk declares an impossible sample rate")
    rate_hz = (mantissa + (1 << shift - 1)) >> shift
    check_shape(rate_hz, channels)

    # ffmpeg lets FVER decide whether COMM names a codec; other players go by the file's type.
    version, codec = chunks.only(b"FVER"), common.read(18, 4)
    if version and (version.body.size != 4 or (compressed and version.body.read(0, 4) != _VERSION)):
        raise DamagedError("the FVER chunk is damaged")
    if len(codec) < 4 or codec == b"NONE":
        codec = b""
    elif not compressed:
        raise DamagedError("the COMM chunk names a codec, but the file is not AIFF-C")

    extras: list[Piece] = [common.read(8, 10)] if rate_hz << shift != mantissa else []
    for chunk in chunks.chunks:
        if chunk.name in (b"CHAN", b"wave") and not _is_usual_layout(chunk, channels):
            extras += chunk.name, chunk.body
    width, unit_frames = (bits + 7) // 8, 1
    if not codec and 1 <= width <= 4:
        kind, convert = f"s{8 * width}", from_big_endian(width)
    elif codec == b"ima4":
        kind, width, convert, unit_frames = "ima4", 34, unchanged, 64
    elif codec.lower() in _CODECS:
        kind, width, convert = _CODECS[codec.lower()]
        if codec in (b"twos", b"sowt") and bits != 16:
            raise UnsupportedError(
                f"players disagree on {bits}-bit AIFF-C of type {codec.decode()}"
            )
        if not codec.islower() or bits not in (8 * width, int(kind[1:])):
            extras.append(common.read(6, 16))
    else:
        found = f"type {codec.decode('latin-1')!r}" if codec else f"{bits} bits"
        raise UnsupportedError(f"AIFF samples of {found} are not supported")
    decoding = fingerprint(extras) if extras else b""
    mask = usual_mask(channels)
    return Encoding(rate_hz, channels, mask, kind, width * channels, unit_frames, convert, decoding)


def _is_usual_layout(chunk: Chunk, channels: int) -> bool:
    """Core Audio's plain "mono" and "stereo" say no more than the channel count does."""
    plain = struct.pack(">HH8x", 99 + channels, channels)
    return chunk.name == b"CHAN" and channels <= 2 and chunk.body.read(0, 12) == plain
