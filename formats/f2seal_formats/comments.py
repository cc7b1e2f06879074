"""Vorbis comments, the tags of FLAC and Ogg."""

import re
import struct
from dataclasses import dataclass

from .audio import GAIN_NOTE, Note, Tags, usual_mask
from .errors import DamagedError
from .limits import MAX_TAG_BYTES, check_count
from .region import Piece, Region

MASK_FIELD = b"WAVEFORMATEXTENSIBLE_CHANNEL_MASK"


@dataclass(frozen=True, slots=True)
class Field:
    name: bytes
    """In capitals."""
    text: Region
    """All of NAME=value."""

    @property
    def value(self) -> Region:
        return self.text.part(len(self.name) + 1)


@dataclass(frozen=True, slots=True)
class Comments:
    vendor: Region
    fields: list[Field]
    rest: Region

    def pack(self) -> Region:
        pieces: list[Piece] = [_u32(self.vendor.size), self.vendor, _u32(len(self.fields))]
        for field in self.fields:
            pieces += _u32(field.text.size), field.text
        return Region.join([*pieces, self.rest])


def _u32(number: int) -> bytes:
    return struct.pack("<I", number)


def make_field(name: bytes, value: Piece) -> Field:
    return Field(name, Region.join([name + b"=", value]))


def read_comments(block: Region) -> Comments:
    def text_at(offset: int) -> Region:
        (size,) = block.unpack("<I", offset, "the comment header")
        if offset + 4 + size > block.size:
            raise DamagedError("the comment header is cut short")
        return block.part(offset + 4, size)

    vendor = text_at(0)
    (count,) = block.unpack("<I", 4 + vendor.size, "the comment header")
    check_count(count, "comments")
    fields, offset = [], 8 + vendor.size
    for _ in range(count):
        text = text_at(offset)
        fields.append(Field(text.read(0, 64).partition(b"=")[0].upper(), text))
        offset += 4 + text.size
    return Comments(vendor, fields, block.part(offset))


def channel_mask(fields: list[Field], channels: int) -> int:
    """ffmpeg joins repeated fields and then reads the first, so only one is allowed."""
    values = [field.value.read(0, 32) for field in fields if field.name == MASK_FIELD]
    if not values:
        return usual_mask(channels)
    if len(values) > 1 or not re.fullmatch(rb"0[xX]0*[0-9a-fA-F]{1,8}", values[0]):
        raise DamagedError("the comment that says which channel is which is repeated or damaged")
    return int(values[0], 16) or usual_mask(channels)


def text_tags(fields: list[Field]) -> Tags:
    """Without the channel mask, which is format, and without pictures."""
    unwanted = MASK_FIELD, b"METADATA_BLOCK_PICTURE"
    return [
        (field.name.decode("latin-1"), field.value.whole("a tag").decode(errors="replace"))
        for field in fields
        if field.name not in unwanted and field.text.size <= MAX_TAG_BYTES
    ]


def gain_notes(fields: list[Field]) -> list[Note]:
    found = any(field.name.startswith((b"REPLAYGAIN_", b"R128_")) for field in fields)
    return [GAIN_NOTE] if found else []
