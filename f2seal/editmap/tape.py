"""Both recordings as runs of bytes, which is all that the search needs to know of them."""

import hashlib
import tempfile
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, islice

from f2seal.wire.leaf import Anchor
from f2seal.wire.stream import Seal
from f2seal_formats import Audio, Block, DamagedError


@dataclass(frozen=True)
class Timeline:
    """Where each one-second block starts, and then where the last one ends."""

    offsets: list[int]
    start_s: float
    duration_s: float

    @property
    def size(self) -> int:
        return self.offsets[-1]

    def seconds(self, offset: int) -> float:
        if offset >= self.size:
            return self.start_s + self.duration_s
        index = bisect_right(self.offsets, offset) - 1
        start, end = self.offsets[index : index + 2]
        length_s = min(self.duration_s - index, 1)
        return self.start_s + index + length_s * (offset - start) / (end - start)


@dataclass(frozen=True)
class Tape:
    """The file that is checked: its canonical samples, or its packets."""

    timeline: Timeline
    step: int
    """An edit shifts audio by a multiple of this many bytes."""
    read: Callable[[int, int], bytes]


@dataclass(frozen=True)
class SealedBlocks:
    """What the file should hold. A muted block should be digital silence."""

    timeline: Timeline
    hashes: list[bytes]
    anchors: list[Anchor]
    silent: list[int]
    second_bytes: int

    def __len__(self) -> int:
        return len(self.hashes)


def sealed_blocks(seal: Seal) -> SealedBlocks:
    silence = cache(lambda size: hashlib.sha256(bytes(size)).digest())
    lossless = seal.statement.lossless
    sizes, hashes, anchors, silent = [], [], [], []
    for index, leaf in enumerate(islice(seal.leaves(), seal.held.start, seal.held.stop)):
        size = leaf.block_size if leaf else seal.block_size(seal.held.start + index)
        sizes.append(size)
        hashes.append(leaf.block_hash if leaf else silence(size))
        anchors.append(leaf.anchor if leaf else Anchor())
        if lossless and size == sizes[0] and not anchors[-1].data and hashes[-1] == silence(size):
            silent.append(index)
    offsets = [0, *accumulate(sizes)]
    timeline = Timeline(offsets, seal.held.start, seal.statement.seconds_in(seal.held))
    return SealedBlocks(timeline, hashes, anchors, silent, max(*sizes, 1))


@contextmanager
def open_tape(audio: Audio) -> Iterator[Tape]:
    if audio.lossless:
        yield _sample_tape(audio)
        return
    # Packets cannot be read by position from their container.
    with tempfile.TemporaryFile() as packets:
        offsets, frames = [0], 0
        for block in _readable_blocks(audio):
            offsets.append(offsets[-1] + packets.write(block.data))
            frames += block.frames

        def read(offset: int, size: int) -> bytes:
            packets.seek(offset)
            return packets.read(min(size, offsets[-1] - offset))

        yield Tape(Timeline(offsets, 0, frames / audio.format.rate_hz), 1, read)


def _sample_tape(audio: Audio) -> Tape:
    rate_hz, step = audio.format.rate_hz, audio.format.frame_bytes
    frames = audio.format.frames or sum(block.frames for block in _readable_blocks(audio))

    def read(offset: int, size: int) -> bytes:
        try:
            return audio.read_frames(offset // step, -(-size // step))
        except DamagedError:
            return b""  # what cannot be read matches nothing

    offsets = [*range(0, frames * step, rate_hz * step), frames * step]
    return Tape(Timeline(offsets, 0, frames / rate_hz), step, read)


def _readable_blocks(audio: Audio) -> Iterator[Block]:
    with suppress(DamagedError):
        yield from audio.blocks()
