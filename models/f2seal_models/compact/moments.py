"""Second moments of the echo and the speech, in which a face leaves its signature.

Two faces that make the same movements turn them into different mixtures of the taps, because
each reflector's phase is set by where it sits. For the same reason they colour the still echo
differently.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from f2seal.echo.cir import COLOUR_BANDS
from f2seal_models.compact.layout import GAIN, PARTS, STEP_SLOTS
from f2seal_models.compact.material import Material
from f2seal_models.signals import blur, noise_power, smooth

GUIDES = 2  # movements predicted from the speech
CHANNELS = GUIDES + PARTS
FAST_SLOTS, SLOW_SLOTS = 1.0, 10.0
CLEAN_NOISE = 2e-3  # a sweep with this much noise counts half
MOST_GAIN = 0.7  # nepers; beyond this it is the microphone's gain, and not the face
WINDOW_SLOTS = 200  # with the reach of the guides, this is all the context that a score may have


class Moments(NamedTuple):
    """Of each of several windows: (batch, windows, ...)."""

    covariance: Tensor  # (..., CHANNELS, CHANNELS)
    weight: Tensor  # how many clean sweeps with speech it rests on
    noise: Tensor
    colour: Tensor  # (..., COLOUR_BANDS): the log of the still echo's power


class Movement(NamedTuple):
    """The echo at the pace of syllables: (batch, PARTS or 1, slots)."""

    parts: Tensor
    weight: Tensor
    noise: Tensor


def movement(parts: Tensor, snr_db: Tensor, speech: Tensor) -> Movement:
    # The front end divides by the gain, which bends the echo. Undone, reflectors simply add.
    gain = parts[:, GAIN : GAIN + 1].clamp(-MOST_GAIN, MOST_GAIN).exp()
    added = torch.cat([parts[:, :GAIN] * gain, gain - 1, parts[:, GAIN + 1 :] * gain], dim=1)
    return at_syllable_pace(added, noise_power(snr_db), speech)


def at_syllable_pace(rows: Tensor, noise: Tensor, speech: Tensor) -> Movement:
    weight = 1 / (1 + noise / CLEAN_NOISE)
    weighted = torch.cat([weight, noise * weight * weight, rows * weight], dim=1)
    fast, slow = blur(weighted, FAST_SLOTS), blur(weighted, SLOW_SLOTS)
    moving = fast[:, 2:] / (fast[:, :1] + 1e-3) - slow[:, 2:] / (slow[:, :1] + 1e-3)
    # The mouth moves a little before and after it is heard.
    talking = torch.clamp(4 * blur(speech, 3), max=1)
    return Movement(moving, fast[:, :1] * fast[:, :1] * talking, fast[:, 1:2] * talking)


def without_trend(signal: Tensor) -> Tensor:
    return signal - blur(signal, SLOW_SLOTS)


def whole_moments(guides: Tensor, echo: Movement, heard: Material) -> Moments:
    """For one recording, as one window."""
    return _moments(_summands(guides, echo, heard).sum(dim=2, keepdim=True))


def sliding_moments(guides: Tensor, echo: Movement, heard: Material) -> Moments:
    """For one recording, a window around every step."""
    return _moments(_around_each_step(_summands(guides, echo, heard)))


def sliding_sums(rows: Tensor) -> Tensor:
    """Over a window of about WINDOW_SLOTS around every step."""
    return _around_each_step(_by_step(rows))


def _by_step(rows: Tensor) -> Tensor:
    return nn.functional.avg_pool1d(rows, STEP_SLOTS) * STEP_SLOTS


def _around_each_step(steps: Tensor) -> Tensor:
    return smooth(steps, torch.ones((WINDOW_SLOTS // STEP_SLOTS - 2) | 1))


def _summands(guides: Tensor, echo: Movement, heard: Material) -> Tensor:
    """(1, rows, steps)."""
    both = torch.cat([guides, echo.parts], dim=1)
    products = ((both * echo.weight).reshape(CHANNELS, 1, -1) * both).reshape(1, CHANNELS**2, -1)
    swept = echo.weight * heard.snr_db.clamp(0, 1)  # a slot with no sweep has no colour
    bands = [
        rows.reshape(1, -1, COLOUR_BANDS).transpose(1, 2) for rows in (heard.colour * swept, swept)
    ]
    return torch.cat([_by_step(torch.cat([products, echo.weight, echo.noise], dim=1)), *bands], 1)


def _moments(sums: Tensor) -> Moments:
    windows, cells = sums.transpose(1, 2), CHANNELS**2
    weight = windows[:, :, cells : cells + 1] + 1
    covariance = (windows[:, :, :cells] / weight).reshape(1, -1, CHANNELS, CHANNELS)
    noise = (windows[:, :, cells + 1 : cells + 2] + 1e-3) / weight
    colour = windows[:, :, cells + 2 : -COLOUR_BANDS] / (windows[:, :, -COLOUR_BANDS:] + 1e-3)
    return Moments(covariance, weight.reshape(1, -1), noise.reshape(1, -1), colour)
