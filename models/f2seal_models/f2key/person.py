"""One person's captures as tensors, and the clips that training cuts from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from f2seal.errors import F2SealError
from f2seal.speaker.features import Features, joined
from f2seal_models.f2key.pictures import PICTURE_SLOTS, Size
from f2seal_models.signals import noise_power

MIN_SPEECH_SHARE = 0.3  # of a picture
AXES = 4  # a face moves the profiles in few independent ways
OUTLINE_SLOTS = 4
UNSEEN_NOISE = 0.2  # of the movement; the clip removes most of what is fainter
MOST_TREMOR = 0.15  # of a speaking face's movement


@dataclass(frozen=True)
class Echo:
    profiles: Tensor  # (clips, channels, slots)
    snr_db: Tensor  # (clips, 1, slots)

    def still(self, other: "Echo") -> "Echo":
        """The same noise, and a faint trace of `other`'s movement: no face is quite still."""
        trace = MOST_TREMOR * torch.rand(len(self.profiles), 1, 1) * other.profiles
        return replace(self, profiles=trace + _hiss(trace.shape, noise_power(self.snr_db)))

    def with_leak_of(self, other: "Echo", floor: float) -> "Echo":
        """Speech leaks into the probe's band whoever plays it, so a forgery carries it too."""
        leak = (noise_power(other.snr_db) - floor).relu()
        snr_db = -10 * (noise_power(self.snr_db) + leak).clamp(max=1).log10()
        return Echo(self.profiles + _hiss(self.profiles.shape, leak), snr_db)


def _hiss(shape: torch.Size, power: Tensor) -> Tensor:
    """Noise as the profiles show it: a range cell spans three of their channels."""
    white = torch.randn(shape[0], shape[1] + 2, shape[2])
    return (white[:, :-2] + white[:, 1:-1] + white[:, 2:]) * (power / 6).sqrt()


class Person:
    """Wearings end to end. Each signal is (slots, rows).

    floor: the noise when nothing leaks.
    axes: (channels, AXES), the directions in which the profiles move most; `spread` is how far.
    starts: the first slot of every picture that lies within one wearing and holds speech.
    """

    def __init__(self, wearings: Sequence[Sequence[Features]]) -> None:
        inputs = joined([block for wearing in wearings for block in wearing])
        self.profiles, self.snr_db, self.fine_mel, speech = (
            torch.from_numpy(inputs[name].T.copy())
            for name in ("profiles", "snr_db", "fine_mel", "speech")
        )
        self.loudness = torch.from_numpy(inputs["mel"].mean(axis=0))
        noise, spoken = noise_power(self.snr_db[:, 0]), speech[:, 0] > 0.5
        clean = self.profiles[spoken & (noise <= noise[spoken].quantile(0.7))]
        movement = max(float(clean.square().mean(dim=0).max().sqrt()), 1e-3)
        self.floor = float(noise.quantile(0.2))
        self.size = Size(movement, max(1.5 * self.floor, (UNSEEN_NOISE * movement) ** 2))
        self.trusted = float(self.size.trust(self.snr_db[spoken]).mean())
        variance, axes = torch.linalg.eigh(clean.T @ clean / len(clean))
        self.axes, self.spread = axes[:, -AXES:], variance[-AXES:].clamp(min=1e-10).sqrt()

        slots = len(wearings[0][0].unheard)
        which = torch.repeat_interleave(torch.tensor([len(each) * slots for each in wearings]))
        unbroken = which[: 1 - PICTURE_SLOTS] == which[PICTURE_SLOTS - 1 :]
        share = speech[:, 0].unfold(0, PICTURE_SLOTS, 1).mean(dim=1)
        self.starts = (unbroken & (share >= MIN_SPEECH_SHARE)).nonzero()[:, 0]
        if not len(self.starts):
            raise F2SealError("the speech in a capture is too scattered. Read whole sentences.")

    @property
    def pictures(self) -> int:
        """In one epoch."""
        return -(-len(self.starts) // PICTURE_SLOTS)

    def draw(self, count: int) -> Tensor:
        return self.starts[torch.randint(len(self.starts), (count,))]

    def echo(self, starts: Tensor) -> Echo:
        return Echo(_cut(self.profiles, starts), _cut(self.snr_db, starts))

    def speech(self, starts: Tensor) -> Tensor:
        return _cut(self.fine_mel, starts)

    def outline(self, starts: Tensor) -> Tensor:
        """(clips, steps), of unit length: how the speech rises and falls."""
        steps = _cut(self.loudness[:, None], starts).reshape(len(starts), -1, OUTLINE_SLOTS).mean(2)
        return torch.nn.functional.normalize(steps - steps.mean(dim=1, keepdim=True))


def _cut(signal: Tensor, starts: Tensor) -> Tensor:
    return signal[starts[:, None] + torch.arange(PICTURE_SLOTS)].mT
