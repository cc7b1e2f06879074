"""The wearer's face: their enrolled wearings, and the comparator that holds a recording to them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from f2seal_models.compact.comparator import Comparator
from f2seal_models.compact.guide import fit_guide, guides
from f2seal_models.compact.material import Material
from f2seal_models.compact.moments import Moments, movement, sliding_moments, whole_moments
from f2seal_models.compact.signature import Signature


class Face(nn.Module):
    def __init__(self, wearings: Sequence[Material]) -> None:
        super().__init__()
        echoes = [movement(w.parts, w.snr_db, w.speech) for w in wearings]
        self.guide = fit_guide([wearing.mel for wearing in wearings], echoes)
        each = [
            whole_moments(guides(wearing.mel, self.guide), echo, wearing.still)
            for wearing, echo in zip(wearings, echoes, strict=True)
        ]
        enrolled = Moments(*(torch.cat(values, dim=1) for values in zip(*each, strict=True)))
        self.signature, self.comparator = Signature.of(enrolled), Comparator.pretrained()
        marks = self.signature.marks(enrolled)
        self.expected = self.comparator.expectations(marks, self.signature.traits)

    def forward(self, heard: Material) -> Tensor:
        """For one recording, the log-likelihood ratio of this face to another: (1, 1, steps)."""
        echo = movement(heard.parts, heard.snr_db, heard.speech)
        windows = sliding_moments(guides(heard.mel, self.guide), echo, heard.still)
        ratio: Tensor = self.comparator(self.signature.marks(windows), self.expected)
        return ratio.transpose(1, 2)
