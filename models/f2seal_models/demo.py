"""The demo: enrol the built-in talker, then seal and check an honest take, an edit and a dub."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import f2seal
from f2seal.probe_file import write_sound
from f2seal.progress import Progress, unreported
from f2seal_models.cases import Case
from f2seal_models.enrolment import Wearing, enroll
from f2seal_models.picture import draw_examination
from f2seal_models.simulator.speech import RATE_HZ, Speech, talk
from f2seal_models.simulator.subject import Subject

NAME = "Demo talker"
HONEST_S, DUBBED_S = 20, 18
CUT_S = (6.0, 7.5)
DUB_S = (5.0, 13.0)  # a dub of 5 s is kept out of the live spans, but often not accused
PICTURE = "dubbed.png"
REGISTRATION = "talker.f2reg"


@dataclass(frozen=True)
class Scene:
    story: str
    finding: f2seal.Finding
    expected: f2seal.Verdict


def run_demo(folder: Path, progress: Progress = unreported) -> Iterator[Scene]:
    """Writes only into `folder`, which must be new, and uses a key of its own."""
    folder.mkdir(parents=True)
    progress("Simulating a talker in a headset", 0, None)
    subject = Subject.built_in(0)
    wearings = [folder / f"wearing-{number}.wav" for number in (1, 2, 3, 4)]
    for path, samples in zip(wearings, subject.wearings(), strict=True):
        write_sound(path, [samples], rate_hz=RATE_HZ)
    identity = f2seal.create_identity(NAME, passphrase=None, home=folder / "signer")
    model = enroll(wearings, wearer=NAME, progress=progress)
    f2seal.register(identity, model).save(folder / REGISTRATION)

    def check(path: Path, seal: Path | None = None) -> f2seal.Finding:
        given = [folder / REGISTRATION]
        return f2seal.check(path, registrations=given, seal=seal, home=folder / "checker")

    honest, edited, dubbed = (folder / f"{name}.wav" for name in ("honest", "edited", "dubbed"))
    take = subject.capture(Case.HONEST, HONEST_S)
    write_sound(honest, [take], rate_hz=RATE_HZ)
    f2seal.seal(honest, identity)
    story = "An honest take: a new wearing, and sentences that enrolment never heard."
    yield Scene(story, check(honest), f2seal.Verdict.VERIFIED)

    first, last = (round(seconds * RATE_HZ) for seconds in CUT_S)
    write_sound(edited, [take[:first], take[last:]], rate_hz=RATE_HZ)
    story = f"The same take with {CUT_S[0]} to {CUT_S[1]} s cut out, held against the first's seal."
    yield Scene(story, check(edited, seal=honest), f2seal.Verdict.FAILED)

    rng = np.random.default_rng(0)
    write_sound(dubbed, [subject.wearer.wear(_dubbed(subject, rng), rng)], rate_hz=RATE_HZ)
    f2seal.seal(dubbed, identity)
    finding = check(dubbed)
    blocks = Wearing.read(dubbed, model.probe).blocks
    title = f"Simulated capture, dubbed from {DUB_S[0]:.0f} to {DUB_S[1]:.0f} s"
    draw_examination(folder / PICTURE, blocks, model, finding.speaker.spans, title=title)
    story = (
        f"From {DUB_S[0]} to {DUB_S[1]} s, the talker's own recorded voice is played at the "
        "microphone while they mouth other words."
    )
    yield Scene(story, finding, f2seal.Verdict.PARTIAL)


def _dubbed(subject: Subject, rng: np.random.Generator) -> Speech:
    spoken = talk(subject.unseen, DUBBED_S, rng)
    played = talk(subject.taught, DUB_S[1] - DUB_S[0], rng)
    samples = spoken.samples.copy()
    samples[round(DUB_S[0] * RATE_HZ) :][: len(played.samples)] = played.samples
    return Speech(samples, spoken.motion_mm)
