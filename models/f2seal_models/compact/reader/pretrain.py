"""Rebuilds the reader's weights: `python -m f2seal_models.compact.reader.pretrain OUT.npz`."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import nn

from f2seal.progress import Progress
from f2seal_models.compact.muon import Muon
from f2seal_models.compact.reader.crowd import draw_crowd
from f2seal_models.compact.reader.lesson import answer
from f2seal_models.compact.reader.network import Reader
from f2seal_models.compact.reader.weights import save

STEPS, GROUPS = 10_500, 96
LEARNING_RATE, DECAY = 3e-3, 0.03
RISING = 0.02  # of the steps


def pretrain(reader: Reader, steps: int, groups: int, progress: Progress) -> None:
    """Every step has a new crowd: one that is shown even three times is learnt by heart."""
    muon = Muon(reader, steps, rate=LEARNING_RATE, rising=RISING, decay=DECAY)
    device = torch.get_default_device()  # each thread has its own
    with ThreadPoolExecutor(1, initializer=lambda: torch.set_default_device(device)) as inventor:
        drawn = inventor.submit(draw_crowd, groups)
        for step in range(steps):
            progress("Training", step, steps)
            crowd, drawn = drawn.result(), inventor.submit(draw_crowd, groups)
            reader.zero_grad()
            answer(reader, crowd).loss.backward()
            nn.utils.clip_grad_norm_(reader.parameters(), 1)
            muon.step()


def _report(stage: str, done: float, total: float | None) -> None:
    if not done % 500:
        print(f"{stage}: {done} of {total}", file=sys.stderr)


if __name__ == "__main__":
    if torch.cuda.is_available():
        torch.set_default_device("cuda")
        torch.set_float32_matmul_precision("high")
    torch.manual_seed(0)
    with Path(sys.argv[1]).open("xb") as out:
        trained = Reader()
        pretrain(trained, STEPS, GROUPS, _report)
        save(trained, out)
