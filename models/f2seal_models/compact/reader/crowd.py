"""Invented faces under invented headsets.

This is far coarser than `simulator` (sixteen frequencies, no audio) and far more varied: the place
and strength of every reflector, and how a wearing shifts and recolours the headset, are all drawn
afresh, so that what is learnt is what any such geometry has in common. A group's `strangeness`
runs from 0, near the simulator's head and headset, to 1, far from both.

Some groups are `plain`: the echo is faint, a few reflectors prevail, and the faces are much alike
in shape and in manner. Without them, the reader is sure of itself where a face leaves little trace.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, randn

from f2seal.echo.band import SOUND_M_PER_S
from f2seal_models.compact.reader.chance import (
    TAKE_S,
    between,
    fixed,
    happens,
    lessened,
    log_between,
    to_slope,
    wander,
)
from f2seal_models.compact.reader.gestures import FACES, draw_guides, draw_loadings, draw_talk
from f2seal_models.compact.reader.hearing import BAND_HZ, across, heard
from f2seal_models.compact.reader.phasors import Phasors, delayed, split
from f2seal_models.compact.reader.reflectors import (
    COUNT,
    FOCUS_MM,
    LIPS,
    MOVING,
    PATCHES,
    REST_MM,
    TEETH,
)
from f2seal_models.compact.reader.sight import Sight
from f2seal_models.simulator.geometry import LOUDSPEAKER_MM

ENROLLED, TRIED = 16, 16  # takes of each face
TAKES = ENROLLED + TRIED
WEARING_COUNTS = (1, 2, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 5, 6, 8, 11, ENROLLED)
REPLACED_SHARE = 0.05  # of tried takes are with another headset, so that a new one accuses nobody
FAINT_SHARE = 0.35  # of groups: the head hardly shadows the direct path, which drowns the echo
PLAIN_SHARE = 0.18  # of groups
NEPERS_PER_DB = math.log(10) / 20
CARRIER_HZ = 17_500
RADIANS_PER_MM_HZ = 2 * math.pi / (1000 * SOUND_M_PER_S)
# A sweep meets the face later at its higher frequencies, so speed looks like distance.
LEAD_S = 0.025 * CARRIER_HZ / 5000


class Crowd(NamedTuple):
    """Each tensor starts (groups * FACES, takes): first the ENROLLED, then the TRIED."""

    sight: Sight
    guides: Tensor  # (..., TAKE_S, RATE_HZ, GUIDES)
    wearing: Tensor  # of each take; every tried take has its own
    gestures: Tensor  # (..., 2, SAMPLES): opening and spreading
    gain_tells: Tensor  # where an automatic gain follows the opening


def draw_crowd(groups: int, wearings: int | None = None) -> Crowd:
    strangeness = between(-0.8, 1.2, groups).clamp(0, 1)
    plain = happens(PLAIN_SHARE, groups)
    counts = fixed(WEARING_COUNTS)[torch.randint(len(WEARING_COUNTS), (groups,))].long()
    take = torch.arange(TAKES)
    wearing = torch.where(take < ENROLLED, take % (wearings or counts[:, None, None]), take)
    wearing = wearing.expand(groups, FACES, TAKES)

    talk = draw_talk(groups, TAKES)
    moved_mm = talk.drives_mm.mT.flatten(2, 3) @ draw_loadings(strangeness, plain).flatten(3)
    moved_mm = moved_mm.reshape(groups, FACES, TAKES, -1, MOVING, 3)
    spectra = _spectra(strangeness, plain, wearing, moved_mm, talk.drives_mm[..., 0, :])
    sight, gain_tells = heard(spectra, _response(strangeness, plain, wearing), talk)
    return Crowd(
        Sight(*(rows.flatten(0, 1) for rows in sight)),
        draw_guides(talk, ENROLLED).mT.unflatten(3, (TAKE_S, -1)).flatten(0, 1),
        wearing.flatten(0, 1),
        talk.drives_mm[..., :2, :].flatten(0, 1),
        gain_tells.flatten(0, 1),
    )


def _by_wearing(values: Tensor, wearing: Tensor) -> Tensor:
    """From values drawn for each take, those that the takes of one wearing share."""
    index = wearing.reshape(*wearing.shape, *[1] * (values.dim() - 3))
    return values.gather(2, index.expand_as(values))


def _transducers(strange: Tensor, wearing: Tensor) -> tuple[Tensor, Tensor]:
    """Where the loudspeaker and the microphone sit: each (groups, FACES, TAKES, 1, 1, 3)."""
    group, each = strange.shape[:-1], (*wearing.shape, 1, 1)

    def within(low: tuple[int, ...], high: tuple[int, ...]) -> Tensor:
        return torch.lerp(fixed(low), fixed(high), torch.rand(*group, 3))

    elsewhere = happens(1.5 * strange, *strange.shape)
    usual = fixed(LOUDSPEAKER_MM) + 7 * randn(*group, 3), within((22, 7, -28), (58, 48, 8))
    loudspeaker = torch.where(elsewhere, within((-105, -95, -10), (45, -55, 55)), usual[0])
    microphone = torch.where(elsewhere, within((15, -45, -35), (65, 50, 15)), usual[1])

    size = between(1.7, 2.3, *group, 1) * (strange * between(-0.8, 0.3, *group, 1)).exp()
    size = size * torch.where(happens(0.03, *each, 1), 1.8, 1)
    rigid = happens(0.4 * strange, *strange.shape) * between(0.5, 1.57, *group, 1)
    together = randn(*each, 3) * rigid.sin()
    shifts = (_by_wearing(size * (together + randn(*each, 3) * rigid.cos()), wearing) for _ in "ab")
    return loudspeaker + next(shifts), microphone + next(shifts)


def _faces(strange: Tensor, plain: Tensor) -> Tensor:
    """Where each reflector rests: (groups, FACES, 1, 1, reflectors, 3)."""
    groups, count = len(strange), COUNT
    face = groups, FACES, 1, 1
    kin = fixed(REST_MM) * (1 + strange * between(-0.15, 0.15, *strange.shape))
    kin = kin + randn(groups, 1, 1, 1, count, 3) * strange * between(3, 12, *strange.shape)
    spread = between(3.9, 4.7, *strange.shape) * (1 + strange * between(-0.3, 0.6, *strange.shape))
    spread = spread * lessened(plain, 0.35, 1.1).reshape(strange.shape)
    whole = strange * between(-1, 1.2, *strange.shape).clamp(min=0)  # the face differs as one
    return kin + spread * (randn(*face, count, 3) * whole.cos() + randn(*face, 1, 3) * whole.sin())


def _strengths(strange: Tensor, plain: Tensor, outward_mm: Tensor, back_mm: Tensor) -> Tensor:
    groups, count = len(strange), COUNT
    group, strange, plain = (groups, 1, 1, 1), strange[..., 0], plain.reshape(-1, 1, 1, 1, 1)
    curvature = randn(groups, FACES, 1, 1, count) * (
        0.25 - strange * between(-0.2, 0.25, *group, 1)
    )
    focus = fixed(FOCUS_MM) * (curvature * lessened(plain, 0.2, 1)).exp()[..., None]
    spreading = focus / (focus + back_mm[..., None])
    uneven_db = 4.5 * randn(*group, count) - between(-14, 18, *group, 1)
    level_db = between(3, 11, *group, 1) + strange * uneven_db
    faint_db = happens(FAINT_SHARE, *group, 1) * between(4, 15, *group, 1)
    # The head's shadow may fall across the face, and deepen with the way from the loudspeaker.
    further_mm = outward_mm - outward_mm[..., LIPS.start, None]
    shadow_db = between(9, 25, *group, 1) + further_mm * between(0, 0.25, *group, 1)
    level_db = level_db - torch.where(plain, shadow_db, faint_db)
    missing = happens(strange * between(0, 0.7, *group, 1), *group, count)
    index = torch.arange(count)
    missing |= (index < PATCHES) & happens(1 - 0.8 * strange, *group, 1)
    there = ~missing | ((index >= LIPS.start) & (index < LIPS.stop))
    sign = torch.where(happens(0.2 * strange, *group, 1), -1, 1)
    size = (level_db * NEPERS_PER_DB).exp()
    return (spreading[..., 0] * spreading[..., 1]).sqrt() * size * there * sign


def _brightening(strangeness: Tensor) -> Tensor:
    """Of each moving echo, for a millimetre of opening: skin tilts, and teeth come into view."""
    groups = len(strangeness)
    tilting = randn(groups, MOVING) * strangeness[:, None] * between(0, 0.08, groups, 1)
    bared = between(-0.25, 0.3, groups, 1).relu() * (torch.arange(MOVING) == TEETH)
    return (tilting + bared * (strangeness[:, None] > 0)).reshape(groups, 1, 1, 1, MOVING)


def _spectra(
    strangeness: Tensor, plain: Tensor, wearing: Tensor, moved_mm: Tensor, opening_mm: Tensor
) -> Phasors:
    """The direct path and the echoes: (groups, FACES, TAKES, SAMPLES, FREQUENCIES)."""
    strange = strangeness.reshape(-1, 1, 1, 1, 1, 1)
    loudspeaker, microphone = _transducers(strange, wearing)
    rest = _faces(strange, plain)

    def paths(places: Tensor) -> tuple[Tensor, Tensor]:
        return (places - loudspeaker).norm(dim=5), (places - microphone).norm(dim=5)

    now_mm = torch.add(*paths(rest[..., :MOVING, :] + moved_mm))
    usual = moved_mm.mean(dim=3, keepdim=True)
    outward, back = paths(rest + torch.nn.functional.pad(usual, (0, 0, 0, COUNT - MOVING)))
    direct = (loudspeaker - microphone).norm(dim=5)
    strength = _strengths(strange, plain, outward, back) * direct / outward
    radians_per_mm = RADIANS_PER_MM_HZ * (CARRIER_HZ + across() * BAND_HZ)
    strength = strength.mT * (across() * between(-0.5, 0.15, *strange.shape[:-1])).exp()
    echoes = delayed((outward + back - direct).mT * radians_per_mm) * strength

    # Across the band, the turning is taken to first order.
    longer_mm = now_mm - (outward + back)[..., :MOVING]
    turning = delayed(longer_mm * (RADIANS_PER_MM_HZ * CARRIER_HZ))
    lead_s = LEAD_S * between(0.85, 1.15, len(strange), 1, 1, 1, 1)
    lead_s = lead_s * happens(1 - 0.25 * strange[..., 0], *lead_s.shape)
    turning = turning * (1 + opening_mm[..., None] * _brightening(strangeness)).relu()
    ahead_mm = longer_mm + to_slope() @ longer_mm * lead_s
    moving, still = echoes.joined().split([MOVING, COUNT - MOVING], dim=3)
    tilt = Phasors(torch.zeros(()), across() * (-BAND_HZ * RADIANS_PER_MM_HZ))
    moved = turning @ split(moving) + (turning * ahead_mm) @ (split(moving) * tilt)

    clutter = _by_wearing(_ripple(*wearing.shape), wearing)[..., None, :]  # hair, a hand, a desk
    clutter = clutter * strange[..., 0] * log_between(0.003, 0.5, len(strange), 1, 1, 1, 1)
    sway = wander(0.35, *wearing.shape) * log_between(0.003, 0.15, len(strange), 1, 1, 1)
    boom = delayed(sway[..., None] * (0.25 + strange[..., 0]))  # the boom moves a little
    return moved + boom + split(clutter + still.sum(dim=3, keepdim=True))


def _response(strangeness: Tensor, plain: Tensor, wearing: Tensor) -> Phasors:
    """The headset's, in each take. Some change so much that their colour tells nothing."""
    group, each = (len(strangeness), 1, 1), wearing.shape
    strange = strangeness.reshape(*group, 1)
    change_db = between(2, 4.5, *group, 1) * (strange * between(-1.2, 1.2, *group, 1)).exp()
    change_db = change_db * torch.where(happens(0.15, *group, 1), 0.15, 1)
    change_db = change_db * lessened(plain, 0.2, 1.2).reshape(*group, 1)
    tilt = _slope() * randn(*each, 1) * strange * between(-1, 1, *group, 1).clamp(min=0)
    seated_db = change_db * (0.2 * randn(*each, 1)).exp() * (_ripple(*each) + tilt)
    replaced = happens(REPLACED_SHARE, *each, 1) & (wearing >= ENROLLED)[..., None]
    replaced |= happens(0.02 + 0.3 * strange, *group, 1)
    level_db = torch.where(replaced, _colour_db(*each), _colour_db(*group)) + seated_db
    nepers = split(_by_wearing(level_db, wearing)[..., None, :] * NEPERS_PER_DB)
    return delayed(-nepers.imag) * nepers.real.exp()


def _colour_db(*shape: int) -> Tensor:
    return _ripple(*shape) * between(2, 16, *shape, 1) + _slope() * between(-13, 7, *shape, 1)


def _slope() -> Tensor:
    return Phasors(across(), 0 * across()).joined()


def _ripple(*shape: int) -> Tensor:
    """Joined phasors of minimum phase, with a real part about 1 from trough to peak."""
    cycles = across()[:, None] * between(0.5, 2.8, *shape, 1, 4) + torch.rand(*shape, 1, 4)
    curve = delayed(2 * math.pi * cycles.mT).joined().sum(dim=-2)
    real = split(curve).real
    return curve / (1.1 * (real.amax(-1, keepdim=True) - real.amin(-1, keepdim=True)))
