"""A wearing's features as tensors, and the forgeries made from them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from f2seal.speaker.features import Features, joined
from f2seal_models.cases import Case
from f2seal_models.compact.layout import NEAR, NEAR_GAIN, STEP_SLOTS
from f2seal_models.compact.reader.sight import Sight
from f2seal_models.signals import noise_power

DUB_SHIFTS = (0.29, 0.47, 0.71)  # as shares of the wearing's length


@dataclass(frozen=True)
class Material:
    """Each is (batch, rows, slots)."""

    echo: Tensor
    snr_db: Tensor
    mel: Tensor
    speech: Tensor
    colour: Tensor

    @classmethod
    def of(cls, blocks: Sequence[Features]) -> "Material":
        return cls(**{name: torch.from_numpy(rows)[None] for name, rows in joined(blocks).items()})

    @classmethod
    def end_to_end(cls, items: Sequence["Material"]) -> "Material":
        columns = zip(*(vars(item).values() for item in items), strict=True)
        return cls(*(torch.cat(tensors, dim=2) for tensors in columns))

    @property
    def slots(self) -> int:
        return self.echo.shape[2]

    @property
    def parts(self) -> Tensor:
        return self.echo[:, NEAR]

    @property
    def sight(self) -> Sight:
        return Sight.of(self.echo, self.snr_db, self.colour)

    def pieces(self, slots: Tensor) -> "Material":
        """A batch cut from the one recording here. slots: int64 (batch, length)."""
        return Material(*(rows[0].T[slots].mT.contiguous() for rows in vars(self).values()))


@dataclass(frozen=True)
class EchoSize:
    scale: float  # of the moving echo
    profile: Tensor  # (NEAR_PARTS,): how it is shared among the taps; unit length
    floor: float  # the noise when nothing leaks

    @classmethod
    def of(cls, material: Material) -> "EchoSize":
        noise = noise_power(material.snr_db[0, 0])
        spoken = material.speech[0, 0] > 0.5
        clean = spoken & (noise <= noise[spoken].quantile(0.7))
        power = 2.2 * material.parts[0][:, clean].square().median(dim=1).values  # robust variance
        power[NEAR_GAIN] = power[NEAR_GAIN + 1]
        by_tap = power.reshape(-1, 2).sum(dim=1) - 0.8 * noise[clean].median()
        by_tap = by_tap.clamp(min=max(0.01 * float(by_tap.max()), 1e-5))
        profile = (by_tap / by_tap.sum()).sqrt().repeat_interleave(2) / math.sqrt(2)
        return cls(float(by_tap.sum().sqrt()) / 2, profile, float(noise.quantile(0.2)))


def hissing(echo: Tensor, power: Tensor, rng: torch.Generator) -> Tensor:
    """With more noise: `power` in each tap, shared by its real and imaginary parts."""
    return echo + torch.randn(echo.shape, generator=rng) * (power / 2).sqrt()


def forgeries(wearing: Material, floor: float) -> Iterator[tuple[Case, Material, Material]]:
    """Its speech with its own echo, and with a still face or other moments of that echo.

    Speech leaks into the probe's band whoever plays it, so each is given the other's leakage:
    nothing but the face's movement then tells them apart. `floor` is the noise when nothing leaks.
    """
    rng = torch.Generator().manual_seed(0)
    noise = noise_power(wearing.snr_db)
    yield Case.REPLAY, wearing, replace(wearing, echo=hissing(0 * wearing.echo, noise, rng))
    leak = (noise - floor).clamp(min=0)
    for share in DUB_SHIFTS:
        shift = round(share * wearing.slots / STEP_SLOTS) * STEP_SLOTS
        echo, colour, other_leak = (r.roll(shift, 2) for r in (wearing.echo, wearing.colour, leak))
        both = replace(wearing, snr_db=-10 * (noise + other_leak).clamp(max=1).log10())
        match = replace(both, echo=hissing(wearing.echo, other_leak, rng))
        yield Case.DUB, match, replace(both, echo=hissing(echo, leak, rng), colour=colour)
