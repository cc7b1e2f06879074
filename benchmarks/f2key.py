"""The f2key engine: the small preset's error rates, and what the full size costs. All simulated.

python benchmarks/f2key.py small CORPUS [--people 101 103] [--train-seconds 60] [--clips 30]
python benchmarks/f2key.py full CORPUS
"""

import argparse
import os
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

import f2seal
from f2seal.progress import unreported
from f2seal.speaker.networks import load_networks
from f2seal_models import Case, Evaluation, Subject, Wearing
from f2seal_models.evaluation.results import subjects
from f2seal_models.evaluation.trials import Trial, enroll_subject, examine, simulated_trials
from f2seal_models.f2key import schedule
from f2seal_models.f2key.calibration import UNCALIBRATED
from f2seal_models.f2key.checkpoint import Checkpoint, Place
from f2seal_models.f2key.crowd import simulated_others
from f2seal_models.f2key.export import export
from f2seal_models.f2key.person import Person
from f2seal_models.f2key.presets import PRESETS
from f2seal_models.f2key.trainer import Trainer
from f2seal_models.simulator.speech import RATE_HZ, blocks_of

LONG_S, LONG_CLIPS = 15, 12
TAKE_S = 8


@contextmanager
def timed(what: str) -> Iterator[None]:
    began = time.process_time()
    yield
    print(f"{time.process_time() - began:6.1f} CPU s  {what}", flush=True)


def small(people: list[tuple[str, Subject]], train_seconds: float, clips: int) -> None:
    trials: list[Trial] = []
    for name, subject in people:
        with timed(f"enrolling {name}"):
            model = enroll_subject(
                subject, name, "f2key", unreported, preset="small", train_seconds=train_seconds
            )
        print(f"  {len(model.generator) + len(model.verifier):,} bytes of graphs")
        print(*(f"  {r.name}: {r.errors} of {r.trials}" for r in model.rates), sep="\n")
        trials += simulated_trials(subject, model, clips=clips, seconds=5, progress=unreported)
        for case in (Case.DUB, Case.HYBRID):
            long = [blocks_of(subject.capture(case, LONG_S, take)) for take in range(LONG_CLIPS)]
            with timed(f"scoring {LONG_S * LONG_CLIPS} s"):
                found = [examine(blocks, RATE_HZ, model) for blocks in long]
            live = sum(any(span.finding == "live" for span in each.spans) for each in found)
            print(f"  {LONG_S} s, {case}: {live} of {LONG_CLIPS} have a live span")
    for row in Evaluation.of(trials, simulated=True).rows:
        shown = {"live": row.live, "not live": row.not_live, "EER": row.equal_error}
        rates = (f"{k} {e.value:.1%} ({e.low:.0%}-{e.high:.0%})" for k, e in shown.items() if e)
        print(f"{row.seconds} s, {row.case}:", *rates, sep="  ")


def full(subject: Subject, folder: Path) -> None:
    """A step of each stage, so the model has learnt nothing and is left uncalibrated."""
    preset, probe = PRESETS["full"], f2seal.Probe()
    wearings = [Wearing.of("", blocks_of(w), RATE_HZ, probe, "f2key") for w in subject.wearings()]
    wearer = Person([wearing.blocks for wearing in wearings[:-1]])
    others = [Person([other.blocks]) for other in simulated_others(preset, probe, unreported)]
    trainer = Trainer(preset, wearer, others, torch.device("cpu"))
    hours = schedule.seconds_left(trainer, schedule.EPOCHS, Place()) / 3600
    print(f"forecast: {hours:.1f} hours on {torch.get_num_threads()} thread(s)")
    for stage in schedule.stages_of(trainer, schedule.EPOCHS):
        stage.begin()
        with timed(f"one step of {stage.steps}: {stage.name}"):
            stage.step(1)
    Checkpoint(folder / "run.npz", b"").save(trainer, Place())
    print(f"checkpoint: {(folder / 'run.npz').stat().st_size:,} bytes")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MiB")
    with timed("export"):
        graphs = export(trainer)
    model = f2seal.SpeakerModel(
        "Ada", "f2key", probe, *graphs, (UNCALIBRATED,), front_end="profiles"
    )
    os.environ["F2SEAL_HOME"] = str(folder / "home")
    identity = f2seal.create_identity("Ada", passphrase=None)
    print(f"registration: {len(f2seal.register(identity, model).encoded):,} bytes")
    subject.write_capture(folder / "take.wav", Case.HONEST, TAKE_S)
    f2seal.seal(folder / "take.wav", identity)
    load_networks.cache_clear()
    with timed(f"checking {TAKE_S} s, vetting included"):
        finding = f2seal.check(folder / "take.wav")
    print(finding.verdict, [str(problem.code) for problem in finding.problems])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=["small", "full"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--people", type=int, nargs="+", default=[101, 103])
    parser.add_argument("--train-seconds", type=float, default=60)
    parser.add_argument("--clips", type=int, default=30)
    given = parser.parse_args()
    chosen = [next(subjects(given.corpus, range(person, person + 1))) for person in given.people]
    if given.preset == "small":
        small(chosen, given.train_seconds, given.clips)
    else:
        with tempfile.TemporaryDirectory() as temporary:
            full(chosen[0][1], Path(temporary))
