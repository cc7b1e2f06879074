"""Invented movements of the mouth, in windows of (items, rows, WINDOW_SLOTS), for pretraining."""

import math
from functools import cache

import torch
from torch import Tensor, randn

from f2seal_models.compact.moments import GUIDES, WINDOW_SLOTS
from f2seal_models.signals import blur
from f2seal_models.simulator.geometry import CARRIED_BY

GESTURES = 4
JITTER, QUICK, SYLLABLE, PHRASE, MOOD = 1.2, 1.9, 3.0, 8.0, 30.0  # time scales, in slots


def between(low: float, high: float, *shape: int) -> Tensor:
    return torch.rand(shape) * (high - low) + low


def log_between(low: float, high: float, *shape: int) -> Tensor:
    return between(math.log(low), math.log(high), *shape).exp()


@cache
def _smooth_noise(slots: float) -> Tensor:
    noise = randn(1, 1, 1_000_000, generator=torch.Generator().manual_seed(round(10 * slots)))
    noise = (blur(noise, slots) if slots else noise)[0, 0]
    return (noise / noise.std()).unfold(0, WINDOW_SLOTS, 1)


def wander(items: int, channels: int, slots: float) -> Tensor:
    """Noise of unit SD that changes over about so many slots."""
    pool = _smooth_noise(slots)
    return pool[torch.randint(len(pool), (items, channels))]


def draw_gestures(talking: Tensor) -> tuple[Tensor, Tensor]:
    """Opening, spreading, jaw against lip, and upper lip; and what the speech tells of them."""
    items, pace = len(talking), between(0, math.pi / 2)

    def articulation(rows: int) -> Tensor:
        return wander(items, rows, QUICK) * pace.cos() + wander(items, rows, SYLLABLE) * pace.sin()

    gestures = 1.8 * torch.tanh(0.6 * articulation(GESTURES) + between(-0.3, 0.5))
    gestures += (torch.rand(GESTURES) * torch.tensor([1.5, 0, 1, 0]))[:, None]
    vigour = randn(items, GESTURES, 1) * between(0.05, 0.3)
    gestures *= talking * (vigour + randn(items, 1, 1) * between(0.05, 0.35)).exp()
    audible = torch.cat([between(0.4, 0.92, 1, 1), between(0.1, 0.75, GUIDES - 1, 1)])
    guides = (gestures / gestures.std(dim=(0, 2), keepdim=True))[:, :GUIDES] * audible
    return gestures, guides + articulation(GUIDES) * (0.8 * talking + 0.3) * (1 - audible**2).sqrt()


def draw_unspoken(items: int) -> Tensor:
    """Movement that has nothing to do with the words, in millimetres."""
    kinds = [
        wander(items, 4, MOOD) * log_between(0.3, 3.5),
        wander(items, 3, PHRASE) * log_between(0.1, 1.2),
        wander(items, 5, JITTER) * log_between(0.05, 0.3),
    ]
    return torch.cat(kinds, dim=1)


def draw_loadings(faces: int) -> Tensor:
    """How each gesture, then each unspoken movement, carries each reflector along.

    In millimetres: (faces, reflectors, movements, 3). Each face has its own manner.
    """
    points = CARRIED_BY.shape[1]
    moves = torch.zeros(GESTURES, points, 3)
    moves[0, :, 2] = torch.tensor([0.15, -1, -0.25, -0.25, -0.6, -0.08, -0.08])
    moves[0, [1, 4], 0] = -between(-0.1, 0.4).clamp(min=0)
    moves[1, :, 1] = torch.tensor([0, 0, 0.3, -0.3, 0, 0.1, -0.1])
    moves[1, :4, 0] = -between(0, 0.4)
    moves[2, :, 2] = torch.tensor([0, 0.3, 0, 0, -0.2, 0, 0])
    moves[3, :, 2] = torch.tensor([0.25, 0, 0.15, 0.15, 0, 0, 0])
    moves = moves * (0.3 * randn(GESTURES, points, 1)).exp()
    moves = (moves + randn(GESTURES, points, 3) * between(0.02, 0.12)) * log_between(1.5, 5.5)
    ways = 0.5 * randn(12, points, 3) * torch.cat([torch.rand(1), torch.ones(2)])
    spread = between(-0.05, 0.3).clamp(min=0)
    manner = torch.eye(3) + 0.4 * spread * randn(faces, points, 3, 3)
    manner = manner * (spread * randn(faces, points, 1, 3)).exp()
    carried = torch.tensor(CARRIED_BY).float()
    return torch.einsum("gpa,fpba,rp->frgb", torch.cat([moves, ways]), manner, carried)
