"""Enrolment with the f2key engine: from wearings to a speaker model."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from f2seal.errors import F2SealError
from f2seal.probe import Probe
from f2seal.progress import Progress
from f2seal.speaker.features import Features
from f2seal.speaker.model import SpeakerModel
from f2seal_models.enrolment import ENGINES, Wearing
from f2seal_models.f2key import calibration, schedule
from f2seal_models.f2key.checkpoint import Checkpoint, Place
from f2seal_models.f2key.crowd import simulated_others
from f2seal_models.f2key.export import export
from f2seal_models.f2key.options import require_length, training_device
from f2seal_models.f2key.person import Person
from f2seal_models.f2key.pictures import SLOTS_PER_S
from f2seal_models.f2key.presets import DEFAULT_PRESET, PRESETS, Preset
from f2seal_models.f2key.trainer import Trainer
from f2seal_models.training import repeatable

NAME = "f2key"
HELD_OUT_SHARE = 0.25  # of the wearings; the last ones
MIN_SEPARATION = 1.0
UNRELATED = (
    "on the held-out wearing, the trained networks do not tell live speech from a dub. Train for "
    "longer, or record more speech, with the microphone within 5 cm of the lips."
)

Blocks = Sequence[Features]


def train(
    wearings: Sequence[Blocks],
    *,
    wearer: str,
    probe: Probe,
    progress: Progress,
    preset: str = DEFAULT_PRESET,
    epochs: float | None = None,
    train_seconds: float | None = None,
    others: Sequence[str | os.PathLike[str] | Wearing] = (),
    device: str = "cpu",
    checkpoint: str | os.PathLike[str] | None = None,
    announce: Callable[[str], None] | None = None,
) -> SpeakerModel:
    """`announce` is told how long training will take. The model card has the other options."""
    _require_options(probe, preset, epochs, train_seconds)
    place, size, epochs = Place(), PRESETS[preset], epochs or schedule.EPOCHS
    where, (taught, clips) = training_device(device), _split(wearings)
    crowd = [wearing.blocks for wearing in _others(others, wearings, size, probe, progress)]
    with repeatable(size.threads):
        person, strangers = Person(taught), [Person([blocks]) for blocks in crowd]
        trainer, saved = Trainer(size, person, strangers, where), None
        if checkpoint is not None:
            run = _digest([*wearings, *crowd], size, epochs, train_seconds)
            saved = Checkpoint(Path(checkpoint), run)
            place = saved.resume(trainer)
        if announce and train_seconds is None:
            progress("Timing the first steps", 0, None)
            with torch.random.fork_rng(devices=[]):
                left_s = schedule.seconds_left(
                    Trainer(size, person, strangers, where), epochs, place
                )
            announce(_forecast(preset, where, left_s, saved))
        stages = schedule.stages_of(trainer, epochs)
        schedule.run(
            trainer, stages, place, seconds=train_seconds, checkpoint=saved, progress=progress
        )

        progress("Exporting", 0, None)
        cues = (calibration.UNCALIBRATED,)
        model = SpeakerModel(
            wearer, NAME, probe, *export(trainer), cues, front_end=ENGINES[NAME].front_end
        )
        tested = list(calibration.held_out_clips(model, clips, person, strangers, progress))
    if not calibration.separation(tested) >= MIN_SEPARATION:
        raise F2SealError(UNRELATED)
    held_out = len(wearings) - len(taught)
    return replace(
        model,
        cues=(calibration.choose_cue(tested, held_out),),
        rates=calibration.error_rates(tested, held_out),
    )


def _require_options(
    probe: Probe, preset: str, epochs: float | None, seconds: float | None
) -> None:
    if probe.sweeps_per_block != SLOTS_PER_S:
        raise F2SealError(f"the {NAME} engine needs a probe of {SLOTS_PER_S} sweeps a second.")
    if preset not in PRESETS:
        raise F2SealError(f"there is no preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
    require_length(epochs, seconds)


def _split(wearings: Sequence[Blocks]) -> tuple[Sequence[Blocks], list[Blocks]]:
    """The wearings to learn from, and clips of the others."""
    for taught in range(len(wearings) - max(int(HELD_OUT_SHARE * len(wearings)), 1), 0, -1):
        if len(clips := calibration.spoken_clips(wearings[taught:])) >= calibration.MIN_CLIPS:
            return wearings[:taught], clips
    raise F2SealError(f"too little speech is left to test the result on. {ENGINES[NAME].advice}")


def _others(
    captures: Sequence[str | os.PathLike[str] | Wearing],
    own: Sequence[Blocks],
    preset: Preset,
    probe: Probe,
    progress: Progress,
) -> Iterator[Wearing]:
    if not captures:
        yield from simulated_others(preset, probe, progress)
    digests = {Wearing("", blocks).digest() for blocks in own}
    for capture in captures:
        other = (
            capture
            if isinstance(capture, Wearing)
            else Wearing.read(capture, probe, progress, NAME)
        )
        if other.engine != NAME:
            raise F2SealError(f"{other.name} was read for the {other.engine} engine.")
        for fault in other.faults():
            raise F2SealError(f"{other.name}: {fault}")
        if other.digest() in digests:
            raise F2SealError(f"{other.name} is one of the wearer's own captures.")
        yield other


def _digest(wearings: Sequence[Blocks], *options: object) -> bytes:
    captures = b"".join(Wearing("", blocks).digest() for blocks in wearings)
    return hashlib.sha256(captures + repr(options).encode()).digest()


def _forecast(preset: str, device: torch.device, seconds: float, saved: Checkpoint | None) -> str:
    unit, unit_s = next(
        (u for u in (("hours", 3600), ("minutes", 60)) if seconds >= 2 * u[1]), ("seconds", 1)
    )
    said = (
        f"Training the {preset} preset on {device} will take about {seconds / unit_s:.0f} {unit}."
    )
    if preset == DEFAULT_PRESET and device.type == "cpu":
        said += " `--preset small` is made for a CPU, and takes a minute or two."
    if saved is None and unit != "seconds":
        said += " With `--checkpoint FILE`, an interrupted run can be resumed."
    return said
