"""The wearer's face: their enrolled wearings, and the comparator that holds a recording to them."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from f2seal_models.compact.comparator import Comparator
from f2seal_models.compact.guide import fit_guide, guides
from f2seal_models.compact.material import Material
from f2seal_models.compact.moments import Moments, movement, sliding_moments, whole_moments
from f2seal_models.compact.signature import Signature

MOST_WEARINGS = 8  # in a group, as in pretraining: a blend of many more would fit any face
MOST_GROUPS = 8


class Face(nn.Module):
    """Many wearings are dealt into groups, and the answers of the groups are averaged."""

    def __init__(self, wearings: Sequence[Material]) -> None:
        super().__init__()
        echoes = [movement(w.parts, w.snr_db, w.speech) for w in wearings]
        self.guide = fit_guide([wearing.mel for wearing in wearings], echoes)
        each = [
            whole_moments(guides(wearing.mel, self.guide), echo, wearing)
            for wearing, echo in zip(wearings, echoes, strict=True)
        ]
        dealt = _dealt(len(wearings))
        enrolled = Moments(*(torch.cat(values)[dealt, 0] for values in zip(*each, strict=True)))
        self.groups = len(dealt)
        self.signature, self.comparator = Signature.of(enrolled), Comparator.pretrained()
        marks = self.signature.marks(enrolled)
        self.expected = self.comparator.expectations(marks, self.signature.traits)

    def forward(self, heard: Material) -> Tensor:
        """For one recording, the log-likelihood ratio of this face to another: (1, 1, steps)."""
        echo = movement(heard.parts, heard.snr_db, heard.speech)
        windows = sliding_moments(guides(heard.mel, self.guide), echo, heard)
        for_each = Moments(*(torch.cat([rows] * self.groups) for rows in windows))
        ratios: Tensor = self.comparator(self.signature.marks(for_each), self.expected)
        return ratios.mean(dim=0, keepdim=True).transpose(1, 2)


def _dealt(wearings: int) -> Tensor:
    """Which wearings each group holds: (groups, size). Of too many, the latest."""
    groups = min(math.ceil(wearings / MOST_WEARINGS), MOST_GROUPS)
    size = min(math.ceil(wearings / groups), MOST_WEARINGS)
    return (torch.arange(-groups * size, 0) % wearings).reshape(size, groups).T
