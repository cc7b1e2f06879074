"""A leaf: all that a seal says about one second."""

import struct
from dataclasses import dataclass

from f2seal.speaker.findings import Attestation
from f2seal.wire.cbor import Malformed

SALT_BYTES = 16
ANCHOR_BYTES = 64
MAX_EVIDENCE_BYTES = 1900
MAX_SCORE_BYTES = 256

# Index, salt, block hash, block size, anchor offset; then the sizes of anchor, evidence and score.
_FIXED = struct.Struct(">I16s32sIIBHH")


@dataclass(frozen=True)
class Anchor:
    """A short run of a block's own bytes, by which the block is found again after a cut."""

    offset: int = 0
    data: bytes = b""


@dataclass(frozen=True)
class Leaf:
    index: int
    salt: bytes
    block_hash: bytes
    block_size: int
    anchor: Anchor
    attestation: Attestation

    def __post_init__(self) -> None:
        anchor, attestation = self.anchor, self.attestation
        if (
            len(anchor.data) not in (0, ANCHOR_BYTES)
            or anchor.offset + len(anchor.data) > self.block_size
            or len(attestation.evidence) > MAX_EVIDENCE_BYTES
            or len(attestation.score) > MAX_SCORE_BYTES
        ):
            raise Malformed(f"a part of leaf {self.index} is of a size that the format forbids")

    def to_bytes(self) -> bytes:
        parts = (self.anchor.data, self.attestation.evidence, self.attestation.score)
        fixed = (self.index, self.salt, self.block_hash, self.block_size, self.anchor.offset)
        return _FIXED.pack(*fixed, *map(len, parts)) + b"".join(parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Leaf":
        if len(data) < _FIXED.size:
            raise Malformed("a leaf is cut short")
        index, salt, block_hash, size, offset, anchor, evidence, score = _FIXED.unpack_from(data)
        evidence_at = _FIXED.size + anchor
        score_at = evidence_at + evidence
        if score_at + score != len(data):
            raise Malformed(f"the parts of leaf {index} do not add up to its size")
        return cls(
            index,
            salt,
            block_hash,
            size,
            Anchor(offset, data[_FIXED.size : evidence_at]),
            Attestation(data[evidence_at:score_at], data[score_at:]),
        )
