"""Looking for every anchor at once, at every frame of a stretch of audio."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from f2seal.wire.leaf import ANCHOR_BYTES, Anchor

_WORDS = ANCHOR_BYTES // 8
_SPARE_TABLE_BITS = 7  # under one position in a hundred passes the first filter by chance
_SAMPLE_EVERY = 97
_CROWDED = 0.1  # of positions passing the first filter, beyond which it costs more than it saves


@dataclass(frozen=True)
class Sighting:
    offset: int
    """Of the anchor's first occurrence in the stretch."""
    count: int
    blocks: list[int]
    """All that have this anchor, in order."""


class Scanner:
    def __init__(self, anchors: list[Anchor], step: int) -> None:
        self._step = step
        self._lanes = sorted({anchor.offset % step for anchor in anchors if anchor.data})
        self._blocks: dict[bytes, list[int]] = {}
        for index, anchor in enumerate(anchors):
            if anchor.data:
                self._blocks.setdefault(anchor.data, []).append(index)
        words = np.frombuffer(b"".join(self._blocks), "<u8").reshape(-1, _WORDS)
        # Random, so that no file can be made to crowd the filters. Only speed depends on them.
        self._mix = np.frombuffer(os.urandom(ANCHOR_BYTES), "<u8") | np.uint64(1)
        bits = max(len(words).bit_length() + _SPARE_TABLE_BITS, 16)
        self._drop = np.uint64(64 - bits)
        self._starts = self._table(words[:, 0] * self._mix[0], bits)
        self._wholes = self._table(self._keys(words), bits)
        self._known = np.sort(self._keys(words))

    def sightings(self, data: bytes) -> Iterator[Sighting]:
        """Each anchor that lies wholly in `data`, which starts at a frame."""
        for lane in self._lanes:
            positions = (len(data) - lane - ANCHOR_BYTES) // self._step + 1
            if positions <= 0:
                continue
            windows: NDArray[np.uint64] = np.ndarray(
                (positions, _WORDS), "<u8", data, lane, (self._step, 8)
            )
            passed = self._likely(windows)
            keys = self._keys(windows[passed])
            unique, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
            known = self._known.take(self._known.searchsorted(unique), mode="clip") == unique
            found = passed[firsts[known]] * self._step + lane
            for offset, count in zip(found.tolist(), counts[known].tolist(), strict=True):
                if blocks := self._blocks.get(data[offset : offset + ANCHOR_BYTES]):
                    yield Sighting(offset, count, blocks)

    def _likely(self, windows: NDArray[np.uint64]) -> NDArray[np.intp]:
        """The positions worth a closer look. The first word decides, except in near silence."""
        sample = windows[::_SAMPLE_EVERY, 0]
        if len(self._passing(sample * self._mix[0], self._starts)) > _CROWDED * len(sample):
            return self._passing(self._keys(windows), self._wholes)
        return self._passing(windows[:, 0] * self._mix[0], self._starts)

    def _keys(self, windows: NDArray[np.uint64]) -> NDArray[np.uint64]:
        keys: NDArray[np.uint64] = np.einsum("ij,j->i", windows, self._mix)
        return keys

    def _table(self, keys: NDArray[np.uint64], bits: int) -> NDArray[np.bool_]:
        table = np.zeros(1 << bits, np.bool_)
        table[keys >> self._drop] = True
        return table

    def _passing(self, keys: NDArray[np.uint64], table: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Overwrites `keys`."""
        keys >>= self._drop
        return np.flatnonzero(table.take(keys.view(np.int64)))
