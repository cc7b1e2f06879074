"""Rebuilds the comparator's weights: `python -m f2seal_models.compact.pretrain OUT.npz`."""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from f2seal.progress import Progress
from f2seal_models.compact.comparator import Comparator
from f2seal_models.compact.crowd import FACES, WEARINGS, draw_group
from f2seal_models.compact.moments import Moments
from f2seal_models.compact.signature import Signature

GROUPS = 7000
STEPS = 24_000
BATCH = 48
TRIALS = 6  # of each kind, for each wearer in a batch
ENROLLED_WEARINGS = (1, 2, 3, 3, 3, 4, 4, 4, 4, 5)


def pretrain(groups: int, steps: int, progress: Progress) -> Comparator:
    torch.manual_seed(0)
    drawn = []
    for group in range(groups):
        progress("Inventing faces", group, groups)
        drawn.append(draw_group())
    crowd = Moments(*map(torch.stack, zip(*drawn, strict=True)))

    comparator = Comparator()
    optimiser = torch.optim.AdamW(comparator.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 2e-3, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    for step in range(steps):
        progress("Training", step, steps)
        same, other = trial_ratios(comparator, crowd, BATCH)
        optimiser.zero_grad()
        (nn.functional.softplus(-same).mean() + nn.functional.softplus(other).mean()).backward()
        nn.utils.clip_grad_norm_(comparator.parameters(), 2)
        optimiser.step()
        schedule.step()
    return comparator


def trial_ratios(comparator: Comparator, crowd: Moments, wearers: int) -> tuple[Tensor, Tensor]:
    """The answers for new wearings of random wearers, and for the strangers in their groups."""
    group = torch.randint(len(crowd.weight), (wearers, 1))
    faces, wearings = torch.rand(wearers, FACES).argsort(), torch.rand(wearers, WEARINGS).argsort()
    enrolled = ENROLLED_WEARINGS[int(torch.randint(len(ENROLLED_WEARINGS), ()))]
    known, tried = [], []
    for values in crowd:
        own = values[group, faces[:, :1], wearings]
        others = values[group[..., None], faces[:, 1:, None], wearings[:, None, :2], 0]
        known.append(own[:, :enrolled].flatten(1, 2))
        tried.append(
            torch.cat([own[:, enrolled:].flatten(1, 2)[:, :TRIALS], others.flatten(1, 2)], 1)
        )
    signature = Signature.of(Moments(*known), enrolled)
    ratios = comparator(
        signature.departures(Moments(*tried)), comparator.expectations(signature.traits)
    )
    return ratios[:, :TRIALS], ratios[:, TRIALS:]


def _report(stage: str, done: float, total: float | None) -> None:
    if not done % 1000:
        print(f"{stage}: {done} of {total}", file=sys.stderr)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with Path(sys.argv[1]).open("xb") as out:
        state = pretrain(GROUPS, STEPS, _report).state_dict()
        np.savez(out, **{name: weights.half().numpy() for name, weights in state.items()})
