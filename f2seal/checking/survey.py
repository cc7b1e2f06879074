"""One pass over a seal's leaves, before the audio is read: are they valid, and which are there?"""

from collections.abc import Iterable

from f2seal.wire.stream import BadLeaf, Seal
from f2seal_formats import frozen


@frozen
class Survey:
    muted: tuple[range, ...]
    """Withheld blocks that the audio holds as digital silence."""
    whole: bool
    has_evidence: bool


def survey_leaves(seal: Seal) -> Survey:
    muted, has_evidence = [], False
    for index, leaf in enumerate(seal.leaves()):
        if leaf:
            has_evidence = has_evidence or bool(leaf.attestation.evidence)
        elif index in seal.held:
            muted.append(index)
    whole = not muted and len(seal.held) == seal.statement.blocks
    if len(muted) == len(seal.held):
        raise BadLeaf("all of its leaves are missing")
    if not whole and not seal.statement.lossless:
        raise BadLeaf("some of its leaves are missing, and only lossless audio has excerpts")
    return Survey(runs_of(muted), whole, has_evidence)


def present_blocks(seal: Seal) -> tuple[range, ...]:
    """Those whose leaves are not withheld."""
    return runs_of(index for index, leaf in enumerate(seal.stored.stored_leaves()) if leaf)


def runs_of(ascending: Iterable[int]) -> tuple[range, ...]:
    runs: list[range] = []
    for index in ascending:
        start = runs.pop().start if runs and runs[-1].stop == index else index
        runs.append(range(start, index + 1))
    return tuple(runs)
