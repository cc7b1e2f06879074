"""Word segmentation (VocalLock §5.1): episodes of speech, and the pauses between them."""

import torch
from torch import Tensor, nn

from f2seal_models.vocallock.signals import SLOTS_PER_S

LONGEST_GAP_S = 0.16  # a stop's closure lies within a word; a pause is about twice as long


def words(speech: Tensor) -> Tensor:
    """From 0 to 1, (batch, 1, slots): the front end's `speech`, with short gaps closed."""
    return 1 - _widened(1 - _widened(speech))


def _widened(mask: Tensor) -> Tensor:
    reach = round(LONGEST_GAP_S * SLOTS_PER_S / 2)
    shifts = torch.eye(2 * reach + 1)[:, None]
    return nn.functional.conv1d(mask, shifts, padding=reach).amax(dim=1, keepdim=True)
