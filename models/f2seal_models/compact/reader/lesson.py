"""How well the reader does on a crowd, and what it should learn from that."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from f2seal_models.compact.reader.chance import TAKE_S
from f2seal_models.compact.reader.comparator import Expectations
from f2seal_models.compact.reader.crowd import ENROLLED, TRIED, Crowd
from f2seal_models.compact.reader.gestures import FACES
from f2seal_models.compact.reader.lips import MOVEMENTS, at_syllable_pace
from f2seal_models.compact.reader.moments import Swing
from f2seal_models.compact.reader.network import Reader
from f2seal_models.compact.reader.recall import Memory
from f2seal_models.compact.reader.seconds import Seconds
from f2seal_models.compact.reader.sight import Sight

STRANGERS = 2 * TRIED  # trials of each wearer, after the TRIED of their own
REVISED = 8  # of a wearer's trials
LIPS_READ = 4  # of a wearer's takes
LIPS_WEIGHT, SIZE_WEIGHT = 1.5, 0.01
USUAL_LOSS = 0.3  # of a group
RIDGE = 0.01


class Answers(NamedTuple):
    """Ratios, each (wearers, trials)."""

    own: Tensor
    strangers: Tensor


def answer(reader: Reader, crowd: Crowd) -> Answers:
    """Each wearer is tried on new wearings of their own face, and of the others in their group."""
    return Answers(*_tried(reader, crowd, *_met(reader, crowd)).split([TRIED, STRANGERS], dim=1))


def loss(reader: Reader, crowd: Crowd) -> Tensor:
    """Most trials are so easy that they teach nothing, so only a sample is worked backwards."""
    memory, expected = _met(reader, crowd)
    with torch.no_grad():
        ratios = _tried(reader, crowd, memory, expected)
    trials, pull = _worth_revising(ratios.detach())  # a trace knows nothing of `no_grad`
    wearers, takes = (rows.gather(1, trials) for rows in _trials(len(trials)))
    revised = _ratios(reader, _seen(reader, crowd, wearers, takes), memory, expected)
    return (pull * revised).sum(dim=1).mean() + _misread(reader, crowd, memory)


def _worth_revising(ratios: Tensor) -> tuple[Tensor, Tensor]:
    """Trials drawn in proportion to their errors, and the slope of the loss that each stands for.

    The loss is the root of each group's cross-entropy, so that hopeless headsets do not drown
    what the others have to teach.
    """
    share = torch.cat([torch.full((TRIED,), -1 / TRIED), torch.full((STRANGERS,), 1 / STRANGERS)])
    wrong = ratios * share.sign()
    by_group = (nn.functional.softplus(wrong) @ share.abs()).reshape(-1, FACES).mean(dim=1)
    heed = (USUAL_LOSS / (by_group + 0.05)).sqrt().repeat_interleave(FACES)[:, None]
    errors = (wrong.sigmoid() * share.abs()).cumsum(dim=1)
    stride = errors[:, -1:] / REVISED
    marks = stride * (torch.arange(REVISED) + torch.rand_like(stride))
    trials = torch.searchsorted(errors, marks).clamp(max=len(share) - 1)
    return trials, heed * stride * share.sign()[trials]


def _trials(wearers: int) -> tuple[Tensor, Tensor]:
    """Whose take, and which, each wearer is tried on: (wearers, TRIED + STRANGERS)."""
    wearer, trial = torch.arange(wearers)[:, None], torch.arange(TRIED + STRANGERS)
    other = torch.where(trial < TRIED, 0, 1 + trial % (FACES - 1))
    whose = wearer - wearer % FACES + (wearer + other) % FACES
    return whose, (ENROLLED + trial % TRIED).expand_as(whose)


def _seen(
    reader: Reader, crowd: Crowd, wearers: Tensor | slice, takes: Tensor | slice
) -> list[Tensor]:
    """The `Seconds` of these takes, end to end, and their guided moments."""
    *seen, guides = (rows[wearers, takes].flatten(1, 2) for rows in (*crowd.sight, crowd.guides))
    sight = Sight(*seen)
    swing = Swing.of(sight)
    return [*reader.seconds(sight, swing), swing.with_guides(guides)]


def _met(reader: Reader, crowd: Crowd) -> tuple[Memory, Expectations]:
    *enrolled, guided = _seen(reader, crowd, slice(None), slice(ENROLLED))
    wearing = crowd.wearing[:, :ENROLLED].repeat_interleave(TAKE_S, dim=1)
    members = (wearing[:, None] == torch.arange(ENROLLED)[:, None]).float()
    memory, wearings = reader.meet(Seconds(*enrolled), guided, members)
    return memory, reader.comparator.expectations(wearings, members.amax(dim=2, keepdim=True))


def _tried(reader: Reader, crowd: Crowd, memory: Memory, expected: Expectations) -> Tensor:
    wearers, takes = _trials(len(crowd.wearing))
    seen = [
        rows.unflatten(1, (-1, TAKE_S))[wearers, takes - ENROLLED].flatten(1, 2)
        for rows in _seen(reader, crowd, slice(None), slice(ENROLLED, None))
    ]
    return _ratios(reader, seen, memory, expected)


def _ratios(reader: Reader, seen: list[Tensor], memory: Memory, expected: Expectations) -> Tensor:
    recalled = reader.recall(Seconds(*seen[:-1]), memory)
    ratios: Tensor = reader.comparator(reader.places(recalled, seen[-1], _by_take), expected)
    return ratios[..., 0]


def _by_take(seconds: Tensor) -> Tensor:
    return torch.unflatten(seconds, 1, (-1, TAKE_S)).sum(dim=2)


def _misread(reader: Reader, crowd: Crowd, memory: Memory) -> Tensor:
    """The share of the gestures' variance that was not read, and how far the readings' is from 1.

    One linear map must take all of a wearer's readings to the truth, as enrolment will learn.
    Takes whose gain follows the mouth do not count, or its traces would be read as a mouth.
    """
    chosen = slice(ENROLLED, ENROLLED + LIPS_READ)
    seen = Sight(*(rows[:, chosen].flatten(1, 2) for rows in crowd.sight))
    recalled = reader.recall(reader.seconds(seen, Swing.of(seen)), memory)
    takes = Seconds(*(rows.reshape(-1, TAKE_S, rows.shape[2]) for rows in recalled))
    sight = Sight(*(rows[:, chosen].flatten(0, 1) for rows in crowd.sight))
    read = reader.lips(sight.parts, sight.trust, takes.features, takes, _by_take)

    swept = (sight.noise < 0.5).flatten(1)[:, None].float()
    counts = -nn.functional.max_pool1d(nn.functional.pad(-swept, (3, 3)), 7, 1)
    counts = counts * ~crowd.gain_tells[:, chosen].reshape(-1, 1, 1)
    truth = at_syllable_pace(crowd.gestures[:, chosen].flatten(0, 1))
    both = (torch.cat([read, truth], dim=1) * counts).unflatten(0, (-1, LIPS_READ))
    both = both.transpose(1, 2).flatten(2)
    moments = both @ both.mT / (counts.reshape(len(both), 1, -1).sum(dim=2, keepdim=True) + 1)
    own, shared = moments[:, :MOVEMENTS, :MOVEMENTS], moments[:, :MOVEMENTS, MOVEMENTS:]
    best = torch.linalg.solve_ex(own + RIDGE * torch.eye(MOVEMENTS), shared).result.detach()
    explained = (best * (2 * shared - own @ best - RIDGE * best)).sum(dim=1)
    total = moments.diagonal(dim1=1, dim2=2)[:, MOVEMENTS:] + 1e-4
    size = own.diagonal(dim1=1, dim2=2).mean(dim=1) + 1e-3
    unread: Tensor = (1 - explained / total).mean()
    size_error: Tensor = size.log().square().mean()
    return LIPS_WEIGHT * unread + SIZE_WEIGHT * size_error
