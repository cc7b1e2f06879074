"""A seal in the making: leaves go to a temporary file as the audio streams past."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import BinaryIO, cast

from f2seal.editmap.anchor import choose_anchor
from f2seal.keys.identity import Identity
from f2seal.speaker.findings import Attestation, Span
from f2seal.wire.cose import Envelope
from f2seal.wire.leaf import SALT_BYTES, Leaf
from f2seal.wire.statement import Statement
from f2seal.wire.steps import steps_of
from f2seal.wire.stream import CONTENT_TYPE, frame_leaf, unframe_leaves, write_seal
from f2seal_formats import SAMPLE_BYTES, AudioFormat, Block

_IN_MEMORY_BYTES = 1 << 20


@contextmanager
def spool() -> Iterator[BinaryIO]:
    with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as file:
        yield cast(BinaryIO, file)


class Draft:
    def __init__(self, format: AudioFormat, leaves: BinaryIO) -> None:
        self._format = format
        self._step = format.frame_bytes if format.sample_kind in SAMPLE_BYTES else 1
        self._leaves = leaves
        self._digests = bytearray()
        self._described = self._frames = 0
        self.has_evidence = False

    def describe(self, block: Block) -> Leaf:
        """The next block's leaf, so that the block can be let go before its attestation comes."""
        self._described += 1
        self._frames += block.frames
        return Leaf(
            index=self._described - 1,
            salt=os.urandom(SALT_BYTES),
            block_hash=hashlib.sha256(block.data).digest(),
            block_size=len(block.data),
            anchor=choose_anchor(block.data, self._step),
            attestation=Attestation(),
        )

    def add(self, leaf: Leaf) -> None:
        data = leaf.to_bytes()
        self._leaves.write(frame_leaf(data))
        self._digests += hashlib.sha256(data).digest()
        self.has_evidence = self.has_evidence or bool(leaf.attestation.evidence)

    def add_spans(self, spans: Iterable[Span]) -> None:
        """Write the finding into every leaf, now that the last has come. Their sizes stay."""
        self._digests.clear()
        steps = steps_of(spans, self._described)
        for data, found in zip(unframe_leaves(self._leaves), steps, strict=True):
            self._leaves.seek(-len(frame_leaf(data)), os.SEEK_CUR)
            self.add(replace(Leaf.from_bytes(data), steps=found))

    @property
    def format(self) -> AudioFormat:
        return replace(self._format, frames=self._frames)

    @property
    def duration_s(self) -> float:
        return self._frames / self._format.rate_hz

    @property
    def leaf_digests(self) -> bytes:
        return bytes(self._digests)

    def scores(self) -> Iterator[bytes]:
        return (Leaf.from_bytes(data).attestation.score for data in unframe_leaves(self._leaves))

    def sign(self, statement: Statement, identity: Identity) -> Envelope:
        payload = statement.to_bytes()
        Statement.from_bytes(payload)  # never sign what a checker would refuse
        return Envelope.sign(payload, content_type=CONTENT_TYPE, key=identity.key)

    def write(self, envelope: Envelope, out: BinaryIO) -> None:
        """Append the finished seal to `out`."""
        write_seal(out, envelope, range(self._described), unframe_leaves(self._leaves))
