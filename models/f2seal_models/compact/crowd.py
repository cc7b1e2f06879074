"""Invented faces under invented headsets, for pretraining.

This is far coarser than `simulator` (sixteen frequencies, no audio) and far more varied: the place
and strength of every reflector, and how much a wearing shifts and recolours the headset, are all
drawn afresh, so that what is learnt is what any such geometry has in common.
"""

import math
from functools import cache

import torch
from torch import Tensor, randn

from f2seal.echo.cir import COLOUR_BANDS, WEAK_BIN_FLOOR
from f2seal_models.compact.gestures import between, log_between
from f2seal_models.compact.layout import GAIN, PARTS
from f2seal_models.compact.moments import CHANNELS, GUIDES, Moments
from f2seal_models.compact.styles import (
    CARRIER_HZ,
    FACES,
    LONG,
    MOVING,
    RADIANS_PER_MM_HZ,
    SHORT,
    SOURCES,
    STORED_TIMES,
    Layout,
    Styles,
    Talk,
)
from f2seal_models.simulator.geometry import FOCUS_MM

TRIED = 3  # new wearings of each face
REPLACED_SHARE = 0.08  # of those are with another headset, so that a new one accuses nobody
FREQUENCIES = 2 * COLOUR_BANDS
_ACROSS = (torch.arange(FREQUENCIES) + 0.5) / FREQUENCIES
BAND_HZ = 4560  # about what the front end keeps of the default probe
_HZ = CARRIER_HZ + (_ACROSS - 0.5) * BAND_HZ
_TO_TAPS = torch.exp(2j * math.pi * torch.outer(torch.arange(-1, 3), _ACROSS - 0.5)) / FREQUENCIES
_FAINT = torch.arange(len(FOCUS_MM)) >= 5  # all but the lips and the jaw may be missing


def draw_crowd(styles: Styles, groups: int, wearings: int) -> tuple[Moments, Moments]:
    """The enrolled wearings of FACES wearers in each group, and the windows that each is tried on.

    The first TRIED of those are the wearer's own, and the rest the other face's.
    """
    style = torch.randint(len(styles.talk.weight), (groups,))
    stretch = torch.cat(
        [
            torch.rand(groups, FACES, LONG).argsort()[..., torch.arange(wearings) % LONG],
            torch.rand(groups, FACES, SHORT).argsort()[..., :TRIED] + LONG,
        ],
        dim=2,
    )
    chosen = style[:, None, None], torch.arange(FACES)[:, None], stretch
    layout = Layout(*(rows[style] for rows in styles.layout))
    worn = _front_end(
        _phasors(layout, wearings + TRIED),
        _headset(groups, wearings + TRIED),
        Talk(*(rows[chosen] for rows in styles.talk)),
    )
    enrolled = (rows[:, :, :wearings].flatten(0, 1) for rows in worn)
    tried = (rows[:, :, wearings:] for rows in worn)
    return Moments(*enrolled), Moments(*(torch.cat([r, r.flip(1)], 2).flatten(0, 1) for r in tried))


def _phasors(layout: Layout, wearings: int) -> Tensor:
    """Each echo at rest, over the direct path: (groups, FACES, wearings, FREQUENCIES, echoes)."""
    kin_mm, loudspeaker_mm, microphone_mm, strangeness = layout
    groups, count, _ = kin_mm.shape
    each = groups, 1, 1, 1
    places = kin_mm[:, None, None] + randn(groups, FACES, 1, count, 3) * between(3.5, 7, *each, 1)
    shifts = randn(2, groups, FACES, wearings, 1, 3) * between(1.3, 2.5, *each, 1)
    loudspeaker = loudspeaker_mm.reshape(*each, 3) + shifts[0]
    microphone = microphone_mm.reshape(*each, 3) + shifts[1]
    outward, back, direct = (
        path.square().sum(dim=4).sqrt()
        for path in (places - loudspeaker, places - microphone, loudspeaker - microphone)
    )

    strange = strangeness.reshape(each)
    curvature = randn(groups, FACES, 1, count, 1) * between(0, 0.45, *each, 1)
    focus = torch.tensor(FOCUS_MM).float() * curvature.exp()
    strength = (focus / (focus + back[..., None])).prod(dim=4).sqrt() * direct / outward
    uneven_db = 4 * randn(*each[:3], count) - between(-2, 10, *each)
    level_db = between(4, 10, *each) + strange * uneven_db
    present = torch.rand(*each[:3], count) > 0.4 * strange * _FAINT
    sign = torch.where(torch.rand(each) > 0.2 * strange, 1, -1)
    strength = (strength * torch.pow(10, level_db / 20) * present * sign)[..., None, :]
    phase = (outward + back - direct)[..., None, :] * (RADIANS_PER_MM_HZ * _HZ[:, None])
    return torch.complex(strength * phase.cos(), -strength * phase.sin())


@cache
def _ripples() -> Tensor:
    speed, start = torch.rand(2, 20_000, 1, 4, generator=torch.Generator().manual_seed(0))
    curves = torch.cos(2 * math.pi * (_ACROSS[:, None] * (0.5 + 2.5 * speed) + start)).sum(dim=2)
    return curves / (curves.amax(dim=1, keepdim=True) - curves.amin(dim=1, keepdim=True)) / 1.1


def _headset(groups: int, wearings: int) -> Tensor:
    """Its response in each wearing. Some change so much that their colour tells nothing."""
    each, worn = (groups, 1, 1), (groups, FACES, wearings)
    change_db = log_between(1.5, 6, *each, 1) * torch.where(torch.rand(*each, 1) < 0.25, 3, 1)
    tilt = _ACROSS * randn(*worn, 1) * between(-1, 0.7, *each, 1).clamp(min=0)
    seated_db = change_db * (0.3 * randn(*worn, 1)).exp() * (_ripple(worn) + tilt)
    replaced = (
        torch.rand(*worn, 1) < REPLACED_SHARE * (torch.arange(-wearings, 0) >= -TRIED)[:, None]
    )
    return torch.pow(
        10, (torch.where(replaced, _colour_db(worn), _colour_db(each)) + seated_db) / 20
    )


def _colour_db(shape: tuple[int, ...]) -> Tensor:
    return _ripple(shape) * between(2, 16, *shape, 1) + _ACROSS * between(-13, 7, *shape, 1)


def _ripple(shape: tuple[int, ...]) -> Tensor:
    return _ripples()[torch.randint(len(_ripples()), shape)]


def _front_end(phasors: Tensor, response: Tensor, talk: Talk) -> Moments:
    """What `f2seal.echo.cir` and `moments` make of them, to first order."""
    sources, weight, noise, posture = talk
    moving = torch.cat([phasors[..., :MOVING], -1j * phasors[..., :MOVING]], dim=4)
    still = 1 + phasors[..., MOVING:].sum(dim=4) + (moving * posture[..., None, :]).sum(dim=4)
    level = (still.real.square() + still.imag.square()) * response.square()
    mean_level = level.mean(dim=3, keepdim=True)
    response, level = response * mean_level.rsqrt(), level / mean_level
    inverse = 1 / (level + WEAK_BIN_FLOOR)
    unit = (level * inverse).mean(dim=3, keepdim=True)
    to_taps = (still.conj() * (response * inverse / unit))[..., None, :] * _TO_TAPS

    echoes = _parts((to_taps * (response * _HZ / CARRIER_HZ)[..., None, :]) @ moving)
    hiss = _parts(torch.cat([to_taps, 1j * to_taps], dim=4)) * math.sqrt(FREQUENCIES / 2)
    mixing = torch.cat([echoes, torch.linalg.cholesky(hiss @ hiss.mT)], dim=4)
    at_rest = _parts(((level * inverse / unit)[..., None, :] * _TO_TAPS).sum(dim=4, keepdim=True))
    at_rest[..., GAIN, :] = 0
    whole = torch.zeros(*weight.shape, CHANNELS, GUIDES + SOURCES)
    whole[..., :GUIDES, :GUIDES] = torch.eye(GUIDES)
    whole[..., GUIDES:, GUIDES:-1] = mixing - at_rest * mixing[..., GAIN : GAIN + 1, :]
    ducks = torch.rand(weight.shape) < between(-0.3, 1.1, len(weight), 1, 1)
    whole[..., GUIDES + GAIN, -1] = ducks * between(-0.7, -0.07, *weight.shape)
    return Moments(
        whole @ sources.float() @ whole.mT / STORED_TIMES,
        weight,
        noise * (level * (inverse / unit).square()).mean(dim=3),
        (level.unflatten(3, (COLOUR_BANDS, -1)).mean(dim=4) + WEAK_BIN_FLOOR).log(),
    )


def _parts(taps: Tensor) -> Tensor:
    """Complex (..., taps, columns) as real (..., PARTS, columns)."""
    return torch.stack([taps.real, taps.imag], dim=-2).reshape(*taps.shape[:-2], PARTS, -1)
