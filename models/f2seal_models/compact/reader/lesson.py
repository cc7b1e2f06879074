"""How well the reader does on a crowd."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from f2seal_models.compact.reader.chance import TAKE_S
from f2seal_models.compact.reader.crowd import ENROLLED, TRIED, Crowd
from f2seal_models.compact.reader.gestures import FACES
from f2seal_models.compact.reader.lips import MOVEMENTS, at_syllable_pace
from f2seal_models.compact.reader.moments import Swing
from f2seal_models.compact.reader.network import Reader
from f2seal_models.compact.reader.seconds import Seconds
from f2seal_models.compact.reader.sight import Sight

LIPS_WEIGHT, SIZE_WEIGHT = 3.0, 0.02
RIDGE = 0.01


class Answers(NamedTuple):
    own: Tensor  # (wearers, TRIED): the ratios for new wearings
    strangers: Tensor
    unread: Tensor  # (wearers, 2): the share of each gesture's variance that was not read
    size_error: Tensor  # of the readings, which should have a variance of 1

    @property
    def loss(self) -> Tensor:
        faces = nn.functional.softplus(-self.own) + nn.functional.softplus(self.strangers)
        return faces.mean() + LIPS_WEIGHT * self.unread.mean() + SIZE_WEIGHT * self.size_error


def answer(reader: Reader, crowd: Crowd) -> Answers:
    """Each wearer is tried on new wearings of their own face, and of the other in their group."""
    sight = Sight(*(rows.flatten(1, 2) for rows in crowd.sight))
    swing = Swing.of(sight)
    everything = [*reader.seconds(sight, swing), swing.with_guides(crowd.guides.flatten(1, 2))]
    enrolled, own = zip(*(rows.split(ENROLLED * TAKE_S, 1) for rows in everything), strict=True)
    wearing = crowd.wearing[:, :ENROLLED].repeat_interleave(TAKE_S, dim=1)
    members = (wearing[:, None] == torch.arange(ENROLLED)[:, None]).float()
    memory, wearings = reader.meet(Seconds(*enrolled[:-1]), enrolled[-1], members)
    expected = reader.comparator.expectations(wearings, members.amax(dim=2, keepdim=True))

    others = (rows.unflatten(0, (-1, FACES)).flip(1).flatten(0, 1) for rows in own)
    *tried, guided = (torch.cat(both, dim=1) for both in zip(own, others, strict=True))
    recalled = reader.recall(Seconds(*tried), memory)
    ratios = reader.comparator(reader.places(recalled, guided, _by_take), expected)[..., 0]

    sight = Sight(*(rows[:, ENROLLED:].flatten(0, 1) for rows in crowd.sight))
    takes = Seconds(*(r.unflatten(1, (-1, TAKE_S))[:, :TRIED].flatten(0, 1) for r in recalled))
    read = reader.lips(sight.parts, sight.trust, takes.features, takes, _by_take)
    return Answers(ratios[:, :TRIED], ratios[:, TRIED:], *_unread(read, sight, crowd))


def _by_take(seconds: Tensor) -> Tensor:
    return torch.unflatten(seconds, 1, (-1, TAKE_S)).sum(dim=2)


def _unread(read: Tensor, sight: Sight, crowd: Crowd) -> tuple[Tensor, Tensor]:
    """One linear map must take all of a wearer's readings to the truth, as enrolment will learn.

    Takes whose gain follows the mouth do not count, or its traces would be read as a mouth.
    """
    swept = (sight.noise < 0.5).flatten(1)[:, None].float()
    counts = -nn.functional.max_pool1d(nn.functional.pad(-swept, (3, 3)), 7, 1)
    counts = counts * ~crowd.gain_tells[:, ENROLLED:].reshape(-1, 1, 1)
    truth = at_syllable_pace(crowd.gestures[:, ENROLLED:].flatten(0, 1))
    both = (torch.cat([read, truth], dim=1) * counts).unflatten(0, (-1, TRIED))
    both = both.transpose(1, 2).flatten(2)
    moments = both @ both.mT / (counts.reshape(len(both), 1, -1).sum(dim=2, keepdim=True) + 1)
    own, shared = moments[:, :MOVEMENTS, :MOVEMENTS], moments[:, :MOVEMENTS, MOVEMENTS:]
    best = torch.linalg.solve(own + RIDGE * torch.eye(MOVEMENTS), shared).detach()
    explained = (best * (2 * shared - own @ best - RIDGE * best)).sum(dim=1)
    total = moments.diagonal(dim1=1, dim2=2)[:, MOVEMENTS:] + 1e-4
    size = own.diagonal(dim1=1, dim2=2).mean(dim=1) + 1e-3
    return 1 - explained / total, size.log().square().mean()
