"""Coded audio as blocks: packets grouped by the second in which they start."""

import hashlib
from collections.abc import Iterable, Iterator

from .audio import Block
from .errors import DamagedError
from .limits import (
    MAX_CODED_SECOND_BYTES,
    MAX_PACKETS_PER_SECOND,
    check_count,
    check_length,
    check_size,
)
from .region import Piece, Region


def check_packet_size(size: int) -> None:
    check_size(size, "one second of coded audio", MAX_CODED_SECOND_BYTES)


def by_second(packets: Iterable[tuple[bytes, int]], rate_hz: int) -> Iterator[Block]:
    """Each packet comes with the frame at which it ends, and starts where the one before ended."""
    pending: list[bytes] = []
    size = now = block_start = 0
    for data, end in packets:
        if end > now:
            # What has no duration stays with the packet before it, so no block is without frames.
            while now >= block_start + rate_hz:
                yield Block(b"".join(pending), rate_hz)
                pending, size, block_start = [], 0, block_start + rate_hz
            check_length(end, rate_hz)
            now = end
        pending.append(data)
        size += len(data)
        if size > MAX_CODED_SECOND_BYTES or len(pending) > MAX_PACKETS_PER_SECOND:
            check_packet_size(size)
            check_count(len(pending), "packets in one second", MAX_PACKETS_PER_SECOND)
    if now == 0:
        raise DamagedError("the file has a header but no audio")
    for start in range(block_start, now, rate_hz):
        yield Block(b"".join(pending), min(rate_hz, now - start))
        pending = []


def fingerprint(pieces: Iterable[Piece]) -> bytes:
    """SHA-256 over the pieces, each after its length, for configuration too large to sign as is."""
    digest = hashlib.sha256()
    for piece in pieces:
        region = Region.of_bytes(piece) if isinstance(piece, bytes) else piece
        digest.update(region.size.to_bytes(8))
        for data in region.slices():
            digest.update(data)
    return digest.digest()
