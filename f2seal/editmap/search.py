"""Finding the sealed blocks in an edited file.

Anchors only suggest where to look: a block counts as found when its SHA-256 matches there. Once
one is found its neighbours are tried beside it, so only the audio around an edit is scanned.
"""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from f2seal.editmap.tape import SealedBlocks, Tape
from f2seal.progress import Progress
from f2seal.wire.leaf import ANCHOR_BYTES

if TYPE_CHECKING:
    from f2seal.editmap.scan import Scanner

# A steady tone shows its anchors in thousands of places a second. The cap keeps the work linear.
_TRIES_PER_SECOND = 4
_RARE = 8  # sightings
_LOOK_AHEAD = 3  # strides
_LEAST_STRIDE_BYTES = 4096

_Found = tuple[int, int]  # a block's index and shift


@dataclass(frozen=True)
class Run:
    """Consecutive sealed blocks that lie `shift` bytes later in the file than in the seal."""

    blocks: range
    shift: int


def find_runs(tape: Tape, sealed: SealedBlocks, progress: Progress) -> list[Run]:
    """In silence and repeated audio, runs may overlap, and some may be coincidences."""
    return _Search(tape, sealed, progress).runs()


class _Search:
    def __init__(self, tape: Tape, sealed: SealedBlocks, progress: Progress) -> None:
        self._tape, self._sealed, self._progress = tape, sealed, progress
        self._offsets = sealed.timeline.offsets
        self._size = tape.timeline.size

    def runs(self) -> list[Run]:
        runs, at, shift = [], 0, 0
        while found := self._next_block(at, shift):
            first, shift = found
            end = first + 1
            while end < len(self._sealed) and self._matches(end, shift):
                self._report(self._offsets[end] + shift)
                end += 1
            runs.append(Run(range(first, end), shift))
            at = self._offsets[end] + shift
        last, end_shift = len(self._sealed) - 1, self._size - self._sealed.timeline.size
        if (at, shift) != (self._size, end_shift) and self._matches(last, end_shift):
            runs.append(Run(range(last, last + 1), end_shift))
        return self._extended_backwards(runs)

    def _extended_backwards(self, runs: list[Run]) -> list[Run]:
        """Silence and tones are best placed from the distinctive audio that follows them."""
        extended, reached = [], self._size
        for run in reversed(runs):
            first = run.blocks.start
            # A run that a later one already spans is left alone, or the work would be quadratic.
            if self._offsets[first] + run.shift < reached:
                while first and self._matches(first - 1, run.shift):
                    first -= 1
                reached = self._offsets[first] + run.shift
            extended.append(Run(range(first, run.blocks.stop), run.shift))
        return extended[::-1]

    def _next_block(self, at: int, shift: int) -> _Found | None:
        """A block that lies at or after byte `at` of the file."""
        step = self._tape.step
        stride = max(self._sealed.second_bytes, _LEAST_STRIDE_BYTES // step * step)
        tried = bisect_left(self._offsets, at - shift)
        for start in range(at, self._size, stride):
            self._report(start)
            # Most edits leave what follows them in place.
            ahead = min(bisect_right(self._offsets, start + stride - shift), len(self._sealed))
            for index in range(tried, ahead):
                if self._offsets[index] < self._offsets[index + 1] and self._matches(index, shift):
                    return index, shift
            tried = max(tried, ahead)
            data = self._tape.read(start, stride + ANCHOR_BYTES)
            for found in self._suggestions(data, start, at, shift):
                if self._matches(*found):
                    return self._smaller_jump(found, start, stride, shift) or found
            if (silence := self._silence(data, start, shift)) and self._matches(*silence):
                return silence
        return None

    def _smaller_jump(self, found: _Found, start: int, stride: int, shift: int) -> _Found | None:
        """In a loop, the first block that fits is seldom from the turn that was really cut."""
        if abs(found[1] - shift) < stride:
            return None
        offset = self._offsets[found[0]] + found[1]
        data = self._tape.read(start, _LOOK_AHEAD * stride + ANCHOR_BYTES)
        for index, other in self._suggestions(data, start, offset, shift):
            if abs(other - shift) < abs(found[1] - shift):
                first = bisect_left(self._offsets, offset - other)
                if all(self._matches(block, other) for block in range(first, index + 1)):
                    return first, other
        return None

    def _suggestions(self, data: bytes, start: int, at: int, shift: int) -> list[_Found]:
        """From the anchors in `data`: rare ones first, then the smallest jumps."""
        ranked = []
        for sighting in self._scanner.sightings(data):
            for index in self._nearest(sighting.blocks, start + sighting.offset - shift):
                offset = start + sighting.offset - self._sealed.anchors[index].offset
                if offset >= at and offset % self._tape.step == 0:
                    other = offset - self._offsets[index]
                    ranked.append((sighting.count > _RARE, abs(other - shift), index, other))
        return [(index, other) for *_, index, other in sorted(ranked)[:_TRIES_PER_SECOND]]

    def _silence(self, data: bytes, start: int, shift: int) -> _Found | None:
        """Silent blocks have no anchor. Any second of silence reaches the end of some stride."""
        if not self._sealed.silent or not data.endswith(bytes(ANCHOR_BYTES)):
            return None
        sound = 0 if data == bytes(len(data)) else len(data.rstrip(b"\0"))
        offset = start + sound + -sound % self._tape.step
        index = next(self._nearest(self._sealed.silent, offset - shift))
        return index, offset - self._offsets[index]

    def _nearest(self, blocks: list[int], sealed_offset: int) -> Iterator[int]:
        """Of `blocks`, the next from this place in the sealed recording, and the one before."""
        after = bisect_left(blocks, bisect_right(self._offsets, sealed_offset) - 1)
        return (blocks[i] for i in (after, after - 1) if 0 <= i < len(blocks))

    def _matches(self, index: int, shift: int) -> bool:
        start, end = self._offsets[index] + shift, self._offsets[index + 1] + shift
        if start < 0 or end > self._size:
            return False
        data = self._tape.read(start, end - start)
        return hashlib.sha256(data).digest() == self._sealed.hashes[index]

    def _report(self, offset: int) -> None:
        self._progress("Locating edits", offset, self._size)

    @cached_property
    def _scanner(self) -> "Scanner":
        from f2seal.editmap.scan import Scanner

        return Scanner(self._sealed.anchors, self._tape.step)
