"""Rebuilds the reader's weights: `python -m f2seal_models.compact.reader.pretrain OUT.npz`."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor, nn

from f2seal.progress import Progress
from f2seal_models.compact.reader.crowd import draw_crowd
from f2seal_models.compact.reader.lesson import answer
from f2seal_models.compact.reader.muon import Muon
from f2seal_models.compact.reader.network import Reader
from f2seal_models.compact.reader.weights import save

STEPS, GROUPS = 10_500, 96
LEARNING_RATE = 3e-3
RISING = 0.02  # of the steps; the rate falls to nothing in the rest


def pretrain(reader: Reader, steps: int, groups: int, progress: Progress) -> None:
    """Every step has a new crowd: one that is shown even three times is learnt by heart."""
    weights = list(reader.parameters())
    muon = Muon(each for each in weights if _is_matrix(each))
    adam = torch.optim.AdamW([each for each in weights if not _is_matrix(each)], betas=(0.9, 0.99))
    device = torch.get_default_device()  # each thread has its own
    with ThreadPoolExecutor(1, initializer=lambda: torch.set_default_device(device)) as inventor:
        drawn = inventor.submit(draw_crowd, groups)
        for step in range(steps):
            progress("Training", step, steps)
            crowd, drawn = drawn.result(), inventor.submit(draw_crowd, groups)
            reader.zero_grad()
            answer(reader, crowd).loss.backward()
            nn.utils.clip_grad_norm_(weights, 1)
            done = (step + 0.5) / steps
            rate = adam.param_groups[0]["lr"] = LEARNING_RATE * min(done / RISING, 1 - done)
            muon.step(rate)
            adam.step()


def _is_matrix(weights: Tensor) -> bool:
    return weights.dim() == 2 and min(weights.shape) > 1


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
