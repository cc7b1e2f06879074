"""A second of echo, seen against the seconds that its supposed wearer enrolled."""

from typing import NamedTuple

from torch import Tensor, nn

from f2seal.echo.cir import COLOUR_BANDS
from f2seal_models.compact.reader.layers import WIDTH, Gated, dot, evened
from f2seal_models.compact.reader.seconds import Seconds

HEADS = 6


class Memory(NamedTuple):
    """Of a batch of wearers."""

    colour: Tensor  # (wearers, 1, COLOUR_BANDS): the usual one, which is mostly the headset's
    gain: Tensor  # (wearers, 1, WIDTH)
    shift: Tensor
    keys: Tensor  # (wearers, HEADS, seconds, WIDTH / HEADS)
    appeal: Tensor  # (wearers, HEADS, 1, seconds)


class Recall(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_colour = nn.Linear(COLOUR_BANDS, WIDTH, bias=False)
        self.from_spread = nn.Linear(WIDTH, WIDTH)
        self.know = nn.Sequential(Gated(), Gated())
        self.to_gain, self.to_shift = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.before, self.after = Gated(), Gated()
        self.to_key = nn.Linear(WIDTH, WIDTH, bias=False)
        self.from_miss = nn.Linear(WIDTH, WIDTH, bias=False)

    def memorise(self, enrolled: Seconds, members: Tensor) -> tuple[Memory, Seconds]:
        """And the enrolled seconds, each seen against those of the other wearings.

        members: (wearers, wearings, seconds), 1 where a second is of that wearing.
        """
        share = members * enrolled.weight.mT
        share = share / (share.sum(dim=2, keepdim=True) + 1e-3)
        overall = share.sum(dim=1, keepdim=True) / share.sum(dim=(1, 2), keepdim=True)
        colour = (overall.mT * enrolled.colour).sum(dim=1, keepdim=True)
        enrolled = self._recoloured(enrolled, colour)
        features = enrolled.features
        centre = overall @ features
        spread = self.know[0](centre + self.from_spread(share @ features - centre))
        worn = share.sum(dim=2)[:, None]
        known = evened(self.know[1]((worn / worn.sum(dim=2, keepdim=True)) @ spread))
        gain, shift = 1 + self.to_gain(known) / 2, self.to_shift(known) - centre / 2

        hidden = self.before(features * gain + shift)
        keys = self._keys(hidden)
        appeal = (enrolled.weight.mT[:, None] + 1e-9).log() - dot(keys, keys).mT / 2
        memory = Memory(colour, gain, shift, keys, appeal)
        elsewhere = memory._replace(appeal=appeal - 100 * (members.mT @ members)[:, None])
        return memory, enrolled._replace(features=self._recalled(hidden, keys, elsewhere))

    def forward(self, seconds: Seconds, memory: Memory) -> Seconds:
        seconds = self._recoloured(seconds, memory.colour)
        hidden = self.before(seconds.features * memory.gain + memory.shift)
        return seconds._replace(features=self._recalled(hidden, self._keys(hidden), memory))

    def _recoloured(self, seconds: Seconds, usual: Tensor) -> Seconds:
        change = seconds.colour - usual
        change = 3 * (change - change.mean(dim=2, keepdim=True))
        return seconds._replace(features=seconds.features + self.from_colour(change), colour=change)

    def _keys(self, hidden: Tensor) -> Tensor:
        keys: Tensor = self.to_key(evened(hidden))
        return keys.reshape(int(hidden.shape[0]), -1, HEADS, WIDTH // HEADS).transpose(1, 2)

    def _recalled(self, hidden: Tensor, keys: Tensor, memory: Memory) -> Tensor:
        """Each head adds how far a second lies from the enrolled ones that are most like it."""
        likeness = keys @ memory.keys.transpose(2, 3) + memory.appeal
        miss = keys - likeness.softmax(dim=3) @ memory.keys
        miss = miss.transpose(1, 2).reshape(int(hidden.shape[0]), -1, WIDTH)
        recalled: Tensor = self.after(hidden + self.from_miss(miss))
        return recalled
