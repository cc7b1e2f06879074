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
_LEAST_STRIDE_BYTES = 4096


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

    def _next_block(self, at: int, shift: int) -> tuple[int, int] | None:
        """The index and shift of a block found at or after byte `at` of the file."""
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
            for index, offset in self._suggestions(start, stride, at, shift):
                if self._matches(index, offset - self._offsets[index]):
                    return index, offset - self._offsets[index]
        return None

    def _suggestions(self, start: int, stride: int, at: int, shift: int) -> list[tuple[int, int]]:
        """Blocks and where each would start: rare anchors first, then the smallest jumps."""
        data, step = self._tape.read(start, stride + ANCHOR_BYTES), self._tape.step
        ranked = []
        for sighting in self._scanner.sightings(data):
            for index in self._nearest(sighting.blocks, start + sighting.offset - shift):
                offset = start + sighting.offset - self._sealed.anchors[index].offset
                if offset >= at and offset % step == 0:
                    jump = abs(offset - self._offsets[index] - shift)
                    ranked.append((sighting.count, jump, index, offset))
        suggestions = [(index, offset) for *_, index, offset in sorted(ranked)[:_TRIES_PER_SECOND]]
        if self._sealed.silent and data.endswith(bytes(ANCHOR_BYTES)):
            sound = 0 if data == bytes(len(data)) else len(data.rstrip(b"\0"))
            offset = start + sound + -sound % step
            suggestions.append((next(self._nearest(self._sealed.silent, offset - shift)), offset))
        return suggestions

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
