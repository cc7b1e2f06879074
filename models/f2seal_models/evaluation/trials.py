"""Trials: clips, each examined on its own, as if it were sealed and checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from f2seal import F2SealError, Probe, Progress, SpeakerFinding, SpeakerModel
from f2seal.echo.band import Samples
from f2seal.speaker.examine import attest
from f2seal.speaker.networks import Networks
from f2seal.speaker.spans import judge
from f2seal_models.cases import ENROLMENT_FOLDER, Case
from f2seal_models.enrolment import Wearing, engine_named, enroll
from f2seal_models.evaluation.staging import Scene
from f2seal_models.simulator.speech import RATE_HZ, blocks_of
from f2seal_models.simulator.subject import Subject

# A lossy file can be a background. As a capture it is refused by name, not passed over.
SOUND_SUFFIXES = {".wav", ".bwf", ".rf64", ".w64", ".flac", ".aif", ".aiff", ".aifc"}
SOUND_SUFFIXES |= {".mp3", ".ogg", ".opus", ".m4a"}
TRIAL_OPTIONS: dict[str, dict[str, Any]] = {  # the full size would train for days on each person
    "f2key": {"preset": "small", "train_seconds": 60}
}
LONG_CLIP_FACTOR = 3  # honest speech is also tried at this many times the length
MOST_BATCH_BLOCKS = 20


@dataclass(frozen=True)
class Trial:
    wearer: str
    scene: Scene
    finding: SpeakerFinding


def examine(blocks: Sequence[Samples], rate_hz: int, model: SpeakerModel) -> SpeakerFinding:
    batch_blocks = min(len(blocks), MOST_BATCH_BLOCKS)
    attestations = attest(blocks, rate_hz=rate_hz, model=model, batch_blocks=batch_blocks)
    duration_s = sum(map(len, blocks)) / rate_hz
    return judge((a.score for a in attestations), model=model, duration_s=duration_s)


def enroll_subject(
    subject: Subject, name: str, engine: str, progress: Progress, **options: Any
) -> SpeakerModel:
    probe = engine_named(engine).probe
    wearings = [
        Wearing.of(f"{name}, wearing {number}", blocks_of(samples), RATE_HZ, probe, engine)
        for number, samples in enumerate(subject.wearings(), 1)
    ]
    options = TRIAL_OPTIONS.get(engine, {}) | options
    return enroll(wearings, wearer=name, engine=engine, progress=progress, **options)


def simulated_trials(
    subject: Subject, model: SpeakerModel, *, clips: int, seconds: int, progress: Progress
) -> Iterator[Trial]:
    """Every clip is a new wearing, and every hybrid and impostor a new face."""
    plan = [(case, seconds) for case in subject.cases] + [(Case.HONEST, LONG_CLIP_FACTOR * seconds)]
    for take in range(clips):
        progress(f"Testing {model.wearer}", take, clips)
        for case, length in plan:
            blocks = blocks_of(subject.capture(case, length, take))
            yield Trial(model.wearer, Scene(case, length), examine(blocks, RATE_HZ, model))


def captures_in(folder: Path) -> list[Path]:
    paths = folder.iterdir() if folder.is_dir() else ()
    return sorted(p for p in paths if p.suffix.lower() in SOUND_SUFFIXES and p.name[0] != ".")


def require_layout(folder: Path, *, enrolling: bool) -> None:
    for name in [ENROLMENT_FOLDER] * enrolling + [Case.HONEST]:
        if not captures_in(folder / name):
            raise F2SealError(
                f"{folder / name} holds no captures. Put one file per wearing in a folder named "
                f"{ENROLMENT_FOLDER}, and test captures beside it in: {', '.join(Case)}."
            )


def read_trials(
    folder: Path, probe: Probe, engine: str, seconds: int, progress: Progress
) -> Iterator[tuple[Case, Wearing]]:
    """A capture that lacks the probe is refused: as an attack, it would count as one defeated."""
    for case in Case:
        for path in captures_in(folder / case):
            capture = Wearing.read(path, probe, progress, engine)
            if lack := capture.lack_of_probe():
                raise F2SealError(f"{path}: {lack}")
            if len(capture.blocks) < seconds:
                raise F2SealError(f"{path}: it is shorter than one clip of {seconds} s.")
            yield case, capture


def recorded_trials(
    captures: Sequence[tuple[Case, Wearing]], model: SpeakerModel, seconds: int, progress: Progress
) -> Iterator[Trial]:
    """Each capture, cut into clips after the front end. Those without speech are left out."""
    networks = Networks(model, min(seconds, MOST_BATCH_BLOCKS))
    for done, (case, capture) in enumerate(captures):
        progress(f"Testing {model.wearer}", done, len(captures))
        for length in [seconds, LONG_CLIP_FACTOR * seconds] if case is Case.HONEST else [seconds]:
            for end in range(length, len(capture.blocks) + 1, length):
                scores = (b.score for b in networks.score(capture.blocks[end - length : end]))
                finding = judge(scores, model=model, duration_s=length)
                if any(span.finding != "silence" for span in finding.spans):
                    yield Trial(model.wearer, Scene(case, length), finding)
