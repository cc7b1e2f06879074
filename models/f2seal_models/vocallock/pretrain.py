"""Rebuilds the weights that ship: python -m f2seal_models.vocallock.pretrain OUT.npz"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from f2seal_models.vocallock.crowd import invent_clip, invent_phrase
from f2seal_models.vocallock.ednn import Ednn, Pretrained
from f2seal_models.vocallock.mixture import Mixture

PHRASES = 300
PEOPLE = 8000
STEPS = 11_000
BATCH = 16
PIECE_SLOTS = 80
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.05
MOUTH_WEIGHT = 5.0  # against the sum over the coefficients
BACKGROUND_PEOPLE = 1000

Report = Callable[[int, float, float], None]


def invent_crowd(people: int, phrases: int) -> list[Tensor]:
    """Everyone's series, MFCC and mouth, in half precision."""
    rng = np.random.default_rng(0)
    said = [invent_phrase(number) for number in range(phrases)]
    clips = ([part.half() for part in invent_clip(said, rng)] for _ in range(people))
    return [torch.stack(parts) for parts in zip(*clips, strict=True)]


def pretrain(crowd: Sequence[Tensor], steps: int, report: Report) -> Pretrained:
    torch.manual_seed(0)
    ednn = Ednn().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(ednn.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
    people, slots = len(crowd[0]), crowd[0].shape[-1]
    for step in range(steps):
        chosen, first = torch.randint(people, (BATCH,)), torch.randint(slots - PIECE_SLOTS, ())
        series, *wanted = (part[chosen, ..., first : first + PIECE_SLOTS].float() for part in crowd)
        mfcc, mouth = (
            ((made - true) ** 2).sum(dim=1).mean()
            for made, true in zip(ednn(series), wanted, strict=True)
        )
        optimiser.zero_grad()
        (mfcc + MOUTH_WEIGHT * mouth).backward()
        torch.nn.utils.clip_grad_norm_(ednn.parameters(), 5.0)
        optimiser.step()
        schedule.step()
        report(step, mfcc.item(), mouth.item())
    ednn.requires_grad_(False).eval()
    moving = crowd[0][:BACKGROUND_PEOPLE][crowd[2][:BACKGROUND_PEOPLE].any(dim=2)[:, 0]]
    frames = torch.cat([ednn(batch.float())[0][..., 5::10] for batch in moving.split(BATCH)])
    return Pretrained(ednn, Mixture.fit(frames.mT.flatten(0, 1).double().numpy()))


def _print_sometimes(step: int, mfcc: float, mouth: float) -> None:
    if step % 1000 == 0:
        print(
            f"step {step}: squared error {mfcc:.2f} in MFCC, {mouth:.2f} in the mouth", flush=True
        )


if __name__ == "__main__":
    (out,) = sys.argv[1:]
    torch.set_num_threads(1)
    pretrain(invent_crowd(PEOPLE, PHRASES), STEPS, _print_sometimes).save(Path(out))
