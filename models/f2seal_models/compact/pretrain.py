"""Rebuilds the comparator's weights: `python -m f2seal_models.compact.pretrain OUT.npz`."""

import sys
from collections import deque
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from f2seal.progress import Progress
from f2seal_models.compact.comparator import Comparator
from f2seal_models.compact.crowd import TRIED, draw_crowd
from f2seal_models.compact.face import MOST_WEARINGS
from f2seal_models.compact.muon import Muon
from f2seal_models.compact.signature import Signature
from f2seal_models.compact.styles import Styles, draw_styles

STYLES = 7000
STEPS = 13_000
LESSON_GROUPS = 160
USES, LESSONS_KEPT = 3, 400  # drawing a lesson takes about as long as learning from it
ENROLLED_WEARINGS = (1, 2, 3, 3, 4, 4, 4, 4, 4, 5, MOST_WEARINGS)
LEARNING_RATE = 3e-3


class Lesson(NamedTuple):
    traits: Tensor
    enrolled: Tensor
    tried: Tensor

    @classmethod
    def draw(cls, styles: Styles, groups: int, wearings: int) -> "Lesson":
        enrolled, tried = draw_crowd(styles, groups, wearings)
        signature = Signature.of(enrolled)
        return cls(signature.traits, signature.marks(enrolled), signature.marks(tried))

    def ratios(self, comparator: Comparator) -> tuple[Tensor, Tensor]:
        """The answers for new wearings of each wearer, and for strangers."""
        ratios = comparator(self.tried, comparator.expectations(self.enrolled, self.traits))
        return ratios[:, :TRIED], ratios[:, TRIED:]


def pretrain(comparator: Comparator, styles: Styles, steps: int, progress: Progress) -> None:
    weights = list(comparator.parameters())
    muon = Muon(each for each in weights if _is_matrix(each))
    adam = torch.optim.AdamW([each for each in weights if not _is_matrix(each)], weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        adam, LEARNING_RATE, steps, pct_start=0.03, anneal_strategy="linear", cycle_momentum=False
    )
    lessons: deque[Lesson] = deque(maxlen=LESSONS_KEPT)
    for step in range(steps):
        progress("Training", step, steps)
        if not step % USES or len(lessons) < LESSONS_KEPT:
            wearings = ENROLLED_WEARINGS[int(torch.randint(len(ENROLLED_WEARINGS), ()))]
            lessons.append(Lesson.draw(styles, LESSON_GROUPS, wearings))
        same, other = lessons[int(torch.randint(len(lessons), ()))].ratios(comparator)
        comparator.zero_grad()
        (nn.functional.softplus(-same) + nn.functional.softplus(other)).mean().backward()
        nn.utils.clip_grad_norm_(weights, 1)
        muon.step(adam.param_groups[0]["lr"])
        adam.step()
        schedule.step()


def _is_matrix(weights: Tensor) -> bool:
    return weights.dim() == 2 and min(weights.shape) > 1


def _report(stage: str, done: float, total: float | None) -> None:
    if not done % 1000:
        print(f"{stage}: {done} of {total}", file=sys.stderr)


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(0)
    with Path(sys.argv[1]).open("xb") as out:
        trained = Comparator()
        pretrain(trained, draw_styles(STYLES), STEPS, _report)
        np.savez(out, **{name: each.half().numpy() for name, each in trained.state_dict().items()})
