"""The pictures that the networks see: two seconds of CIR profiles, and of the mel."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from f2seal.speaker.front_ends.profiles import CHANNELS, KEPT, MEL_BANDS
from f2seal_models.signals import noise_power

SLOTS_PER_S = 40
PICTURE_S = 2
PICTURE_SLOTS = PICTURE_S * SLOTS_PER_S
CLIP_SHARE = 0.1  # F²Key §6.1
CLIP_SLOPE = 100  # the clip is a steep ramp, so that rounding cannot make a pixel jump
LARGEST_MOVEMENT = 6.0  # times the wearer's usual one
MEL_CLIPS = (100.0, 10.0, 1.0)  # F²Key §6.2; the first stands for the unclipped channel
MEL_MEAN = 20.0  # the paper's clips presume a level, and every picture is brought to this one
FAINTEST_MEL = 1e-12


def resampler(given: int, wanted: int) -> Tensor:
    """(given, wanted): linear interpolation, which also averages when it shrinks."""
    places = (torch.arange(wanted) + 0.5) * given / wanted - 0.5
    weights = (1 - (torch.arange(given)[:, None] - places).abs() / max(given / wanted, 1)).relu()
    return weights / weights.sum(dim=0)


def interpolator() -> Tensor:
    """(CHANNELS, KEPT): Lanczos, from the channels that evidence keeps to them all."""
    distance = (torch.tensor(CHANNELS)[:, None] - torch.tensor(KEPT)) / KEPT.step
    weights = distance.sinc() * (distance / 3).sinc() * (distance.abs() < 3)
    return weights / weights.sum(dim=1, keepdim=True)


class Size(NamedTuple):
    """Of one person's echo."""

    movement: float  # in the channel that shows most
    quiet: float  # the most noise that a picture shows

    def trust(self, snr_db: Tensor) -> Tensor:
        """From 0 to 1. A noisy sweep fades until it is no noisier than the rest.

        Speech leaks into the probe's band, and more noise or less would both show its timing.
        """
        return (self.quiet / noise_power(snr_db)).clamp(max=1).sqrt()


def clipped(profiles: Tensor) -> Tensor:
    """The last line of Algorithm 1, on (pictures, channels, slots)."""
    threshold = CLIP_SHARE * profiles.amax(dim=(1, 2), keepdim=True)
    return torch.minimum(profiles, CLIP_SLOPE * (profiles - threshold)).relu()


class Pictures(nn.Module):
    """Each method takes (pictures, rows, PICTURE_SLOTS) to (pictures, colours, side, side)."""

    all_channels: Tensor
    channels: Tensor
    bands: Tensor
    slots: Tensor

    def __init__(self, side: int) -> None:
        super().__init__()
        self.register_buffer("all_channels", interpolator())
        self.register_buffer("channels", resampler(len(CHANNELS), side).T.contiguous())
        self.register_buffer("bands", resampler(MEL_BANDS, side).T.contiguous())
        self.register_buffer("slots", resampler(PICTURE_SLOTS, side))
        self.side = side

    def echo(self, profiles: Tensor, snr_db: Tensor, size: Size) -> Tensor:
        """One colour, from 0 up."""
        moved = (profiles * (size.trust(snr_db) / size.movement)).clamp(max=LARGEST_MOVEMENT)
        picture = self.channels @ clipped(self.all_channels @ moved) @ self.slots
        return picture.reshape(-1, 1, self.side, self.side)

    def speech(self, fine_mel: Tensor) -> Tensor:
        """Three colours, from -1 to 1."""
        level = fine_mel.mean(dim=(1, 2), keepdim=True) + FAINTEST_MEL
        mel = fine_mel * (MEL_MEAN / level)
        colours = [self.bands @ mel.clamp(max=top) @ self.slots * (2 / top) for top in MEL_CLIPS]
        return torch.cat(colours, dim=1).reshape(-1, len(MEL_CLIPS), self.side, self.side) - 1
