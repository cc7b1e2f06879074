"""Frequency-difference series: the moving echoes, by their beat frequency against the mouth's.

VocalLock §5.2 ranks each sweep's peaks, and counts from the nearest one that moves. Rounding
can change a rank, so here every frequency keeps its row, and the origin is a weighted mean.
"""

import math

import numpy as np
import torch
from torch import Tensor

from f2seal.speaker.front_ends.beats import TAPS
from f2seal_models.signals import blur
from f2seal_models.vocallock.signals import delayed

ROWS = 12
CHANNELS = 7
ROW_TAPS = 0.6  # from one row to the next: 33 Hz of beat, 1.4 cm of distance
FIRST_ROW_TAPS = -2.0  # from the origin; the nose is nearer than the lips
STEADYING_SLOTS = 0.7
ORIGIN_SLOTS = 25.0
FAINT_POWER = 5e-5  # of the direct path's
CLEAR_DB = 25.0  # a sweep with this much of the direct path above the noise counts for half

_GRID = np.arange(TAPS[0], TAPS[-1] + 0.25, 0.5)
_BETWEEN = np.sinc(_GRID[:, None] - np.array(TAPS))
# Row 2n of the echo is a tap's real part. That of tap 0 is the gain, which follows any speech.
_REAL = np.kron(_BETWEEN * (np.array(TAPS) != 0), [1, 0])
_IMAGINARY = np.kron(_BETWEEN, [0, 1])


def trust(snr_db: Tensor) -> Tensor:
    """From 0 to 1 for each sweep. Speech that leaks into the band would look like movement."""
    return torch.sigmoid((snr_db - CLEAR_DB) * (math.log(10) / 10))


def series(echo: Tensor, snr_db: Tensor) -> Tensor:
    """(batch, CHANNELS, ROWS, slots), from echo (batch, 2 * taps, slots). It reaches 54 slots.

    The channels are the power of the echo and of its change, the turn of each from one sweep to
    the next (two parts each), and the noise. None depends on the echo's own phase.
    """
    trusted = trust(snr_db)
    echo = blur(echo * trusted, STEADYING_SLOTS) / (blur(trusted, STEADYING_SLOTS) + 0.02)
    now = _constant(_REAL) @ echo, _constant(_IMAGINARY) @ echo
    change = now[0] - delayed(now[0]), now[1] - delayed(now[1])
    products = [*_power_and_turn(*change), *_power_and_turn(*now)]
    rows = _rows_about_the_mouth(products[0] * trusted * delayed(trusted))
    stacked = torch.cat([p.transpose(1, 2).reshape(*_by_slot(echo)) for p in products], dim=2)
    moved = (stacked @ rows).permute(0, 2, 3, 1)
    fast, slow = (
        _as_shares(moved[:, :3], FAINT_POWER, 2),
        _as_shares(moved[:, 3:], 10 * FAINT_POWER, 4),
    )
    noise = (snr_db / 15 - 2).reshape(int(echo.shape[0]), 1, 1, -1) + torch.zeros(ROWS, 1)
    return torch.cat([*fast, *slow, noise], dim=1)


def _by_slot(echo: Tensor) -> tuple[int, ...]:
    return int(echo.shape[0]), -1, 1, len(_GRID)


def _power_and_turn(real: Tensor, imaginary: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    before, power = (delayed(real), delayed(imaginary)), real * real + imaginary * imaginary
    return (
        (power + delayed(power)) / 2,
        real * before[0] + imaginary * before[1],
        imaginary * before[0] - real * before[1],
    )


def _rows_about_the_mouth(movement: Tensor) -> Tensor:
    """(batch, slots, grid, ROWS): each row's share of each beat frequency."""
    usual = blur(movement, ORIGIN_SLOTS) / FAINT_POWER
    weight = usual * usual + 1e-6
    grid = _constant(_GRID[:, None])
    origin = (weight * grid).sum(dim=1, keepdim=True) / weight.sum(dim=1, keepdim=True)
    offsets = _constant(_GRID[:, None] - FIRST_ROW_TAPS - ROW_TAPS * np.arange(ROWS))
    distance = (offsets - origin.reshape(int(origin.shape[0]), -1, 1, 1)) / ROW_TAPS
    return torch.exp(-(2 * distance * distance).clamp(max=30))


def _as_shares(products: Tensor, faint: float, gain: float) -> tuple[Tensor, Tensor, Tensor]:
    """The log of the power, and the cosine and sine of the turn, each with an SD near 1."""
    power = products[:, :1] + faint
    return (
        (power / faint).log() / 2 - 1,
        3 * products[:, 1:2] / power - 1.5,
        gain * products[:, 2:] / power,
    )


def _constant(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)
