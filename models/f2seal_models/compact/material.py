"""A wearing's features as tensors, and the mismatches and variations made from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from f2seal.speaker.features import Features, joined
from f2seal.speaker.front_ends.taps import ROWS
from f2seal_models.compact.layout import GAIN, NEAR, PARTS
from f2seal_models.signals import noise_power

TAPS = PARTS // 2
REFIT_RADIANS = (0.2, 1.2)


@dataclass(frozen=True)
class Material:
    """Each is (batch, rows, slots)."""

    parts: Tensor
    snr_db: Tensor
    mel: Tensor
    speech: Tensor
    colour: Tensor

    @classmethod
    def of(cls, blocks: Sequence[Features]) -> "Material":
        rows = {k: torch.from_numpy(v)[None] for k, v in joined(blocks).items()}
        return cls(parts=rows.pop("echo")[:, NEAR], **rows)

    @classmethod
    def end_to_end(cls, items: Sequence["Material"]) -> "Material":
        columns = zip(*(vars(item).values() for item in items), strict=True)
        return cls(*(torch.cat(tensors, dim=2) for tensors in columns))

    @property
    def slots(self) -> int:
        return self.parts.shape[2]

    def as_evidence(self) -> Tensor:
        """The echo with the rows that the evidence has; those outside NEAR are not used."""
        return torch.nn.functional.pad(self.parts, (0, 0, NEAR.start, ROWS["echo"] - NEAR.stop))

    def pieces(self, slots: Tensor) -> "Material":
        """A batch cut from the one recording here. slots: int64 (batch, length)."""
        return Material(*(rows[0].T[slots].mT.contiguous() for rows in vars(self).values()))


@dataclass(frozen=True)
class EchoSize:
    scale: float  # of the moving echo
    profile: Tensor  # (PARTS,): how it is shared among the taps; unit length
    floor: float  # the noise when nothing leaks

    @classmethod
    def of(cls, material: Material) -> "EchoSize":
        noise = noise_power(material.snr_db[0, 0])
        spoken = material.speech[0, 0] > 0.5
        clean = spoken & (noise <= noise[spoken].quantile(0.7))
        power = 2.2 * material.parts[0][:, clean].square().median(dim=1).values  # robust variance
        power[GAIN] = power[GAIN + 1]
        by_tap = power.reshape(TAPS, 2).sum(dim=1) - 0.8 * noise[clean].median()
        by_tap = by_tap.clamp(min=max(0.01 * float(by_tap.max()), 1e-5))
        profile = (by_tap / by_tap.sum()).sqrt().repeat_interleave(2) / math.sqrt(2)
        return cls(float(by_tap.sum().sqrt()) / 2, profile, float(noise.quantile(0.2)))


def refitted(batch: Material, size: EchoSize, rng: torch.Generator) -> Material:
    """As if the headset had been put on again: the taps turned a little, and mixed a little."""
    items = len(batch.parts)

    def normal(*shape: int) -> Tensor:
        return torch.randn(items, *shape, generator=rng)

    least, most = REFIT_RADIANS
    radians = least + (most - least) * torch.rand(items, 1, generator=rng)
    turn = radians * (0.8 * normal(1) + 0.6 * normal(TAPS))
    mixing = torch.diag_embed(turn.cos().repeat_interleave(2, 1))
    real, imaginary = torch.arange(0, PARTS, 2), torch.arange(1, PARTS, 2)
    mixing[:, imaginary, real], mixing[:, real, imaginary] = turn.sin(), -turn.sin()
    shares = torch.outer(size.profile, size.profile) / size.profile.square().norm()
    mixing = (mixing + radians[..., None] / 2 * shares * normal(PARTS, PARTS)) * (
        0.2 * normal(1, 1)
    ).exp()
    parts = batch.parts.clone()
    parts[:, GAIN].clamp_(-2 * size.scale, 2 * size.scale)  # beyond this it is gain, not face
    return replace(batch, parts=mixing @ parts)


def match_and_mismatch(
    batch: Material, other: Material, still: Tensor, floor: float, rng: torch.Generator
) -> tuple[Material, Material]:
    """The speech of `batch` with its own echo, and with `other`'s or, where `still`, with none.

    Speech leaks into the probe's band whoever plays it, so each is given the other's leakage:
    nothing but the face's movement then tells them apart.
    """
    noise = noise_power(batch.snr_db)
    own_leak = torch.where(still, noise, (noise - floor).clamp(min=0))
    other_leak = (noise_power(other.snr_db) - floor).clamp(min=0) * ~still
    hiss = torch.randn(batch.parts.shape, generator=rng)
    snr_db = -10 * (noise + other_leak).log10()
    return (
        replace(batch, parts=batch.parts + hiss * (other_leak / 2).sqrt(), snr_db=snr_db),
        replace(batch, parts=other.parts * ~still + hiss * (own_leak / 2).sqrt(), snr_db=snr_db),
    )
