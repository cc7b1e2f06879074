"""Ogg pages (RFC 3533): reading, checking and writing them."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .limits import MAX_CODED_SECOND_BYTES, check_count, check_size
from .region import Region

CONTINUED, FIRST, LAST = 1, 2, 4
MAX_PAGE_BYTES = 27 + 255 + 255 * 255

_HEADER = struct.Struct("<4sBBqIIIB")
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Page(NamedTuple):
    version: int
    flags: int
    granule: int
    serial: int
    sequence: int
    lacing: bytes
    body: bytes
    crc_error: int = 0
    """The stored CRC xor the right one: 0 in an undamaged page."""

    @property
    def size(self) -> int:
        return _HEADER.size + len(self.lacing) + len(self.body)

    def pack(self) -> bytes:
        data = _HEADER.pack(b"OggS", *self[:5], 0, len(self.lacing)) + self.lacing + self.body
        return data[:22] + (_crc(data) ^ self.crc_error).to_bytes(4, "little") + data[26:]

    def parts(self) -> Iterator[tuple[int, int, bool]]:
        """Start and end in the body of each piece of a packet, and whether the packet ends."""
        start = end = 0
        for size in self.lacing:
            end += size
            if size < 255:
                yield start, end, True
                start = end
        if end > start:
            yield start, end, False


def _crc(data: bytes) -> int:
    """Ogg's CRC is zlib's with every bit reversed and no inversion, and zlib's is fast."""
    crc = zlib.crc32(data.translate(_REVERSED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(crc.to_bytes(4, "little").translate(_REVERSED))


def read_page(stream: Region, offset: int) -> Page | None:
    head = stream.read(offset, _HEADER.size + 255)
    if len(head) < _HEADER.size or not head.startswith(b"OggS"):
        return None
    _, version, flags, granule, serial, sequence, crc, count = _HEADER.unpack_from(head)
    start = _HEADER.size + count
    lacing = head[_HEADER.size : start]
    size = sum(lacing)
    if offset + start + size > stream.size:
        return None
    body = stream.read(offset + start, size)
    error = crc ^ _crc(head[:22] + bytes(4) + head[26:start] + body)
    return Page(version, flags, granule, serial, sequence, lacing, body, error)


def read_pages(stream: Region) -> Iterator[Page | Region]:
    """All of `stream` in order: pages, and the runs of other bytes between them."""
    offset = faults = 0
    while offset < stream.size:
        item = read_page(stream, offset) or stream.part(
            offset, stream.find(b"OggS", offset + 1) - offset
        )
        if isinstance(item, Region) or item.crc_error:
            faults += 1
            check_count(faults, "damaged Ogg pages")
            check_size(item.size, "a run of bytes between Ogg pages", MAX_CODED_SECOND_BYTES)
        yield item
        offset += item.size


def paginate(packets: Iterable[Region], serial: int, sequence: int) -> Iterator[Page]:
    """Header packets, each on pages of its own."""
    step = 255 * 255
    for packet in packets:
        for offset in range(0, packet.size + 1, step):
            body = packet.read(offset, step)
            ends = len(body) < step
            lacing = b"\xff" * (len(body) // 255) + (bytes([len(body) % 255]) if ends else b"")
            yield Page(
                0, CONTINUED * (offset > 0), 0 if ends else -1, serial, sequence, lacing, body
            )
            sequence = (sequence + 1) % 2**32
