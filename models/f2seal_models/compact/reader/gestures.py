"""Invented talk, as movements of the face. No recording goes into it.

The faces of a group share a style. Shapes start (groups, FACES, takes).
"""

from typing import NamedTuple

import torch
from torch import Tensor, randn

from f2seal_models.compact.reader.chance import (
    between,
    fixed,
    happens,
    lessened,
    log_between,
    times_s,
    wander,
)
from f2seal_models.compact.reader.moments import GUIDES
from f2seal_models.compact.reader.reflectors import CARRIED_BY, MOVING
from f2seal_models.signals import blur

FACES = 8
UTTERANCES = 6  # at most, in a take
# How each gesture carries each of the simulator's POINTS: forward, left and up.
GESTURES = (
    # opening
    ((0, 0, 0.05), (-0.2, 0, -1), (0, 0, -0.4), (0, 0, -0.4), (-0.27, 0, -0.68)),
    # spreading
    ((-0.6, 0, 0.6), (-0.65, 0, -0.3), (-0.6, 0.9, 0.6), (-0.6, -0.9, 0.6), (0, 0, -0.2)),
    # the jaw against the lips
    ((0, 0, 0.15), (-0.45, 0, -0.2), (0, 0, -0.2), (0, 0, -0.2), (-0.4, 0, -1)),
    # smiling
    ((0, 0, 0.4), (0, 0, 0.5), (0, 0, 1), (0, 0, 1), (0, 0, 0.2)),
    # to one side
    ((0, 0.3, 0), (0, 0.55, 0), (0, 0.9, 0), (0, 0.9, 0), (0, 1, 0)),
)
ODD_WAYS = 7  # further movements, in directions drawn at random
DRIVES = len(GESTURES) + ODD_WAYS
IN_WORDS_MM = (2.6, 1.0, 0.42, 0.42, 0.45, *[0.12] * ODD_WAYS)  # usual SDs
IN_MOODS_MM = (1.5, 1.7, 3.6, 1.9, 2.2, *[0.28] * ODD_WAYS)  # and when acting out emotions


class Talk(NamedTuple):
    drives_mm: Tensor  # (..., DRIVES, SAMPLES)
    talking: Tensor  # (..., 1, SAMPLES), from 0 to 1


def draw_talk(groups: int, takes: int) -> Talk:
    style, each = (groups, 1, 1), (groups, FACES, takes)
    length_s = between(1.4, 3.2, *style, 1, 1) * between(0.9, 1.4, *each, 1, 1)
    starts = torch.arange(UTTERANCES)[:, None] - between(0, 1, *each, 1, 1)
    since_s = times_s() - (starts + 0.1 * randn(*each, UTTERANCES, 1)) * length_s
    begun = torch.sigmoid(since_s / log_between(0.04, 0.2, *style, 1, 1))
    within = begun - torch.nn.functional.pad(begun[..., 1:, :], (0, 0, 0, 1))

    pause_s = between(0.1, 0.4, *style, 1, 1)
    talking = torch.sigmoid((since_s.abs().amin(dim=3, keepdim=True) - pause_s) / 0.05)
    talking = talking * torch.sigmoid(8 * wander(0.6, *each, 1) + between(5, 35, *style, 1, 1))
    talking = talking * happens(0.98, *each, 1, 1)

    pace = between(0, 1.3, *style, 1, 1)
    words = wander(0.038, *each, DRIVES) * pace.cos() + wander(0.08, *each, DRIVES) * pace.sin()
    words = words + wander(0.25, *each, DRIVES) * between(0.1, 0.7, *style, DRIVES, 1)
    skew = between(0.01, 0.5, *style, 1, 1)  # lips that have met can close no further
    opening = (words[..., :1, :] * skew).clamp(max=1).expm1() / skew + between(0, 1.6, *style, 1, 1)
    others = words[..., 1:, :] + opening * 0.25 * randn(*style, DRIVES - 1, 1)
    words = torch.cat([opening, others], dim=3)

    acted = torch.where(
        happens(0.45, *style, 1, 1),
        between(0.6, 1.2, *style, 1, 1),
        log_between(0.05, 0.55, *style, 1, 1),
    )
    vigour = randn(*each, 1, UTTERANCES) + 0.6 * randn(*each, DRIVES, UTTERANCES)
    vigour = (vigour * (0.08 + 0.22 * acted)).exp() @ within
    in_words = fixed(IN_WORDS_MM)[:, None] * _varied(0.25, *style, DRIVES, 1)
    in_words = in_words * _varied(0.25, *style, 1, 1) * (0.9 + 0.45 * acted)
    restless = between(-0.2, 0.7, *style, 1, 1).clamp(min=0.02)
    moods = (randn(*each, DRIVES, UTTERANCES) + 0.3 * randn(*each, DRIVES, 1)) @ within
    moods = moods + wander(0.7, *each, DRIVES) * between(0.1, 0.5, *style, 1, 1)
    in_moods = fixed(IN_MOODS_MM)[:, None] * _varied(0.35, *style, DRIVES, 1) * acted
    spoken = words * vigour * torch.maximum(talking, restless * talking.amax(4, keepdim=True))
    return Talk(spoken * in_words + moods * in_moods, talking)


def draw_guides(talk: Talk, enrolled: int) -> Tensor:
    """What the speech tells of the opening and the spreading: (..., GUIDES, SAMPLES).

    Guides are fitted to the first, `enrolled` takes, and so follow later speech less well.
    """
    each, style = talk.talking.shape[:3], (len(talk.talking), 1, 1)
    told = (talk.drives_mm[..., :GUIDES, :] * talk.talking).flatten(0, 2)
    told = (told - blur(told, 5)).unflatten(0, each)
    told = told / (told.std(dim=(2, 4), keepdim=True) + 1e-3)
    turn = 0.4 * randn(*style, 1) * torch.where(happens(0.15, *style, 1), 4, 1)
    opening, spreading = told.unbind(3)
    first, second = (opening * to.cos() + spreading * to.sin() for to in (turn, turn + 1.57))
    told = torch.stack([first, second * randn(*style, 1).sign()], dim=3)
    audible = torch.cat([between(0.4, 0.9, *style, 1, 1), between(0, 0.75, *style, 1, 1)], dim=3)
    later = (torch.arange(each[2]) >= enrolled)[:, None, None] * between(0, 0.7, *style, 1, 1)
    doubt = (1 - audible**2 + later**2).sqrt() * _varied(0.2, *each, 1, 1)
    return told * audible + wander(0.06, *each, GUIDES) * (0.8 * talk.talking + 0.3) * doubt


def draw_loadings(strangeness: Tensor, plain: Tensor) -> Tensor:
    """How each drive carries each reflector along: (groups, FACES, DRIVES, MOVING, 3)."""
    groups, strange = len(strangeness), strangeness.reshape(-1, 1, 1, 1)
    shape = groups, len(GESTURES), len(GESTURES[0])
    moves = fixed(GESTURES) * _varied(0.2 + 0.2 * strange, *shape, 1) * _varied(0.15, *shape, 3)
    moves = moves + randn(*shape, 3) * (0.07 + 0.12 * strange)
    moves = torch.cat([moves, randn(groups, ODD_WAYS, shape[2], 3)], dim=1)
    cheeks = moves[:, :, 2:4] * between(0.15, 0.45, groups, 1, 1, 1)
    moves = torch.cat([moves, cheeks + 0.06 * randn(cheeks.shape)], dim=2)
    moves = moves @ (torch.eye(3) + 0.35 * strange * randn(groups, 1, 3, 3))

    # Each face has its own manner, in some groups hardly so.
    spread = 0.22 + strange[..., None] * between(-0.5, 0.15, groups, 1, 1, 1, 1).clamp(min=-0.22)
    spread = spread * lessened(plain, -0.5, 1).relu().reshape(-1, 1, 1, 1, 1)
    moves = moves * lessened(plain, 0.15, 2).reshape(-1, 1, 1, 1)  # skin slides along itself
    each = groups, FACES, moves.shape[2]
    manner = (torch.eye(3) + spread / 3 * randn(*each, 3, 3)) * _varied(spread, *each, 1, 3)
    carried = fixed(CARRIED_BY[:MOVING])
    return torch.einsum("gdpa,gfpba,rp->gfdrb", moves, manner, carried)


def _varied(spread: float | Tensor, *shape: int) -> Tensor:
    return (spread * randn(shape)).exp()
