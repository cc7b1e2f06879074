"""The comparison that everything else rests on: is this audio, block for block, what was sealed?"""

from collections import deque
from collections.abc import Iterator
from itertools import zip_longest

from f2seal.ahead import HeadStart
from f2seal.hashing import hashed
from f2seal.progress import Progress, reported_blocks, unreported
from f2seal.wire.leaf import Leaf
from f2seal.wire.stream import Seal
from f2seal_formats import Audio, AudioFormat, Block, DamagedError, replace


def same_format(one: AudioFormat, other: AudioFormat) -> bool:
    """Length aside: it is counted from the blocks, never taken from a header."""
    return replace(one, frames=None) == replace(other, frames=None)


def digests_match(ahead: HeadStart | None, seal: Seal, progress: Progress) -> bool:
    """Whether a head start shows the audio whole and intact. If not, only a `Comparison` tells."""
    format = seal.statement.format
    # Lengths too: a WAV's is that of the data that it really holds.
    if ahead is None or ahead.audio.format != format:
        return False
    for digest, leaf in zip_longest(ahead.digests(), seal.leaves()):
        if leaf is None or digest != leaf.block_hash:
            return False
        progress("Checking", leaf.index * format.rate_hz, format.frames)
    return True


class Comparison:
    """Reads the audio once, so that the speaker is examined on the very bytes that were hashed."""

    def __init__(self, audio: Audio, seal: Seal, progress: Progress = unreported) -> None:
        self.damage: DamagedError | None = None
        self._matched = False
        self.pairs = self._compare(audio, seal, progress)
        """Each held block with its leaf (None if withheld), up to the first that differs."""

    def matches(self) -> bool:
        deque(self.pairs, maxlen=0)
        return self._matched

    def _compare(
        self, audio: Audio, seal: Seal, progress: Progress
    ) -> Iterator[tuple[Block, Leaf | None]]:
        if not same_format(audio.format, seal.statement.format):
            return
        blocks = hashed(reported_blocks(audio, "Checking", progress), audio.format)
        try:
            for index, leaf in enumerate(seal.leaves()):
                if index not in seal.held:
                    continue
                block, digest = next(blocks, (None, b""))
                frames = seal.statement.frames_in(range(index, index + 1))
                if block is None or block.frames != frames or not _fits(block, digest, leaf):
                    return
                yield block, leaf
            self._matched = next(blocks, None) is None
        except DamagedError as error:
            self.damage = error


def _fits(block: Block, digest: bytes, leaf: Leaf | None) -> bool:
    if leaf is None:
        return block.data == bytes(len(block.data))
    return digest == leaf.block_hash
