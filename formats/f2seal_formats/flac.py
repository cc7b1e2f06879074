"""FLAC. The seal lies in APPLICATION blocks, as many as its size needs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import BinaryIO

from .audio import (
    SAMPLE_BYTES,
    TRUNCATED_NOTE,
    Audio,
    AudioFormat,
    Block,
    Note,
    NoteKind,
    Tags,
    usual_mask,
)
from .comments import (
    MASK_FIELD,
    Comments,
    channel_mask,
    gain_notes,
    make_field,
    read_comments,
    text_tags,
)
from .edge_tags import trailing_tags_size
from .errors import DamagedError, UnsupportedError
from .flac_codec import ENCODER_BLOCK, encode
from .flac_frames import StreamInfo
from .flac_stream import FrameStream
from .limits import check_count, check_shape, check_size
from .region import Piece, Region

_STREAMINFO, _APPLICATION, _COMMENTS, _LAST = 0, 2, 4, 0x80
_SEAL_ID = b"f2sl"
_SEAL_PART_BYTES = 2**24 - 1 - len(_SEAL_ID)
_UNFINISHED = Note(NoteKind.UNFINISHED, "the recording was not finished (it ends inside a frame)")

_Metadata = tuple[int, Region]


class FlacAudio(Audio):
    def __init__(self, file: Region, start: int) -> None:
        self._lead = file.part(0, start)
        metadata = _read_metadata(file.part(start + 4))
        self._info = info = StreamInfo.read(metadata[0][1])
        check_shape(info.rate_hz, info.channels)
        self._others = [block for block in metadata[1:] if not _holds_seal(block)]
        parts = [body.part(len(_SEAL_ID)) for _, body in filter(_holds_seal, metadata)]
        comments = [read_comments(body) for kind, body in metadata if kind == _COMMENTS]
        self._fields = fields = [field for block in comments for field in block.fields]
        self._body = file.part(metadata[-1][1].end)
        self._stream = stream = FrameStream(self._body, info)

        notes = gain_notes(fields)
        rest = self._body.part(stream.end)
        if stream.cut_short or info.total > stream.frames:
            notes.append(TRUNCATED_NOTE if info.total else _UNFINISHED)
        elif stray := rest.size - trailing_tags_size(rest):
            message = f"{stray} bytes after the last frame are neither audio nor a tag"
            notes.append(Note(NoteKind.STRAY_BYTES, f"{message}; they are kept but not signed"))
        # Some players stop at a declared length that is too low, and others play on.
        decoding = b"total" + info.total.to_bytes(8) if 0 < info.total < stream.frames else b""
        mask, kind = channel_mask(fields, info.channels), f"s{8 * info.sample_bytes}"
        format = AudioFormat(info.rate_hz, info.channels, mask, kind, stream.frames, decoding)
        super().__init__("flac", format, Region.join(parts) if parts else None, notes)

    def blocks(self) -> Iterator[Block]:
        rate_hz, frame_bytes = self.format.rate_hz, self.format.frame_bytes
        size, pending = rate_hz * frame_bytes, bytearray()
        for data in self._stream.samples():
            view = memoryview(data)
            while len(pending) + len(view) >= size:
                cut = size - len(pending)
                yield Block(b"".join((pending, view[:cut])), rate_hz)
                pending, view = bytearray(), view[cut:]
            pending += view
        if pending:
            yield Block(bytes(pending), len(pending) // frame_bytes)

    def read_frames(self, start: int, count: int) -> bytes:
        return self._stream.read(start, start + count)

    def tags(self) -> Tags:
        return text_tags(self._fields)

    def with_seal(self, seal: Region) -> Iterator[Piece]:
        info, stream = self._info, self._stream
        if info.total > stream.frames:
            info = replace(info, total=stream.frames, md5=bytes(16))
        yield self._lead
        yield _pack_metadata(replace(info, total=info.total or stream.frames), self._others, seal)
        if stream.cut_short:  # no player decodes part of a frame
            yield self._body.part(0, stream.end)
            yield self._body.part(max(self._body.size - trailing_tags_size(self._body), stream.end))
        else:
            yield self._body


def _holds_seal(block: _Metadata) -> bool:
    return block[0] == _APPLICATION and block[1].read(0, len(_SEAL_ID)) == _SEAL_ID


def _read_metadata(region: Region) -> list[_Metadata]:
    blocks: list[_Metadata] = []
    offset = flags = 0
    while not flags & _LAST:
        (word,) = region.unpack(">I", offset, "the FLAC metadata")
        flags, size = word >> 24, word & 0xFFFFFF
        kind = flags & ~_LAST
        if offset + 4 + size > region.size:
            raise DamagedError("the FLAC metadata is cut short")
        if (kind == _STREAMINFO) != (offset == 0):
            raise DamagedError("the STREAMINFO block is missing or repeated")
        blocks.append((kind, region.part(offset + 4, size)))
        check_count(len(blocks), "metadata blocks")
        offset += 4 + size
    return blocks


def _pack_metadata(info: StreamInfo, others: list[_Metadata], seal: Region | None) -> Region:
    blocks = [(_STREAMINFO, Region.of_bytes(info.pack())), *others]
    if seal:
        for offset in range(0, max(seal.size, 1), _SEAL_PART_BYTES):
            part = seal.part(offset, _SEAL_PART_BYTES)
            blocks.append((_APPLICATION, Region.join([_SEAL_ID, part])))
    pieces: list[Piece] = [b"fLaC"]
    for number, (kind, body) in enumerate(blocks, 1):
        check_size(body.size + 1, "a FLAC metadata block")
        pieces += bytes([kind | _LAST * (number == len(blocks))]) + body.size.to_bytes(3), body
    return Region.join(pieces)


def write_flac(
    file: BinaryIO, format: AudioFormat, samples: Iterable[bytes], seal: Region | None, tags: Tags
) -> None:
    if format.sample_kind[0] == "f":
        raise UnsupportedError("FLAC cannot hold floating-point samples: choose WAV")
    if format.channels > 8:
        raise UnsupportedError("FLAC cannot hold more than 8 channels: choose WAV")
    fields = [make_field(name.encode(), value.encode()) for name, value in tags]
    if format.channel_mask != usual_mask(format.channels):
        fields.append(make_field(MASK_FIELD, b"0x%04X" % format.channel_mask))
    comments = Comments(Region.of_bytes(b"f2seal"), fields, Region.of_bytes(b""))
    bits = 8 * SAMPLE_BYTES[format.sample_kind]
    info = StreamInfo(ENCODER_BLOCK, ENCODER_BLOCK, format.rate_hz, format.channels, bits)
    file.writelines(_pack_metadata(info, [(_COMMENTS, comments.pack())], seal).slices())
    info = encode(file, info, samples)
    file.seek(8)
    file.write(info.pack())
