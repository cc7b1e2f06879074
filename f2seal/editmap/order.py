"""Telling the audio that kept its order from the audio that was moved."""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from dataclasses import dataclass

# A match is tried after this many of the latest chains, of those that explain the most, and of
# those that skip the least. Trying it after every chain would be quadratic.
_RIVALS = 16


@dataclass(frozen=True, order=True)
class Match:
    """Bytes `start` to `end` of the file are the sealed bytes that lie `shift` earlier."""

    start: int
    end: int
    shift: int

    @property
    def sealed_start(self) -> int:
        return self.start - self.shift

    @property
    def sealed_end(self) -> int:
        return self.end - self.shift


@dataclass(frozen=True)
class _Chain:
    score: int
    last: Match
    before: "_Chain | None"


def in_order(matches: list[Match], end: Match, second_bytes: int) -> list[Match]:
    """The matches that explain the most audio with the fewest cuts, trimmed not to overlap.

    The list starts with an empty match at the start of both recordings and ends with `end`.
    """
    # Just under a block: any whole block is worth a cut, and a shorter coincidence is not.
    cut_cost = second_bytes - 1
    origin = _Chain(0, Match(0, 0, 0), None)
    latest, longest, closest = deque([origin], maxlen=_RIVALS), [origin], [origin]

    def joined(chain: _Chain, match: Match) -> _Chain:
        start = max(match.start, chain.last.end, chain.last.sealed_end + match.shift)
        cut = (start, match.shift) != (chain.last.end, chain.last.shift)
        gain = match.end - start - cut_cost * cut
        return _Chain(chain.score + gain, Match(start, match.end, match.shift), chain)

    def best_before(match: Match) -> _Chain:
        options = (joined(chain, match) for chain in (*longest, *closest, *latest, origin))
        usable = (c for c in options if c.last.start < match.end or match is end)
        return max(usable, key=lambda chain: chain.score)

    for match in sorted(matches, key=lambda match: match.end):
        latest.append(best_before(match))
        insort(longest, latest[-1], key=lambda chain: -chain.score)
        insort(closest, latest[-1], key=lambda chain: chain.last.sealed_end - chain.score)
        del longest[_RIVALS:], closest[_RIVALS:]
    chain: _Chain | None = best_before(end)
    ordered = []
    while chain:
        ordered.append(chain.last)
        chain = chain.before
    return ordered[::-1]


def out_of_order(matches: list[Match], ordered: list[Match], second_bytes: int) -> list[Match]:
    """The matches that fill a hole in the file with audio that is missing from its own place."""
    in_file = [(match.start, match.end) for match in ordered]
    in_seal = [(match.sealed_start, match.sealed_end) for match in ordered]
    moved = []
    for match in sorted(matches, key=lambda match: match.start - match.end):
        start, end = _widest_hole(in_file, match.start, match.end)
        start, end = _widest_hole(in_seal, start - match.shift, end - match.shift)
        if end - start >= min(second_bytes, match.end - match.start):
            moved.append(Match(start + match.shift, end + match.shift, match.shift))
            insort(in_file, (moved[-1].start, moved[-1].end))
            insort(in_seal, (start, end))
    return sorted(moved)


def _widest_hole(taken: list[tuple[int, int]], start: int, end: int) -> tuple[int, int]:
    first = max(bisect_right(taken, (start, start)) - 1, 0)
    holes, at = [], start
    for taken_start, taken_end in taken[first : bisect_left(taken, (end, end))]:
        holes.append((at, max(taken_start, at)))
        at = max(at, taken_end)
    return max([*holes, (at, max(end, at))], key=lambda hole: hole[1] - hole[0])
