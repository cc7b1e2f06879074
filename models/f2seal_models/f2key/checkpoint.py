"""Training as it stood at one moment, in one file of plain arrays."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from f2seal.errors import F2SealError
from f2seal_formats import atomic_write
from f2seal_models.f2key.trainer import Trainer


@dataclass(frozen=True)
class Place:
    stage: int = 0
    spent: float = 0.0  # of that stage's steps or seconds


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: bytes  # a digest of the captures and the options

    def save(self, trainer: Trainer, place: Place) -> None:
        arrays = {name: tensor.detach().cpu().numpy() for name, tensor in _tensors(trainer)}
        arrays |= {
            "run": np.frombuffer(self.run, np.uint8),
            "place": np.array([place.stage, place.spent], float),
            "random": torch.get_rng_state().numpy(),
        }
        with atomic_write(self.path, overwrite=True, mode=0o600) as file:
            np.savez(file, allow_pickle=False, **arrays)

    def resume(self, trainer: Trainer) -> Place:
        """Where training stood. A new file is written at once, so that a bad path costs nothing."""
        if not self.path.exists():
            self.save(trainer, Place())
            return Place()
        try:
            with self.path.open("rb") as file, np.lib.npyio.NpzFile(file) as saved:
                if saved["run"].tobytes() != self.run:
                    raise F2SealError(
                        f"{self.path} is the checkpoint of other captures or options. Give the "
                        "same ones to resume it, or name another file."
                    )
                _load(trainer, {name: torch.from_numpy(saved[name]) for name in saved.files})
                stage, spent = saved["place"]
                return Place(int(stage), float(spent))
        except (zipfile.BadZipFile, EOFError, LookupError, RuntimeError, ValueError) as error:
            raise F2SealError(
                f"{self.path} is not a checkpoint, or is damaged. Nothing was changed."
            ) from error


def _tensors(trainer: Trainer) -> Iterator[tuple[str, Tensor]]:
    yield from trainer.state_dict().items()
    for number, optimiser in enumerate(trainer.optimisers.values()):
        for index, moments in optimiser.state_dict()["state"].items():
            for name, tensor in moments.items():
                yield f"adam/{number}/{index}/{name}", tensor


def _load(trainer: Trainer, saved: dict[str, Tensor]) -> None:
    trainer.load_state_dict({name: saved[name] for name in trainer.state_dict()})
    for number, optimiser in enumerate(trainer.optimisers.values()):
        state: dict[int, dict[str, Tensor]] = {}
        weights = [weight for group in optimiser.param_groups for weight in group["params"]]
        for key, tensor in saved.items():
            if key.startswith(f"adam/{number}/"):
                _, _, index, name = key.split("/")
                if name != "step":  # fused Adam takes moments to lie in memory as the weights do
                    tensor = torch.empty_like(weights[int(index)]).copy_(tensor)
                state.setdefault(int(index), {})[name] = tensor
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    torch.set_rng_state(saved["random"])
