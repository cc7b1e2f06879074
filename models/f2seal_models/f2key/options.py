"""The options that can be refused before any capture is made."""

import math
import re

import torch

from f2seal.errors import F2SealError


def require_length(epochs: float | None, seconds: float | None) -> None:
    lengths = [length for length in (epochs, seconds) if length is not None]
    if len(lengths) > 1 or not all(0 < length < math.inf for length in lengths):
        raise F2SealError("train for a number of epochs or of seconds, above zero, and not both.")


def training_device(name: str) -> torch.device:
    if not (named := re.fullmatch(r"cpu|cuda(?::(0|[1-9]\d?))?", name)):
        raise F2SealError(f"cannot train on {name!r}. Choose cpu, cuda or cuda:N.")
    if name != "cpu" and int(named[1] or 0) >= torch.cuda.device_count():
        raise F2SealError(
            f"torch {torch.__version__} finds no GPU for {name}. Install a CUDA build of torch on "
            "a machine that has one, or train on the CPU with the small preset."
        )
    return torch.device(name)
