"""A leaf: all that a seal says about one second."""

import struct
from typing import NamedTuple

from f2seal.speaker.findings import STEPS_PER_BLOCK, Attestation
from f2seal.wire.cbor import Malformed
from f2seal_formats import frozen

SALT_BYTES = 16
ANCHOR_BYTES = 64
MAX_EVIDENCE_BYTES = 1900
MAX_SCORE_BYTES = 256

# Index, salt, block hash, block size, anchor offset, live and not-live steps; then the sizes of
# anchor, evidence and score.
_FIXED = struct.Struct(">I16s32sIIBBBHH")


class Anchor(NamedTuple):
    """A short run of a block's own bytes, by which the block is found again after a cut."""

    offset: int = 0
    data: bytes = b""


class Steps(NamedTuple):
    """Which of a block's steps the whole recording showed live, and not live. Bit 0 is first."""

    live: int = 0
    not_live: int = 0


# Shared by all the leaves of a recording without a probe, which are read by the thousand.
_UNATTESTED, _NO_STEPS = Attestation(), Steps()


@frozen
class Leaf:
    index: int
    salt: bytes
    block_hash: bytes
    block_size: int
    anchor: Anchor
    attestation: Attestation
    steps: Steps = _NO_STEPS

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
        return _FIXED.pack(*fixed, *self.steps, *map(len, parts)) + b"".join(parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Leaf":
        if len(data) < _FIXED.size:
            raise Malformed("a leaf is cut short")
        fixed = _FIXED.unpack_from(data)
        index, salt, block_hash, size, offset, live, not_live, anchor, evidence, score = fixed
        evidence_at = _FIXED.size + anchor
        score_at = evidence_at + evidence
        if score_at + score != len(data):
            raise Malformed(f"the parts of leaf {index} do not add up to its size")
        if live & not_live or (live | not_live) >> STEPS_PER_BLOCK:
            raise Malformed(f"the steps of leaf {index} contradict each other")
        attested = evidence or score
        return cls(
            index,
            salt,
            block_hash,
            size,
            Anchor(offset, data[_FIXED.size : evidence_at]),
            Attestation(data[evidence_at:score_at], data[score_at:]) if attested else _UNATTESTED,
            Steps(live, not_live) if live or not_live else _NO_STEPS,
        )
