"""The seal stream: seals one after another, each a head, an envelope and its leaves.

Unless they are few, leaves stay in the stream until they are wanted, so memory is bounded.
"""

import hashlib
import io
import struct
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import BinaryIO

from f2seal.wire.cbor import Malformed
from f2seal.wire.cose import Envelope
from f2seal.wire.leaf import Leaf
from f2seal.wire.statement import MAX_BLOCKS, Statement
from f2seal_formats import frozen, unshown

MAGIC = b"f2seal\x00\x01"
CONTENT_TYPE = "application/vnd.f2seal.seal+cbor"
MAX_ENVELOPE_BYTES = 16 << 20
MAX_SEALS = 16
_KEPT_LEAF_BYTES = 512 << 10  # an hour without evidence

# Magic, the sizes of the envelope and of the leaves, and the blocks that the audio holds.
_HEAD = struct.Struct(">8sIIII")
_LEAF_SIZE = struct.Struct(">H")


class BadLeaf(Malformed):
    """A leaf that is not the one that was signed."""


@frozen
class UnverifiedSeal:
    """A seal as it was found. Nothing in it may be believed."""

    envelope: Envelope
    held: range
    """The blocks that the audio is said to hold: all of them, except in an excerpt."""
    _stream: BinaryIO = unshown()
    _leaf_bytes: range

    @property
    def is_short(self) -> bool:
        return len(self._leaf_bytes) <= _KEPT_LEAF_BYTES

    def stored_leaves(self) -> Iterator[bytes]:
        """Each leaf's bytes, which are empty where it was withheld."""
        at, end = self._leaf_bytes.start, self._leaf_bytes.stop
        for _ in range(MAX_BLOCKS + 1):
            if at == end:
                return
            (size,) = _LEAF_SIZE.unpack(_read(self._stream, at, _LEAF_SIZE.size))
            at += _LEAF_SIZE.size + size
            if at > end:
                raise BadLeaf("its leaves run past their end")
            yield _read(self._stream, at - size, size)
        raise BadLeaf("it has too many leaves")

    def verify_signature(self) -> "Seal":
        signed = self.envelope.verify()
        return Seal(signed.digest, signed.public_key, Statement.from_bytes(signed.payload), self)


@frozen
class Seal:
    """A seal whose signature holds. Whether its key is trusted is another question."""

    id: bytes
    public_key: bytes
    statement: Statement
    stored: UnverifiedSeal = unshown()

    @property
    def held(self) -> range:
        return self.stored.held

    def leaves(self) -> Iterator[Leaf | None]:
        """One per sealed block, None where withheld. Each is held against its signed digest."""
        return iter(self._kept_leaves) if self.stored.is_short else self._read_leaves()

    @cached_property
    def _kept_leaves(self) -> tuple[Leaf | None, ...]:
        return tuple(self._read_leaves())

    def _read_leaves(self) -> Iterator[Leaf | None]:
        statement, held, blocks, count = self.statement, self.held, self.statement.blocks, 0
        if not 0 <= held.start < held.stop <= blocks:
            raise Malformed("it claims blocks that were not sealed")
        # Of every block but the last, and of the last.
        sizes = (self.block_size(0), self.block_size(blocks - 1)) if statement.lossless else None
        for index, data in enumerate(self.stored.stored_leaves()):
            if index >= blocks:
                raise BadLeaf("it has more leaves than were signed")
            count += 1
            if not data:
                yield None
                continue
            if hashlib.sha256(data).digest() != statement.leaf_digest(index):
                raise BadLeaf(f"its record of second {index} is not the one that was signed")
            leaf = Leaf.from_bytes(data)
            if leaf.index != index or index not in held:
                raise BadLeaf(f"its record of second {index} is out of place")
            if sizes and leaf.block_size != sizes[count == blocks]:
                raise BadLeaf(f"its record of second {index} does not fit the signed format")
            yield leaf
        if count != blocks:
            raise BadLeaf("it has fewer leaves than were signed")

    def block_size(self, index: int) -> int:
        """In bytes. Lossless audio only."""
        return self.statement.frames_in(range(index, index + 1)) * self.statement.format.frame_bytes


def read_seals(stream: BinaryIO) -> Iterator[UnverifiedSeal]:
    """The seals in a seekable stream, newest first. Every byte must belong to one."""
    at, size = 0, stream.seek(0, io.SEEK_END)
    for _ in range(MAX_SEALS):
        magic, envelope_size, leaves_size, first, end = _HEAD.unpack(_read(stream, at, _HEAD.size))
        if magic != MAGIC:
            raise Malformed("it does not start as a seal does")
        leaves_at = at + _HEAD.size + envelope_size
        if envelope_size > MAX_ENVELOPE_BYTES or leaves_at + leaves_size > size:
            raise Malformed("it is shorter than it says")
        data = _read(stream, at + _HEAD.size, envelope_size)
        envelope = Envelope.from_bytes(data, content_type=CONTENT_TYPE)
        at = leaves_at + leaves_size
        yield UnverifiedSeal(envelope, range(first, end), stream, range(leaves_at, at))
        if at == size:
            return
    raise Malformed(f"there are more than {MAX_SEALS} seals")


def write_seal(stream: BinaryIO, envelope: Envelope, held: range, leaves: Iterable[bytes]) -> None:
    """Append one seal. A withheld leaf is empty."""
    start, encoded = stream.tell(), envelope.to_bytes()
    stream.write(bytes(_HEAD.size) + encoded)
    size = sum(stream.write(frame_leaf(leaf)) for leaf in leaves)
    stream.seek(start)
    stream.write(_HEAD.pack(MAGIC, len(encoded), size, held.start, held.stop))
    stream.seek(0, io.SEEK_END)


def frame_leaf(leaf: bytes) -> bytes:
    return _LEAF_SIZE.pack(len(leaf)) + leaf


def unframe_leaves(stream: BinaryIO) -> Iterator[bytes]:
    """Read back a stream that holds nothing but framed leaves."""
    stream.seek(0)
    while size := stream.read(_LEAF_SIZE.size):
        yield stream.read(*_LEAF_SIZE.unpack(size))


def _read(stream: BinaryIO, at: int, size: int) -> bytes:
    stream.seek(at)
    data = stream.read(size)
    if len(data) != size:
        raise Malformed("it is cut short")
    return data
