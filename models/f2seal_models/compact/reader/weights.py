"""The reader's trained weights, in half precision."""

from importlib.resources import files
from typing import IO

import numpy as np
import torch

from f2seal_models.compact.reader.network import Reader

SHIPPED = "weights.npz"


def pretrained() -> Reader:
    with (files(__package__) / SHIPPED).open("rb") as file:
        return load(file)


def load(file: IO[bytes]) -> Reader:
    reader = Reader()
    with np.load(file, allow_pickle=False) as npz:
        reader.load_state_dict({name: torch.tensor(npz[name]).float() for name in npz})
    return reader.requires_grad_(False)


def save(reader: Reader, file: IO[bytes]) -> None:
    weights = reader.state_dict().items()
    np.savez(file, **{name: each.half().cpu().numpy() for name, each in weights})
