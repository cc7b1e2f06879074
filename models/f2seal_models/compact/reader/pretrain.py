"""Trains the reader on invented faces, on a CUDA device if there is one."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import nn

from f2seal.progress import Progress
from f2seal_models.compact.muon import Muon
from f2seal_models.compact.reader.crowd import draw_crowd
from f2seal_models.compact.reader.lesson import loss
from f2seal_models.compact.reader.network import Reader
from f2seal_models.compact.reader.weights import pretrained, save

STEPS, GROUPS = 16_000, 24
LEARNING_RATE, FURTHER_RATE, DECAY = 3e-3, 1.3e-3, 0.03
RISING = 0.02  # of the steps


def pretrain(reader: Reader, steps: int, groups: int, rate: float, progress: Progress) -> None:
    """Every step has a new crowd: one that is shown even three times is learnt by heart."""
    muon = Muon(reader.requires_grad_(), steps, rate=rate, rising=RISING, decay=DECAY)
    device = torch.get_default_device()  # each thread has its own
    with ThreadPoolExecutor(1, initializer=lambda: torch.set_default_device(device)) as inventor:
        drawn = inventor.submit(draw_crowd, groups)
        for step in range(steps):
            progress("Training", step, steps)
            crowd, drawn = drawn.result(), inventor.submit(draw_crowd, groups)
            reader.zero_grad()
            loss(reader, crowd).backward()
            nn.utils.clip_grad_norm_(reader.parameters(), 1)
            muon.step()


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a new .npz file")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--groups", type=int, default=GROUPS, help="of faces, in each step")
    parser.add_argument("--further", action="store_true", help="start from the shipped weights")
    options = parser.parse_args(arguments)
    if torch.cuda.is_available():
        torch.set_default_device("cuda")
        torch.set_float32_matmul_precision("high")
    torch.seed()  # with a fixed seed, further training would meet the same faces again
    reader, rate = (pretrained(), FURTHER_RATE) if options.further else (Reader(), LEARNING_RATE)
    with options.out.open("xb") as out:
        pretrain(reader, options.steps, options.groups, rate, _report)
        save(reader, out)


def _report(stage: str, done: float, total: float | None) -> None:
    if not done % 500:
        print(f"{stage}: {done} of {total}", file=sys.stderr)


if __name__ == "__main__":
    main()
