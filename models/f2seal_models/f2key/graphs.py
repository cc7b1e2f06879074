"""The two graphs of a registration: the networks, over one picture about each block."""

import numpy as np
import torch
from torch import Tensor, nn

from f2seal.speaker.findings import STEPS_PER_BLOCK
from f2seal.speaker.front_ends.profiles import KEPT, MEL_BANDS, mel_edges_hz
from f2seal.speaker.model import NETWORK_CONTEXT_BLOCKS
from f2seal.speaker.spectrogram import BANDS, MEL
from f2seal_models.f2key.person import MIN_SPEECH_SHARE, Person
from f2seal_models.f2key.pictures import (
    MEL_CLIPS,
    MEL_MEAN,
    PICTURE_SLOTS,
    SLOTS_PER_S,
    Pictures,
    resampler,
)
from f2seal_models.f2key.siamese import Siamese
from f2seal_models.f2key.unet import UNet

CUE_PER_LOG_ODDS = 4.0
_UNSEEN_BLOCKS = NETWORK_CONTEXT_BLOCKS - 1  # at each end of a run; they cast no vote that counts
_LEAD_SLOTS = (PICTURE_SLOTS - SLOTS_PER_S) // 2


def about_each_block(signal: Tensor, rows: int) -> Tensor:
    """From (1, rows, slots) to (blocks that are seen, rows, PICTURE_SLOTS)."""
    blocks = signal.reshape(rows, -1, SLOTS_PER_S).transpose(0, 1)
    before, own, after = (blocks[_UNSEEN_BLOCKS + n : n - _UNSEEN_BLOCKS] for n in (-1, 0, 1))
    return torch.cat([before[:, :, -_LEAD_SLOTS:], own, after[:, :, :_LEAD_SLOTS]], dim=2)


def _end_to_end(blocks: Tensor, rows: int, lacking: int) -> Tensor:
    """From (blocks, rows, columns) to (1, rows, all columns), with empty blocks at each end."""
    empty = [0 * blocks[:1]] * lacking
    return torch.cat([*empty, blocks, *empty]).transpose(0, 1).reshape(1, rows, -1)


def majority(scores: Tensor, say: Tensor) -> tuple[Tensor, Tensor]:
    """The median of each three in a row, and the most `say` (0 to 1) that one of them has.

    It passes a threshold if two of the three do. One with no say votes as the others do: no score
    is neutral, since the thresholds are set later.
    """
    voters = [(scores[part], say[part]) for part in (slice(-2), slice(1, -1), slice(2, None))]
    (before, first), (own, second), (after, third) = voters
    usual = (before * first + own * second + after * third) / (first + second + third + 1e-6)
    before, own, after = (usual + (score - usual) * share for score, share in voters)
    lower, higher = torch.minimum(before, after), torch.maximum(before, after)
    most_say = torch.maximum(torch.maximum(first, second), third)
    return torch.maximum(lower, torch.minimum(higher, own)), most_say


class GeneratorGraph(nn.Module):
    def __init__(self, unet: UNet, pictures: Pictures, wearer: Person) -> None:
        super().__init__()
        self.unet, self.pictures, self.size = unet, pictures, wearer.size
        self.to_bands = _to_shared_bands() @ resampler(pictures.side, MEL_BANDS).T
        own = slice(_LEAD_SLOTS, -_LEAD_SLOTS)
        self.to_slots = resampler(pictures.side, PICTURE_SLOTS)[:, own].contiguous()
        self.clips = torch.tensor(MEL_CLIPS)[:, None, None] / 2

    def forward(self, profiles: Tensor, snr_db: Tensor) -> tuple[Tensor, Tensor]:
        """The inferred pictures, and the same as a report shows them beside the real `mel`."""
        heard = about_each_block(profiles, len(KEPT)), about_each_block(snr_db, 1)
        picture = self.unet(self.pictures.echo(*heard, self.size))
        # A geometric mean: in the widest colour, faint speech is lost in the generator's error.
        nepers = ((picture + 1).relu() * self.clips + 1e-4).log().mean(dim=1)
        level_db = (self.to_bands @ nepers @ self.to_slots - np.log(MEL_MEAN * BANDS)) * 4.343
        return picture, _end_to_end((1 + level_db / MEL.range_db).relu(), BANDS, _UNSEEN_BLOCKS)


class VerifierGraph(nn.Module):
    def __init__(self, siamese: Siamese, pictures: Pictures, wearer: Person) -> None:
        super().__init__()
        self.siamese, self.pictures = siamese, pictures
        self.size, self.trusted = wearer.size, wearer.trusted

    def forward(
        self, picture: Tensor, snr_db: Tensor, fine_mel: Tensor, speech: Tensor
    ) -> tuple[Tensor, Tensor]:
        real = self.pictures.speech(about_each_block(fine_mel, MEL_BANDS))
        spoken = about_each_block(speech, 1)
        share = spoken.mean(dim=2, keepdim=True)
        # Training saw no picture with less speech than this, so its score means nothing.
        say = (4 * share / MIN_SPEECH_SHARE - 3).clamp(0, 1)
        votes, decided = majority(self.siamese(real, picture), say)
        cues = votes * torch.full((1, 1, STEPS_PER_BLOCK), CUE_PER_LOG_ODDS)

        trusted = self.size.trust(about_each_block(snr_db, 1))
        overall = (trusted * spoken).mean(dim=2, keepdim=True) / (share + 0.01) / self.trusted
        # A picture that is mostly clear must not vouch for a moment in it that has no probe.
        heard = about_each_block(snr_db, 1)[:, :, _LEAD_SLOTS:-_LEAD_SLOTS].clamp(max=1)
        by_step = heard.reshape(-1, 1, STEPS_PER_BLOCK, SLOTS_PER_S // STEPS_PER_BLOCK).mean(dim=3)
        return (
            _end_to_end(cues, 1, NETWORK_CONTEXT_BLOCKS),
            _end_to_end((overall * by_step)[1:-1] * decided, 1, NETWORK_CONTEXT_BLOCKS),
        )


def _to_shared_bands() -> Tensor:
    """(BANDS, MEL_BANDS): each of the bands that every engine shares, as a mean of fine ones."""
    low, high = (np.log1p(edge / MEL.knee_hz) for edge in (MEL.low_hz, MEL.high_hz))
    place = (np.log1p(mel_edges_hz()[1:-1] / MEL.knee_hz) - low) / (high - low) * (BANDS + 1)
    triangles = np.maximum(1 - np.abs(place - np.arange(1, BANDS + 1)[:, None]), 0)
    return torch.tensor(triangles / triangles.sum(axis=1, keepdims=True), dtype=torch.float32)
