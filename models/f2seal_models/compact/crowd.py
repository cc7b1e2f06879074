"""Invented faces under invented headsets, for pretraining. No recording goes into them.

This is far coarser than `simulator` (ten frequencies, no audio) and far more varied: the place
of every transducer and reflector, their strengths, and the way that the mouth moves are all
drawn afresh for each group, so that what is learnt is what any such geometry has in common.
"""

import math
from functools import cache

import torch
from torch import Tensor, randn

from f2seal.echo.cir import CLEAN_NOISE, WEAK_BIN_FLOOR
from f2seal_models.compact.moments import (
    GUIDES,
    WINDOW_SLOTS,
    Moments,
    movement,
    whole_moments,
    without_trend,
)
from f2seal_models.compact.signals import GAIN, bell, smooth
from f2seal_models.simulator.geometry import CARRIED_BY, REST_MM

FACES, WEARINGS, WINDOWS = 4, 7, 3  # in a group; the faces share a headset and a way of talking
ITEMS = FACES * WEARINGS * WINDOWS
FREQUENCIES = 10
_ACROSS = (torch.arange(FREQUENCIES) + 0.5) / FREQUENCIES
_RADIANS_PER_MM = 2 * math.pi * (17_500 + (_ACROSS - 0.5) * 4560) / 343e3
_TO_TAPS = torch.exp(2j * math.pi * torch.outer(_ACROSS - 0.5, torch.arange(-1, 3))) / FREQUENCIES
_STRENGTH = torch.tensor([1, 1.2, 0.6, 0.6, 1.1, 0.9, 1.2, 1, 0.8, 0.7, 0.9, 0.7])
_PRESENCE = torch.tensor([1, 1, 1, 1, 1, 0.7, 0.7, 0.6, 0.6, 0.6, 0.6, 0.6])
JITTER, QUICK, SYLLABLE, PHRASE, MOOD = 1.2, 1.9, 3.0, 8.0, 30.0  # time scales, in slots


def draw_group() -> Moments:
    """Each tensor is (FACES, WEARINGS, WINDOWS, ...)."""
    talking = torch.sigmoid(4 * _wander(PHRASE, 1) + _between(1, 5))
    gestures, guides = _gestures(talking)
    response = _response(_motion_mm(gestures)) * _headset()
    parts, snr_db = _front_end(response, talking)
    parts[:, GAIN : GAIN + 1] += _automatic_gain(talking, gestures)
    heard = torch.arange(WINDOW_SLOTS) < _between(0.15, 1.6, ITEMS, 1, 1) * WINDOW_SLOTS
    echo = movement(parts, snr_db, ((talking > 0.5) & heard).float())
    moments = whole_moments(without_trend(guides), echo)
    return Moments(*(values.unflatten(0, (FACES, WEARINGS, WINDOWS)) for values in moments))


def _between(low: float, high: float, *shape: int) -> Tensor:
    return torch.rand(shape) * (high - low) + low


def _log_between(low: float, high: float) -> Tensor:
    return _between(math.log(low), math.log(high)).exp()


def _per_wearing(values: Tensor) -> Tensor:
    return values.repeat_interleave(WINDOWS, 0)


def _per_face(values: Tensor) -> Tensor:
    return values.repeat_interleave(WEARINGS * WINDOWS, 0)


@cache
def _smooth_noise(slots: float) -> Tensor:
    noise = smooth(randn(1, 1, 400_000), bell(slots))[0, 0]
    return (noise / noise.std()).unfold(0, WINDOW_SLOTS, 1)


def _wander(slots: float, channels: int) -> Tensor:
    pool = _smooth_noise(slots)
    return pool[torch.randint(len(pool), (ITEMS, channels))]


def _gestures(talking: Tensor) -> tuple[Tensor, Tensor]:
    """Opening, spreading, jaw against lip, and upper lip; and what the speech tells of them."""
    pace = _between(0, math.pi / 2)

    def articulation() -> Tensor:
        return _wander(QUICK, GUIDES) * pace.cos() + _wander(SYLLABLE, GUIDES) * pace.sin()

    gestures = 1.8 * torch.tanh(0.6 * articulation() + _between(-0.3, 0.5))
    gestures += (torch.rand(GUIDES) * torch.tensor([1.5, 0, 1, 0]))[:, None]
    vigour = randn(ITEMS, GUIDES, 1) * _between(0.05, 0.3) + randn(ITEMS, 1, 1) * _between(
        0.05, 0.35
    )
    gestures *= talking * vigour.exp()
    audible = torch.cat([_between(0.4, 0.92, 1, 1), _between(0.1, 0.75, GUIDES - 1, 1)])
    guides = gestures / gestures.std(dim=(0, 2), keepdim=True) * audible
    return gestures, guides + articulation() * (0.8 * talking + 0.3) * (1 - audible**2).sqrt()


def _motion_mm(gestures: Tensor) -> Tensor:
    """(ITEMS, slots, reflectors, 3)."""
    points = CARRIED_BY.shape[1]
    moves = torch.zeros(GUIDES, points, 3)
    moves[0, :, 2] = torch.tensor([0.15, -1, -0.25, -0.25, -0.6, -0.08, -0.08])
    moves[0, [1, 4], 0] = -_between(0, 0.4)
    moves[1, :, 1] = torch.tensor([0, 0, 0.3, -0.3, 0, 0.1, -0.1])
    moves[1, :4, 0] = -_between(0, 0.4)
    moves[2, :, 2] = torch.tensor([0, 0.3, 0, 0, -0.2, 0, 0])
    moves[3, :, 2] = torch.tensor([0.25, 0, 0.15, 0.15, 0, 0, 0])
    moves = moves * (0.3 * randn(GUIDES, points, 1)).exp()
    moves = (moves + randn(GUIDES, points, 3) * _between(0.02, 0.12)) * _log_between(1.5, 5.5)
    unspoken = [
        _wander(MOOD, 4) * _log_between(0.3, 3.5),
        _wander(PHRASE, 3) * _log_between(0.1, 1.2),
        _wander(JITTER, 5) * _log_between(0.05, 0.3),
    ]
    ways = 0.5 * randn(12, points, 3) * torch.cat([torch.rand(1), torch.ones(2)])
    spread = _between(-0.05, 0.3).clamp(min=0)
    manner = torch.eye(3) + 0.4 * spread * randn(FACES, points, 3, 3)
    manner = manner * (spread * randn(FACES, points, 1, 3)).exp()
    carried = torch.tensor(CARRIED_BY).float()
    loadings = torch.einsum("gpa,fpba,rp->fgrb", torch.cat([moves, ways]), manner, carried)
    drives = torch.cat([gestures, *unspoken], dim=1).unflatten(0, (FACES, -1))
    return torch.einsum("figt,fgrb->fitrb", drives, loadings).flatten(0, 1)


def _response(motion_mm: Tensor) -> Tensor:
    """The direct path and the echoes together: complex (ITEMS, slots, FREQUENCIES)."""
    count = len(REST_MM)
    kin = torch.tensor(REST_MM).float() * _between(0.9, 1.1) + randn(count, 3) * _between(2, 10)
    places = _per_face(kin + randn(FACES, count, 3) * _between(3.5, 7))[:, None] + motion_mm
    forward = _between(-100, -30) if torch.rand(()) < 0.75 else _between(-30, 50)
    shifts = randn(2, FACES * WEARINGS, 1, 1, 3) * _between(1.3, 2.7)
    loudspeaker = torch.stack([forward, _between(-95, -60), _between(0, 55)]) + shifts[0]
    microphone = torch.stack([_between(18, 65), _between(-35, 50), _between(-35, 15)]) + shifts[1]
    loudspeaker, microphone = _per_wearing(loudspeaker), _per_wearing(microphone)
    detour = (places - loudspeaker).norm(dim=3) + (places - microphone).norm(dim=3)
    detour -= (loudspeaker - microphone).norm(dim=3)

    strength = (
        _STRENGTH * (randn(count) * _between(0.1, 0.6)).exp() * (torch.rand(count) < _PRESENCE)
    )
    strength *= _log_between(0.09, 0.45) * (1 if torch.rand(()) < 0.8 else -1)
    strength = strength * (randn(FACES, count) * _between(-0.05, 0.35).clamp(min=0)).exp()
    phase, column = (
        detour[:, :, None] * _RADIANS_PER_MM[:, None],
        _per_face(strength)[:, None, :, None],
    )
    return torch.complex(1 + phase.cos() @ column, -phase.sin() @ column)[..., 0]


def _headset() -> Tensor:
    count = FACES * WEARINGS
    cycles = _ACROSS[:, None] * _between(0.5, 3, count, 1, 4) + torch.rand(count, 1, 4)
    ripple_db = torch.cos(2 * math.pi * cycles).sum(dim=2) * _between(0, 3)
    level_db = ripple_db + _ACROSS * _between(-13, 7, count, 1) * _between(0, 1.2)
    return _per_wearing(torch.pow(10, level_db / 20))[:, None]


def _front_end(response: Tensor, talking: Tensor) -> tuple[Tensor, Tensor]:
    """Noise and leakage, then what `f2seal.echo.cir` makes of them."""
    response = response / response.abs().square().mean(dim=(1, 2), keepdim=True).sqrt()
    floor = _log_between(2e-5, 3e-4) * _per_wearing((0.3 * randn(FACES * WEARINGS, 1, 1)).exp())
    bursts = _wander(JITTER, 1) * _between(1, 2) + randn(ITEMS, 1, 1) * _between(0.2, 1)
    noise = (floor + _log_between(3e-5, 6e-4) * talking * bursts.exp()).mT
    response = response + torch.randn_like(response) * (noise * FREQUENCIES).sqrt()

    weight = 1 / (CLEAN_NOISE + noise)
    reference = (response * weight).sum(dim=1, keepdim=True) / weight.sum(dim=1, keepdim=True)
    level = reference.abs().square()
    inverse = 1 / (level + WEAK_BIN_FLOOR * level.mean(dim=2, keepdim=True))
    now = (response * (reference.conj() * inverse)) @ _TO_TAPS
    still = (level * inverse).to(now.dtype) @ _TO_TAPS
    unit = still[..., 1:2].real
    gain = (now[..., 1:2].real / unit).clamp(min=0.1)
    parts = torch.view_as_real((now / gain - still) / unit).flatten(2)
    parts[..., GAIN : GAIN + 1] = gain.log()
    noise = (noise * (level * inverse**2).mean(dim=2, keepdim=True) / unit**2).clamp(max=1)
    snr_db = -10 * noise.log10() + torch.randn_like(noise)
    return (parts * (1 - noise) ** 2).mT.contiguous(), snr_db.mT


def _automatic_gain(talking: Tensor, gestures: Tensor) -> Tensor:
    count = FACES * WEARINGS
    ducking = (torch.rand(count, 1, 1) < _between(-0.5, 1.1)) * _between(0.07, 0.7, count, 1, 1)
    loudness = talking * (1 + 0.4 * gestures[:, :1] + 0.3 * _wander(PHRASE, 1))
    loudness = smooth(loudness.roll(int(_between(1, 8)), 2), bell(3))
    wandering = _between(-0.2, 0.15, count, 1, 1).clamp(min=0)
    return _wander(MOOD, 1) * _per_wearing(wandering) - _per_wearing(ducking) * loudness
