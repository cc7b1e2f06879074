"""Choosing a block's anchor. Sealing pays for this on every block, so it reads very little."""

from f2seal.wire.leaf import ANCHOR_BYTES, Anchor

_TRIES = 8
_VARIED_ENOUGH = 24  # distinct byte values


def choose_anchor(block: bytes, frame_bytes: int) -> Anchor:
    """The most varied of a few windows: the one least likely to occur anywhere else."""
    last = len(block) - ANCHOR_BYTES
    if last < 0:
        return Anchor()

    def window(near: int) -> Anchor:
        # At a frame's start, or a whole number of anchors into a frame of many channels, so
        # that a search need not try every byte.
        offset = min(near, last)
        offset -= offset % frame_bytes % ANCHOR_BYTES
        return Anchor(offset, block[offset : offset + ANCHOR_BYTES])

    best, variety = Anchor(), 0
    for step in range(_TRIES):
        anchor = window(step * (len(block) // _TRIES + ANCHOR_BYTES))
        if (distinct := len(set(anchor.data))) > variety:
            best, variety = anchor, distinct
        if variety >= _VARIED_ENOUGH:
            break
    if variety == 1 and block != bytes(len(block)):
        best = window(len(block) - len(block.lstrip(best.data[:1])))
    return best if any(best.data) else Anchor()
