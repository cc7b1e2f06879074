"""What a sound card and `f2seal.echo.cir` make of an invented face, at half their rate."""

import math
from functools import cache

import torch
from torch import Tensor, randn

from f2seal.echo.cir import (
    CLEAN_NOISE,
    COLOUR_BANDS,
    FACE_TAPS,
    REFERENCE_REACH_S,
    WEAK_BIN_FLOOR,
)
from f2seal.speaker.front_ends.taps import KNEE, STEPS_PER_NEPER
from f2seal_models.compact.layout import GAIN, PARTS
from f2seal_models.compact.reader.chance import (
    TAKE_S,
    between,
    happens,
    log_between,
    times_s,
    to_slope,
    wander,
)
from f2seal_models.compact.reader.gestures import Talk
from f2seal_models.compact.reader.phasors import Phasors, delayed, split
from f2seal_models.compact.reader.sight import RATE_HZ, Sight

FREQUENCIES = 2 * COLOUR_BANDS
BAND_HZ = 4560  # about what the front end keeps of the default probe
SWEPT_S = 0.025 * BAND_HZ / 5000
ABSENT = 1e4  # the noise where there is no sweep


@cache
def across() -> Tensor:
    """Each frequency's place in the band, from -0.5 to 0.5."""
    return (torch.arange(FREQUENCIES) + 0.5) / FREQUENCIES - 0.5


def heard(spectra: Phasors, response: Phasors, talk: Talk) -> tuple[Sight, Tensor]:
    """And the takes in which an automatic gain follows the opening of the mouth."""
    each = talk.talking.shape[:3]
    group = each[0], 1, 1, 1
    # A gain or a hiss follows the words that are heard, which need not be those that are mouthed.
    in_time = happens(0.4, *each, 1)
    talking, opening = (
        torch.where(in_time, rows[..., 0, :], rows[..., 0, :].roll(1, 2)) for rows in talk[::-1]
    )
    log_gain, ducks = _log_gain(talking, opening)
    noise = _noise(talking)

    response = response * (1 - (2 * across()) ** 12 * between(0.1, 1, *group, 1))  # the taper
    sampled = Phasors(spectra.real[..., ::8, :], spectra.imag[..., ::8, :])
    level = (sampled.power().mean(3, keepdim=True) * response.power()).mean(4, True)
    slip = (times_s() - TAKE_S / 2) * randn(*each, 1) + 0.5 * wander(0.6, *each)
    slip = slip * log_between(0.005, 0.12, *group)  # of the tracker's clock
    since_s = times_s() + between(0.01, 0.04, *each, 1)
    fade_s = between(0.15, 0.25, *each, 1) * happens(0.5, *each, 1)  # as a stream opens
    within_sweep = (log_gain @ to_slope().T + (since_s < fade_s) / since_s) * SWEPT_S
    log_gain = log_gain + (since_s / fade_s).clamp(max=1).log()
    spectra = spectra * (response * level.rsqrt()) * (1 + within_sweep[..., None] * across())
    spectra = spectra * delayed(-slip[..., None])
    hiss = (across() * between(-1.4, 0.3, *group, 1)).exp() * math.sqrt(FREQUENCIES / 2)
    white = Phasors(*randn(*spectra.real.shape, 2).unbind(5))
    spectra = spectra + white * (noise.sqrt()[..., None] * hiss)
    return _front_end(spectra, log_gain, noise), (in_time & ducks)[..., 0]


def _log_gain(talking: Tensor, opening: Tensor) -> tuple[Tensor, Tensor]:
    """Fixed, wandering, or ducking for speech."""
    each = talking.shape[:3]
    opening = (opening - opening.mean(3, keepdim=True)) / (opening.std(3, keepdim=True) + 0.1)
    loudness = talking * (
        1 + 0.25 * opening + 0.35 * wander(0.05, *each) + 0.2 * wander(0.4, *each)
    )
    briefly, longer = (
        torch.nn.functional.pad(loudness, (hold - 1, 0)).unfold(3, hold, 1).amax(dim=4)
        for hold in (3, 9)
    )
    peak = torch.lerp(briefly, longer, between(-0.3, 1.3, *each, 1).clamp(0, 1)).relu()
    quick, slow = (peak @ _easing(time_s) for time_s in (0.025, 0.25))
    eased = torch.lerp(quick, slow, torch.rand(*each, 1).sqrt())
    kind = torch.rand(*each, 1) + between(-0.2, 0.2, len(talking), 1, 1, 1)
    ducks = kind < 1 / 3
    wandering = (kind > 2 / 3) * between(0, 0.7, *each, 1) * wander(1.5, *each)
    return wandering - ducks * between(0.15, 1.3, *each, 1) * eased, ducks


@cache
def _easing(time_s: float) -> Tensor:
    later_s = times_s() - times_s()[:, None]
    shares = torch.exp(-later_s.abs() / time_s) * (later_s >= 0)
    return shares / shares.sum(dim=0)


def _noise(talking: Tensor) -> Tensor:
    """In one tap, over the direct path. Speech leaks in bursts, and some takes are cut short."""
    each, group = talking.shape[:3], (len(talking), 1, 1, 1)
    bursts = wander(0.035, *each) * between(1.2, 2.4, *group) + randn(*each, 1) * between(
        0, 1, *group
    )
    noise = (
        log_between(2e-5, 1e-4, *group) + log_between(8e-6, 3e-4, *group) * talking * bursts.exp()
    )
    fainter = (between(-6, 2.6, *group).relu() - between(-8, 1.5, *group).relu()).exp()
    length_s = between(1, 14, *each, 1).floor()
    length_s = torch.where(happens(0.3, *each, 1), 5, length_s)
    lost = (times_s() >= length_s) | (wander(0.1, *each) > between(2, 12, *each, 1))
    return torch.where(lost, ABSENT, noise * fainter)


def _front_end(spectra: Phasors, log_gain: Tensor, noise: Tensor) -> Sight:
    power = spectra.power().mean(dim=4, keepdim=True)
    weight = 1 / (CLEAN_NOISE + noise[..., None])
    spectra, log_gain = spectra * power.rsqrt(), log_gain[..., None] + power.log() / 2
    near = _within_reach()
    total, gains = ((column.mT @ near).mT for column in (weight, log_gain * weight))
    reference, usual_gain = split(near @ (spectra * weight).joined() / total), gains / total

    level = reference.power()
    level_mean = level.mean(dim=4, keepdim=True)
    inverse = 1 / (level + WEAK_BIN_FLOOR * level_mean)
    now = (spectra * reference.conjugate() * inverse).joined() @ _to_taps()
    still = (level * inverse) @ _to_taps()[:FREQUENCIES]
    unit = still[..., GAIN, None]
    gain = (now[..., GAIN, None] / unit).clamp(min=0.1)
    parts = (now / gain - still) / unit
    parts = torch.where(torch.arange(PARTS) == GAIN, gain.log() + log_gain - usual_gain, parts)

    noise = (
        noise[..., None] / power * (level * inverse * inverse).mean(4, True) / (unit * gain) ** 2
    )
    # Fast movement spills into the empty taps, from which the noise is measured.
    spilt = torch.gradient(parts, dim=3)[0].square().sum(4, True)
    noise = noise + spilt * log_between(2e-4, 6e-3, len(noise), 1, 1, 1, 1)
    noise = noise * (0.17 * torch.randn_like(noise)).exp() + 2 * (0.5 - gain).relu() ** 2
    noise = torch.where(weight < 2 / ABSENT, 0.5, noise.clamp(max=0.5))
    parts = parts * (1 - 2 * noise) ** 2
    parts = parts + torch.randn_like(parts) * (parts.abs() + KNEE) * (0.25 / STEPS_PER_NEPER)

    middle = slice(RATE_HZ // 2, None, RATE_HZ)
    bands = (level / level_mean)[..., middle, :].unflatten(4, (COLOUR_BANDS, -1)).mean(dim=5)
    colour = (bands + WEAK_BIN_FLOOR).log()
    colour = colour + 0.015 * torch.randn_like(colour)
    return Sight(parts.unflatten(3, (TAKE_S, -1)), noise.unflatten(3, (TAKE_S, -1)), colour)


@cache
def _within_reach() -> Tensor:
    return ((times_s() - times_s()[:, None]).abs() < REFERENCE_REACH_S + 0.01).float()


@cache
def _to_taps() -> Tensor:
    """From a joined spectrum to the real and imaginary part of each tap."""
    radians = 2 * math.pi * across()[:, None] * torch.arange(FACE_TAPS.start, FACE_TAPS.stop)
    cos, sin = radians.cos(), radians.sin()
    turn = torch.stack([torch.stack([cos, sin], dim=2), torch.stack([-sin, cos], dim=2)])
    return turn.reshape(2 * FREQUENCIES, -1) / FREQUENCIES
