"""What a pair learns from: speech with its own echo, and with a forged one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from f2seal_models.compact.face import Face
from f2seal_models.compact.layout import NEAR_GAIN, NEAR_PARTS
from f2seal_models.compact.material import EchoSize, Material, forgeries, hissing
from f2seal_models.compact.reader.lips import MOVEMENTS
from f2seal_models.signals import noise_power

TAPS = NEAR_PARTS // 2
REFIT_RADIANS = (0.2, 1.2)
MISREAD = 0.5  # the SD of how much of one movement of the lips is read as another
UNREAD_SHARE = 0.1
VIGOUR_MEAN, VIGOUR_SPREAD = -0.2, 0.5  # of the log of how far the face moves
MOST_MORE_LEAKAGE_DB = 15.0
FIDGET = 0.4  # the SD of how much of another moment's movement is added
FIDGET_SLOTS = 9


@dataclass(frozen=True)
class Examples:
    """Each is (batch, rows, slots). `parts` and `lips` hold the true rows, then the forged ones."""

    parts: Tensor
    lips: Tensor
    snr_db: Tensor
    mel: Tensor
    speech: Tensor

    @classmethod
    def of(cls, wearing: Material, face: Face, size: EchoSize) -> "Examples":
        """`face` must not know this wearing, as it will not know those to come."""
        return cls.end_to_end(
            [
                cls(
                    torch.cat([match.parts, mismatch.parts], dim=1),
                    torch.cat([face.lips(match.sight), face.lips(mismatch.sight)], dim=1),
                    match.snr_db,
                    match.mel,
                    match.speech,
                )
                for _, match, mismatch in forgeries(wearing, size.floor)
            ]
        )

    @classmethod
    def end_to_end(cls, items: Sequence["Examples"]) -> "Examples":
        columns = zip(*(vars(item).values() for item in items), strict=True)
        return cls(*(torch.cat(tensors, dim=2) for tensors in columns))

    def pieces(self, slots: Tensor) -> "Examples":
        """A batch cut from the one recording here. slots: int64 (batch, length)."""
        slots = slots % self.mel.shape[2]
        return Examples(*(rows[0].T[slots].mT.contiguous() for rows in vars(self).values()))


def refitted(batch: Examples, size: EchoSize, rng: torch.Generator) -> Examples:
    """As if the headset had been put on again: the taps turned and mixed, and the lips misread."""
    items = len(batch.parts)

    def normal(*shape: int) -> Tensor:
        return torch.randn(items, *shape, generator=rng)

    least, most = REFIT_RADIANS
    radians = least + (most - least) * torch.rand(items, 1, generator=rng)
    turn = radians * (0.8 * normal(1) + 0.6 * normal(TAPS))
    mixing = torch.diag_embed(turn.cos().repeat_interleave(2, 1))
    real, imaginary = torch.arange(0, NEAR_PARTS, 2), torch.arange(1, NEAR_PARTS, 2)
    mixing[:, imaginary, real], mixing[:, real, imaginary] = turn.sin(), -turn.sin()
    shares = torch.outer(size.profile, size.profile) / size.profile.square().norm()
    mixing = (mixing + radians[..., None] / 2 * shares * normal(NEAR_PARTS, NEAR_PARTS)) * (
        0.2 * normal(1, 1)
    ).exp()
    parts = batch.parts.unflatten(1, (2, NEAR_PARTS)).clone()
    parts[:, :, NEAR_GAIN].clamp_(
        -2 * size.scale, 2 * size.scale
    )  # beyond this it is gain, not face

    misread = torch.eye(MOVEMENTS) + MISREAD * radians[..., None] * normal(MOVEMENTS, MOVEMENTS)
    misread *= (0.2 * normal(1, 1)).exp() * (torch.rand(items, 1, 1, generator=rng) > UNREAD_SHARE)
    lips = misread[:, None] @ batch.lips.unflatten(1, (2, MOVEMENTS))
    return replace(batch, parts=(mixing[:, None] @ parts).flatten(1, 2), lips=lips.flatten(1, 2))


def in_another_mood(batch: Examples, size: EchoSize, rng: torch.Generator) -> Examples:
    """A murmur hardly moves the face, and a shout drowns the echo. Neither is a still face."""
    shape = (len(batch.parts), 1, 1)
    vigour = (VIGOUR_MEAN + VIGOUR_SPREAD * torch.randn(shape, generator=rng)).exp()
    louder_db = MOST_MORE_LEAKAGE_DB * (2 * torch.rand(shape, generator=rng) - 1).relu()
    noise = noise_power(batch.snr_db)
    more_leakage = (noise - size.floor).relu() * (10 ** (louder_db / 10) - 1)
    scaled = noise * vigour**2
    wanted = torch.maximum((noise + more_leakage).clamp(max=1), scaled)
    return replace(
        batch,
        parts=hissing(batch.parts * vigour, wanted - scaled, rng),
        lips=batch.lips * vigour.sqrt(),  # the reader discounts some of the size
        snr_db=-10 * wanted.log10(),
    )


def fidgeting(batch: Examples, rng: torch.Generator) -> Examples:
    """With slow movement that has nothing to do with the speech, on true and forged echo alike."""
    share = FIDGET * torch.randn(len(batch.parts), 1, 1, generator=rng)

    def stirred(rows: Tensor) -> Tensor:
        elsewhere = rows.chunk(2, dim=1)[0].roll(1, 0).flip(2)
        slow = nn.functional.avg_pool1d(elsewhere, FIDGET_SLOTS, 1, FIDGET_SLOTS // 2)
        return rows + share * slow.repeat(1, 2, 1)

    return replace(batch, parts=stirred(batch.parts), lips=stirred(batch.lips))
