"""From the blocks that were found to the changes that lie between them."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from f2seal.editmap.findings import Change, ChangeKind, Stretch
from f2seal.editmap.order import Match, in_order, out_of_order
from f2seal.editmap.search import find_runs
from f2seal.editmap.tape import open_tape, sealed_blocks
from f2seal.progress import Progress
from f2seal.wire.stream import Seal
from f2seal_formats import Audio

_Gap = tuple[ChangeKind, int, int, int, int]


def map_edits(
    audio: Audio, seal: Seal, progress: Progress
) -> tuple[tuple[Change, ...], tuple[Stretch, ...]]:
    """The changes and the proven stretches. Between them they cover the whole file."""
    sealed = sealed_blocks(seal)
    with open_tape(audio) as tape:
        runs = find_runs(tape, sealed, progress)
    offsets, size, second = sealed.timeline.offsets, tape.timeline.size, sealed.second_bytes
    matches, distinctive = [], []
    for run in runs:
        start, end = offsets[run.blocks.start], offsets[run.blocks.stop]
        if start < end:
            matches.append(Match(start + run.shift, end + run.shift, run.shift))
            # Any silence matches any other, which does not show that it was moved.
            if any(sealed.anchors[index].data for index in run.blocks):
                distinctive.append(matches[-1])
    ordered = in_order(matches, Match(size, size, size - sealed.timeline.size), second)
    moved = out_of_order(distinctive, ordered, second)

    def times(start: int, end: int, sealed_start: int, sealed_end: int) -> list[float]:
        here, there = tape.timeline.seconds, sealed.timeline.seconds
        return [here(start), here(end), there(sealed_start), there(sealed_end)]

    changes = []
    for before, after in pairwise(ordered):
        first, stop = (bisect_left(moved, Match(at, at, 0)) for at in (before.end, after.start))
        for kind, *where in _gaps(before, after, moved[first:stop], second):
            start_s, end_s, sealed_start_s, sealed_end_s = times(*where)
            changes.append(Change(start_s, end_s, sealed_start_s, sealed_end_s, kind))
    proven = (
        Stretch(*times(match.start, match.end, match.sealed_start, match.sealed_end))
        for match in _joined(sorted(ordered + moved))
    )
    return tuple(changes), tuple(proven)


def _gaps(before: Match, after: Match, moved: list[Match], second: int) -> Iterator[_Gap]:
    """What happened between two matches that are in order."""
    at, lost_start, lost_end = before.end, before.sealed_end, after.sealed_start
    if not moved:
        if at < after.start or lost_start < lost_end:
            kind = _kind(after.start - at, lost_end - lost_start, second)
            yield kind, at, after.start, lost_start, lost_end
        return
    # A cut leaves part of a block on either side of it, so slivers count with the move.
    if lost_end - lost_start > second:
        yield ChangeKind.REMOVED, at, at, lost_start, lost_end
    limits = [match.start for match in moved[1:]] + [after.start]
    for match, limit in zip(moved, limits, strict=True):
        if match.start - at >= 2 * second:
            yield ChangeKind.INSERTED, at, match.start, lost_start, lost_start
            at = match.start
        end = limit if limit - match.end < 2 * second else match.end
        yield ChangeKind.MOVED, at, end, match.sealed_start, match.sealed_end
        at = end
    if at < after.start:
        yield ChangeKind.INSERTED, at, after.start, lost_end, lost_end


def _kind(found: int, lost: int, second: int) -> ChangeKind:
    """A removal spoils the blocks at both its ends, and an insertion the one that it splits."""
    if found < lost and found < 2 * second:
        return ChangeKind.REMOVED
    if found > lost and lost <= second:
        return ChangeKind.INSERTED
    return ChangeKind.CHANGED


def _joined(matches: list[Match]) -> list[Match]:
    joined: list[Match] = []
    for match in matches:
        if joined and (joined[-1].end, joined[-1].shift) == (match.start, match.shift):
            joined[-1] = Match(joined[-1].start, match.end, match.shift)
        elif match.start < match.end:
            joined.append(match)
    return joined
