"""Invented ways of talking, for pretraining. No recording goes into them.

A reflector's echo is a fixed phasor, turned by its movement. So the moments of the turning are
worked out once, here, and `crowd` makes any number of faces from them by drawing the phasors.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn, randn

from f2seal.echo.band import SOUND_M_PER_S
from f2seal_models.compact.gestures import (
    JITTER,
    MOOD,
    PHRASE,
    SYLLABLE,
    between,
    draw_gestures,
    draw_loadings,
    draw_unspoken,
    log_between,
    wander,
)
from f2seal_models.compact.layout import PARTS
from f2seal_models.compact.moments import GUIDES, WINDOW_SLOTS, at_syllable_pace, without_trend
from f2seal_models.signals import blur
from f2seal_models.simulator.geometry import CARRIED_BY, LOUDSPEAKER_MM, REST_MM

FACES = 2  # in a style. They share a headset and make the same kind of gestures.
LONG, SHORT = 4, 6  # each face's stretches of talk: to enrol from, and windows to try
MOVING = int(CARRIED_BY.any(axis=1).sum())  # the first reflectors; the others keep still
SOURCES = 2 * MOVING + PARTS + 1  # cosines, sines, noise, and what an automatic gain follows
CARRIER_HZ = 17_500
RADIANS_PER_MM_HZ = 2 * math.pi / (1000 * SOUND_M_PER_S)
STORED_TIMES = 100  # so that the covariances fit half precision


class Talk(NamedTuple):
    """Of each stretch: (FACES, LONG + SHORT, ...)."""

    covariance: Tensor  # of the guides and the SOURCES, times STORED_TIMES
    weight: Tensor
    noise: Tensor
    posture: Tensor  # the mean of the cosines and sines


class Layout(NamedTuple):
    kin_mm: Tensor  # the mean place of each reflector, in the faces of one style
    loudspeaker_mm: Tensor
    microphone_mm: Tensor
    strangeness: Tensor  # 0 is the simulator's head and headset; 1 is far from both


class Styles(NamedTuple):
    """Every tensor has a leading axis, of styles."""

    talk: Talk
    layout: Layout


def draw_styles(count: int) -> Styles:
    layouts = [_layout() for _ in range(count)]
    talks = [_talk(layout) for layout in layouts]
    return Styles(
        Talk(*map(torch.stack, zip(*talks, strict=True))),
        Layout(*map(torch.stack, zip(*layouts, strict=True))),
    )


def _talk(layout: Layout) -> Talk:
    joined = int(torch.randint(2, 7, ()))  # windows in a long stretch
    stretch = torch.cat([torch.arange(LONG).repeat_interleave(joined), LONG + torch.arange(SHORT)])
    items, short = FACES * len(stretch), (stretch >= LONG).repeat(FACES)[:, None, None]
    talking = torch.sigmoid(4 * wander(items, 1, PHRASE) + between(1, 5))
    gestures, guides = draw_gestures(talking)
    # Guides are fitted to the enrolment, and so follow later speech less well.
    guides += short * between(0, 1, GUIDES, 1) * wander(items, GUIDES, SYLLABLE)

    drives = torch.cat([gestures, draw_unspoken(items)], dim=1).unflatten(0, (FACES, -1))
    turn = (_radians_per_drive(layout)[:, stretch] @ drives).flatten(0, 1)
    turning = torch.cat([turn.cos(), turn.sin()], dim=1)

    bursts = wander(items, 1, JITTER) * between(1, 2) + randn(items, 1, 1) * between(0.2, 1)
    floor, leakage = log_between(2e-5, 5e-4), log_between(3e-5, 8e-4)
    noise = (floor + leakage * talking * bursts.exp()).clamp(max=1)
    loudness = talking * (1 + 0.4 * gestures[:, :1] + 0.3 * wander(items, 1, PHRASE))
    gain = blur(loudness.roll(int(between(1, 8)), 2), 3) + 0.3 * wander(items, 1, MOOD)
    sources = torch.cat([turning, wander(items, PARTS, 0) * noise.sqrt(), gain], dim=1)
    lasts = torch.where(short, between(0.15, 1.9, items, 1, 1), 1) * WINDOW_SLOTS
    echo = at_syllable_pace(
        sources, noise, ((talking > 0.5) & (torch.arange(WINDOW_SLOTS) < lasts)).float()
    )

    def summed(by_window: Tensor) -> Tensor:
        sums = torch.zeros(FACES, LONG + SHORT, *by_window.shape[1:])
        return sums.index_add(1, stretch, by_window.unflatten(0, (FACES, -1)))

    both = torch.cat([without_trend(guides), echo.parts], dim=1)
    weight = summed(echo.weight.sum(dim=(1, 2))) + 1
    covariance = summed((both * echo.weight) @ both.mT) / weight[..., None, None]
    return Talk(
        (covariance * STORED_TIMES).half(),
        weight,
        (summed(echo.noise.sum(dim=(1, 2))) + 1e-3) / weight,
        summed(turning.mean(dim=2)) / summed(torch.ones(items, 1)),
    )


def _layout() -> Layout:
    strangeness = between(-0.3, 1.3).clamp(0.1, 1)
    kin = torch.tensor(REST_MM).float() * (1 + strangeness * between(-0.1, 0.1))
    kin += randn(kin.shape) * strangeness * between(4, 10)
    if torch.rand(()) < strangeness:
        loudspeaker = torch.stack([between(-100, 50), between(-95, -60), between(0, 55)])
        microphone = torch.stack([between(18, 65), between(-35, 50), between(-35, 15)])
    else:
        loudspeaker = torch.tensor(LOUDSPEAKER_MM).float() + 8 * randn(3)
        microphone = torch.stack([between(20, 60), between(5, 50), between(-30, 10)])
    return Layout(kin, loudspeaker, microphone, strangeness)


def _radians_per_drive(layout: Layout) -> Tensor:
    """How far each kind of movement turns each echo: (FACES, stretches, MOVING, kinds)."""
    loadings = draw_loadings(FACES)[:, :MOVING]
    places = layout.kin_mm[:MOVING] + 4.5 * randn(FACES, 1, MOVING, 3)
    lengthening = sum(
        nn.functional.normalize(places - at - 2 * randn(FACES, LONG + SHORT, 1, 3), dim=3)
        for at in (layout.loudspeaker_mm, layout.microphone_mm)
    )
    return torch.einsum("fsrb,frgb->fsrg", lengthening, loadings) * RADIANS_PER_MM_HZ * CARRIER_HZ
