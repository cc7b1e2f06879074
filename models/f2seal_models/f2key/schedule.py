"""The stages of training, how long each lasts, and running them from where a checkpoint stood."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from f2seal.progress import Progress
from f2seal_models.f2key.checkpoint import Checkpoint, Place
from f2seal_models.f2key.trainer import Trainer
from f2seal_models.f2key.triplets import BATCH

EPOCHS = 200  # F²Key §7
PRETRAINING = 0.2  # as many epochs; the paper does not say
SAVE_EVERY_S = 300
TIMING_S = 0.3  # for each kind of step


@dataclass(frozen=True)
class Stage:
    name: str
    step: Callable[[float], None]
    steps: int
    share: float  # of a stated training time
    begin: Callable[[], None] = lambda: None


def stages_of(trainer: Trainer, epochs: float) -> list[Stage]:
    wearer, others = trainer.triplets.wearer, trainer.triplets.others

    def steps(pictures: float, batch: int = trainer.preset.generator_batch) -> int:
        return math.ceil(epochs * pictures / batch)

    everyone = PRETRAINING * sum(other.pictures for other in others)
    one = PRETRAINING * others[0].pictures
    return [
        Stage("Pretraining on other people", trainer.pretrain, steps(everyone), 0.08),
        Stage("Learning another person", trainer.tune_rival, steps(one), 0.02, trainer.fork_rival),
        Stage("Learning the wearer", trainer.tune_generator, steps(wearer.pictures), 0.45),
        Stage(
            "Learning to verify",
            trainer.train_verifier,
            steps(wearer.pictures, BATCH.total()),
            0.45,
        ),
    ]


def run(
    trainer: Trainer,
    stages: Sequence[Stage],
    place: Place,
    *,
    seconds: float | None,
    checkpoint: Checkpoint | None,
    progress: Progress,
) -> None:
    """Each stage takes its steps or, if `seconds` is given, its share of them."""
    clock = time.process_time if trainer.device.type == "cpu" else time.monotonic
    saved_at = time.monotonic()
    try:
        while place.stage < len(stages):
            stage = stages[place.stage]
            length = stage.steps if seconds is None else stage.share * seconds
            if not place.spent:
                stage.begin()
            progress(stage.name, place.spent, length)
            began = clock()
            stage.step(min(2 - 2 * place.spent / length, 1))  # as pix2pix: level, then down to 0
            spent = place.spent + (1 if seconds is None else clock() - began)
            place = Place(place.stage, spent) if spent < length else Place(place.stage + 1)
            if checkpoint and time.monotonic() - saved_at > SAVE_EVERY_S:
                checkpoint.save(trainer, place)
                saved_at = time.monotonic()
    finally:
        if checkpoint:
            checkpoint.save(trainer, place)


def seconds_left(spare: Trainer, epochs: float, place: Place) -> float:
    """From the time that steps take. They spoil `spare`, which must not be the one in training."""
    *generative, verifying = stages = stages_of(spare, epochs)
    left = [0.0] * place.stage + [float(stage.steps) for stage in stages[place.stage :]]
    if any(left):
        left[place.stage] -= place.spent
    generative[0].step(0)  # the first step also sets things up
    if spare.device.type != "cpu":
        verifying.step(0)
    return sum(left[:-1]) * _time(generative[0], spare) + left[-1] * _time(verifying, spare)


def _time(stage: Stage, trainer: Trainer) -> float:
    began, steps = time.monotonic(), 0
    while not steps or time.monotonic() - began < TIMING_S:
        stage.step(0)
        if trainer.device.type == "cuda":
            torch.cuda.synchronize(trainer.device)
        steps += 1
    return (time.monotonic() - began) / steps
