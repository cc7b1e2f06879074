"""What the f2key engine costs at each size, on one thread. Its error rates are in accuracy.py."""

import os
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from catalogue import SHARED
from machine import machine
from markdown_tables import print_tables, table

import f2seal
from f2seal.progress import unreported
from f2seal.speaker.networks import load_networks
from f2seal_models import Case, Subject, Wearing
from f2seal_models.evaluation.results import subjects
from f2seal_models.evaluation.trials import enroll_subject, examine
from f2seal_models.f2key import schedule
from f2seal_models.f2key.calibration import UNCALIBRATED
from f2seal_models.f2key.checkpoint import Place
from f2seal_models.f2key.crowd import simulated_others
from f2seal_models.f2key.export import export
from f2seal_models.f2key.person import Person
from f2seal_models.f2key.presets import PRESETS
from f2seal_models.f2key.trainer import Trainer
from f2seal_models.simulator.speech import RATE_HZ, blocks_of

CORPUS = SHARED / "data/articulation/grid"
PERSON = 101
TRAIN_S = 60
SCORED_S, SCORED_CLIPS = 15, 12
TAKE_S = 8
COSTS = ("Enrolment", "A training step", "Peak memory", "Graphs", "Scoring")


def tables() -> dict[str, str]:
    measured_on = machine()
    torch.set_num_threads(1)
    _, subject = next(subjects(CORPUS, range(PERSON, PERSON + 1)))
    with tempfile.TemporaryDirectory() as folder:
        sizes = small(subject), full(subject, Path(folder))
    rows = [[cost, *(size.get(cost, "") for size in sizes)] for cost in COSTS]
    return {"f2key-cost": table(["Cost", "`small`", "`full`"], rows, f"{measured_on}.")}


def cpu_s(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def small(subject: Subject) -> dict[str, str]:
    began = time.process_time()
    model = enroll_subject(
        subject, "Ada", "f2key", unreported, preset="small", train_seconds=TRAIN_S
    )
    enrolment_s = time.process_time() - began
    clips = [blocks_of(subject.capture(Case.HONEST, SCORED_S, n)) for n in range(SCORED_CLIPS)]
    scoring_s = cpu_s(lambda: [examine(blocks, RATE_HZ, model) for blocks in clips])
    return {
        "Enrolment": f"{enrolment_s:.0f} CPU s, of which {TRAIN_S} training",
        "Graphs": f"{(len(model.generator) + len(model.verifier)) / 1e6:.1f} MB",
        "Scoring": f"{scoring_s / SCORED_S / SCORED_CLIPS:.3f} CPU s for each second",
    }


def full(subject: Subject, folder: Path) -> dict[str, str]:
    """A step of each stage, so the model has learnt nothing and is left uncalibrated."""
    preset, probe = PRESETS["full"], f2seal.Probe()
    wearings = [Wearing.of("", blocks_of(w), RATE_HZ, probe, "f2key") for w in subject.wearings()]
    wearer = Person([wearing.blocks for wearing in wearings[:-1]])
    others = [Person([other.blocks]) for other in simulated_others(preset, probe, unreported)]
    trainer = Trainer(preset, wearer, others, torch.device("cpu"))
    hours = schedule.seconds_left(trainer, schedule.EPOCHS, Place()) / 3600
    steps_s = []
    for stage in schedule.stages_of(trainer, schedule.EPOCHS):
        stage.begin()
        steps_s.append(cpu_s(partial(stage.step, 1)))
    *_, generator_s, verifier_s = steps_s
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    graphs = export(trainer)
    model = f2seal.SpeakerModel(
        "Ada", "f2key", probe, *graphs, (UNCALIBRATED,), front_end="profiles"
    )
    os.environ["F2SEAL_HOME"] = str(folder / "home")
    identity = f2seal.create_identity("Ada", passphrase=None)
    f2seal.register(identity, model)
    subject.write_capture(folder / "take.wav", Case.HONEST, TAKE_S)
    f2seal.seal(folder / "take.wav", identity)
    load_networks.cache_clear()
    check_s = cpu_s(partial(f2seal.check, folder / "take.wav"))
    return {
        "Enrolment": f"{hours:.0f} hours, forecast from timed steps",
        "A training step": f"Generator {generator_s:.1f} CPU s, verifier {verifier_s:.0f}",
        "Peak memory": f"{peak_gb:.0f} GB",
        "Graphs": f"{sum(map(len, graphs)) / 1e6:.0f} MB",
        "Scoring": f"{check_s:.1f} CPU s to vet the graphs and check {TAKE_S} s",
    }


if __name__ == "__main__":
    print_tables(tables())
