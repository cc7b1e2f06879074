"""Making room inside an MP4: the stored offsets that must follow the bytes which move."""

import struct
from collections.abc import Iterator

from .errors import UnsupportedError
from .mp4_boxes import Box, boxes, require
from .region import Piece, Region

Patch = tuple[int, bytes]
"""A position in the file, and the bytes that replace as many there."""


def shifted_tables(moov: Region, position: int, shift: int) -> Iterator[Patch]:
    for trak in (box.body for box in boxes(moov) if box.name == b"trak"):
        for box in boxes(require(trak, b"mdia", b"minf", b"stbl")):
            if box.name in (b"stco", b"co64"):
                width = 4 if box.name == b"stco" else 8
                table = box.body.part(8, (box.body.size - 8) // width * width)
                yield _shifted(table, width, position, shift)


def shifted_fragment(moof: Box, shift: int) -> Iterator[Patch]:
    """Only a fragment that states its base offset; the others count from their own start."""
    for traf in (box.body for box in boxes(moof.body) if box.name == b"traf"):
        tfhd = require(traf, b"tfhd")
        if tfhd.read(3, 1)[0] & 1:
            yield _shifted(tfhd.part(8, 8), 8, 0, shift)


def _shifted(table: Region, width: int, position: int, shift: int) -> Patch:
    row, data = struct.Struct(">I" if width == 4 else ">Q"), bytearray()
    for (offset,) in row.iter_unpack(table.whole("the MP4's table of offsets")):
        moved = offset + shift if offset >= position else offset
        if moved >> 8 * width:
            raise UnsupportedError("with a seal the MP4 would pass 4 GiB: use a sidecar")
        data += row.pack(moved)
    return table.start, bytes(data)


def patched(file: Region, patches: list[Patch]) -> Region:
    pieces: list[Piece] = []
    done = 0
    for position, data in sorted(patches):
        pieces += file.part(done, position - done), data
        done = position + len(data)
    return Region.join([*pieces, file.part(done)])
