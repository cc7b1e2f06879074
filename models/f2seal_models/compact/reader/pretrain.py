"""Trains the reader on invented faces, on a CUDA device if there is one.

It leaves weights.npz in the folder. After an interruption, the same command carries on.
"""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from f2seal_formats import atomic_write
from f2seal_models.compact.muon import Muon
from f2seal_models.compact.reader import weights
from f2seal_models.compact.reader.compiled import compiled, multiply_in_bfloat16
from f2seal_models.compact.reader.crowd import Crowd, draw_crowd
from f2seal_models.compact.reader.lesson import answer, loss
from f2seal_models.compact.reader.network import Reader

STEPS, GROUPS = 16_000, 24
LEARNING_RATE, FURTHER_RATE, DECAY = 3e-3, 1.3e-3, 0.03
RISING = 0.02  # of the steps
SAVED_EVERY = 250  # steps


def pretrain(reader: Reader, steps: range, groups: int, rate: float) -> Iterator[int]:
    """Gives the count of steps done after each. They may start part of the way through.

    Every step has a new crowd: one that is shown even three times is learnt by heart.
    """
    reader.requires_grad_()
    draw: Callable[[], Crowd] = partial(draw_crowd, groups)
    lesson: Callable[[Crowd], Tensor] = partial(loss, reader)
    if torch.get_default_device().type == "cuda":
        multiply_in_bfloat16(reader)
        draw = compiled(draw)
        lesson = compiled(lesson, draw())
    muon = Muon(reader, steps, rate=rate, rising=RISING, decay=DECAY)
    for step in steps:
        reader.zero_grad()
        lesson(draw()).backward()
        nn.utils.clip_grad_norm_(reader.parameters(), 1)
        for each in reader.parameters():
            assert each.grad is not None
            each.grad.nan_to_num_()  # one freak among millions of faces must not end the run
        muon.step()
        yield step + 1


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--groups", type=int, default=GROUPS, help="of faces, in each step")
    parser.add_argument("--further", action="store_true", help="start from the shipped weights")
    options = parser.parse_args(arguments)
    if (out := options.folder / weights.SHIPPED).exists():
        parser.error(f"{out} exists already")
    options.folder.mkdir(parents=True, exist_ok=True)
    if torch.cuda.is_available():
        torch.set_default_device("cuda")
        torch.set_float32_matmul_precision("high")
        torch.backends.cuda.preferred_linalg_library("cusolver")

    torch.manual_seed(0)
    exam = draw_crowd(options.groups)
    torch.seed()  # with a fixed seed, a run that carries on would meet the same faces again
    reader = weights.pretrained() if options.further else Reader()
    rate, first = FURTHER_RATE if options.further else LEARNING_RATE, 0
    if saved := max(options.folder.glob("after-*.npz"), default=None):
        with saved.open("rb") as file:
            reader, first = weights.load(file), int(saved.stem.removeprefix("after-"))
    for done in pretrain(reader, range(first, options.steps), options.groups, rate):
        if not done % SAVED_EVERY:
            print(f"{done} of {options.steps}: {_marked(reader, exam)}", file=sys.stderr)
            earlier, saved = saved, options.folder / f"after-{done:08}.npz"
            _save(reader, saved)
            if earlier:
                earlier.unlink()
    _save(reader, out)


@torch.no_grad()
def _marked(reader: Reader, exam: Crowd) -> str:
    own, strangers = answer(reader, exam)
    entropy = (nn.functional.softplus(-own).mean() + nn.functional.softplus(strangers).mean()) / 2
    return f"cross-entropy {entropy:.4f} on unseen faces"


def _save(reader: Reader, path: Path) -> None:
    with atomic_write(path) as file:
        weights.save(reader, file)


if __name__ == "__main__":
    main()
