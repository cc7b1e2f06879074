"""Second moments of the echo and the speech, in which a face leaves its signature.

Two faces that make the same movements turn them into different mixtures of the taps, because
each reflector's phase is set by where it sits.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from f2seal_models.compact.signals import GAIN, PARTS, bell, noise_power, smooth

GUIDES = 4  # movements predicted from the speech
MAIN_PARTS = [3, 4, 5]  # these hold most of a face, so their velocities count too
OTHER_PARTS = [0, 1, 6, 7]
ECHO_CHANNELS = PARTS + len(MAIN_PARTS)  # the gain is the last
CHANNELS = GUIDES + ECHO_CHANNELS
FAST_SLOTS = 1.0
SLOW_SLOTS = 10.0
CLEAN_NOISE = 2e-3  # a sweep with this much noise counts half
WINDOW_SLOTS = 200


class Moments(NamedTuple):
    """Of each of several windows: (batch, windows, ...)."""

    covariance: Tensor  # (..., CHANNELS, CHANNELS)
    weight: Tensor  # how many clean sweeps with speech it rests on
    noise: Tensor


class Movement(NamedTuple):
    """The echo at the pace of syllables: (batch, ECHO_CHANNELS or 1, slots)."""

    parts: Tensor
    weight: Tensor
    noise: Tensor


def movement(parts: Tensor, snr_db: Tensor, speech: Tensor) -> Movement:
    noise = noise_power(snr_db)
    weight = 1 / (1 + noise / CLEAN_NOISE)
    weighted = torch.cat([parts * weight, weight, noise * weight * weight], dim=1)
    fast, slow = smooth(weighted, bell(FAST_SLOTS)), smooth(weighted, bell(SLOW_SLOTS))
    fast_weight, slow_weight = fast[:, PARTS : PARTS + 1], slow[:, PARTS : PARTS + 1]
    moving = fast[:, :PARTS] / (fast_weight + 1e-3) - slow[:, :PARTS] / (slow_weight + 1e-3)
    talking = near_speech(speech)
    main = moving[:, MAIN_PARTS]
    velocity = smooth(main, torch.tensor([-0.2, -0.6, 0, 0.6, 0.2]))
    channels = torch.cat(
        [main, moving[:, OTHER_PARTS], velocity, moving[:, GAIN : GAIN + 1]], dim=1
    )
    return Movement(
        channels, fast_weight * fast_weight * talking, fast[:, PARTS + 1 : PARTS + 2] * talking
    )


def near_speech(speech: Tensor) -> Tensor:
    """The mouth moves a little before and after it is heard."""
    return torch.clamp(4 * smooth(speech, bell(3)), max=1)


def without_trend(signal: Tensor) -> Tensor:
    return signal - smooth(signal, bell(SLOW_SLOTS))


def whole_moments(guides: Tensor, echo: Movement) -> Moments:
    """With each item of the batch as one window."""
    both = torch.cat([guides, echo.parts], dim=1)
    weight = echo.weight.sum(dim=(1, 2)) + 1
    covariance = (both * echo.weight) @ both.mT / weight[:, None, None]
    return Moments(covariance, weight, (echo.noise.sum(dim=(1, 2)) + 1e-3) / weight)


def sliding_sums(rows: Tensor, step_slots: int) -> Tensor:
    """Over a window of about WINDOW_SLOTS around every step."""
    steps = nn.functional.avg_pool1d(rows, step_slots) * step_slots
    return smooth(steps, torch.ones((WINDOW_SLOTS // step_slots - 2) | 1))


def sliding_moments(guides: Tensor, echo: Movement, step_slots: int) -> Moments:
    """For one recording, a window around every step."""
    both = torch.cat([guides, echo.parts], dim=1)
    products = (both * echo.weight).reshape(CHANNELS, 1, -1) * both
    sums = torch.cat([products.reshape(1, CHANNELS**2, -1), echo.weight, echo.noise], dim=1)
    windows = sliding_sums(sums, step_slots).transpose(1, 2)
    cells = CHANNELS**2
    weight = windows[:, :, cells : cells + 1] + 1
    covariance = (windows[:, :, :cells] / weight).reshape(1, -1, CHANNELS, CHANNELS)
    noise = (windows[:, :, cells + 1 : cells + 2] + 1e-3) / weight
    return Moments(covariance, weight.reshape(1, -1), noise.reshape(1, -1))
