"""The engines side by side, on the same simulated people."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from f2seal import F2SealError, Progress
from f2seal.progress import unreported
from f2seal_models.enrolment import DEFAULT_ENGINE, ENGINES, engine_named
from f2seal_models.evaluation.metrics import Estimate
from f2seal_models.evaluation.papers import PAPER_ROWS
from f2seal_models.evaluation.results import subjects
from f2seal_models.evaluation.staging import Scene, Stage, Twist
from f2seal_models.evaluation.trials import (
    TRIAL_OPTIONS,
    Trial,
    captures_in,
    enroll_subject,
    examine,
)
from f2seal_models.simulator.corpus import read_speaker, speaker_folders
from f2seal_models.simulator.sounds import read_sound
from f2seal_models.simulator.speech import RATE_HZ, blocks_of

MUSIC_PREFIX = "music"
Plan = Mapping[Scene, int]  # how many clips of each


@dataclass(frozen=True)
class Sitting:
    """One person's trials. `guests` is a corpus of other voices, if the person's own has none."""

    corpus: Path | None
    person: int
    plans: Mapping[str, Plan]  # by engine
    backgrounds: Path | None = None
    guests: Path | None = None


@dataclass(frozen=True)
class Outcome:
    trials: dict[str, list[Trial]] = field(default_factory=lambda: defaultdict(list))  # by engine
    refusals: list[str] = field(default_factory=list)

    @classmethod
    def together(cls, outcomes: Iterable["Outcome"]) -> "Outcome":
        whole = cls()
        for outcome in outcomes:
            whole.refusals.extend(outcome.refusals)
            for engine, trials in outcome.trials.items():
                whole.trials[engine] += trials
        return whole


@dataclass(frozen=True)
class ComparedRow:
    condition: str
    measure: str
    paper: str  # measured on real people
    engines: dict[str, Estimate | None]  # simulated


def compare_engines(
    corpus: Path | None = None,
    *,
    people: range = range(3),
    engines: Sequence[str] = tuple(ENGINES),
    clips: int = 15,
    backgrounds: Path | None = None,
    progress: Progress = unreported,
) -> Outcome:
    """Sounds in `backgrounds` are noise, unless their names start with MUSIC_PREFIX."""
    if backgrounds and not captures_in(backgrounds):
        raise F2SealError(f"{backgrounds} holds no sound files.")
    plans = dict.fromkeys(engines, papers_plan(clips))
    sittings = [Sitting(corpus, person, plans, backgrounds) for person in people]
    return Outcome.together(hold_sittings(sittings, progress))


def papers_plan(clips: int) -> dict[Scene, int]:
    return {scene: clips for row in PAPER_ROWS for scene in row.measure.scenes}


def compared_rows(outcome: Outcome) -> list[ComparedRow]:
    """Without the rows that no engine was tried on."""
    rows = [
        ComparedRow(
            condition, measure.name, paper, {e: measure(t) for e, t in outcome.trials.items()}
        )
        for condition, measure, paper in PAPER_ROWS
    ]
    return [row for row in rows if any(row.engines.values())]


def hold_sittings(sittings: Sequence[Sitting], progress: Progress) -> list[Outcome]:
    """One process each, on every core, so that each can count its own processor time."""
    outcomes: list[Outcome] = []
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        try:
            progress("Trying each person", 0, len(sittings))
            for outcome in pool.map(hold_sitting, sittings):
                outcomes.append(outcome)
                progress("Trying each person", len(outcomes), len(sittings))
        finally:
            pool.shutdown(cancel_futures=True)
    return outcomes


def hold_sitting(sitting: Sitting) -> Outcome:
    """An engine that trains for a stated time gets what the default engine's enrolment took."""
    outcome, headset = Outcome(), _stage(sitting)
    spent_s: dict[Twist, float] = {}
    for engine in sorted(sitting.plans, key=lambda name: name != DEFAULT_ENGINE):
        phone = engine_named(engine).by_phone
        stage = replace(headset, subject=headset.subject.holding_a_phone()) if phone else headset
        by_enrolment: dict[Twist, list[tuple[Scene, int]]] = defaultdict(list)
        for scene, clips in sitting.plans[engine].items():
            if stage.offers(scene):
                by_enrolment[scene.enrolment] += [(scene, take) for take in range(clips)]
        for twist, takes in by_enrolment.items():
            timed = twist in spent_s and "train_seconds" in TRIAL_OPTIONS.get(engine, {})
            options = {"train_seconds": spent_s[twist]} if timed else {}
            began = time.process_time()
            try:
                with threadpool_limits(1):
                    model = enroll_subject(
                        stage.twisted(twist), stage.name, engine, unreported, **options
                    )
                    if engine == DEFAULT_ENGINE:
                        spent_s[twist] = time.process_time() - began
                    outcome.trials[engine] += [
                        Trial(
                            stage.name,
                            scene,
                            examine(blocks_of(stage.capture(scene, take)), RATE_HZ, model),
                        )
                        for scene, take in takes
                    ]
            except F2SealError as error:
                how = "" if twist is Twist.NONE else f" ({twist})"
                outcome.refusals.append(f"{engine} refused {stage.name}{how}: {error}")
    return outcome


def _stage(sitting: Sitting) -> Stage:
    name, subject = next(subjects(sitting.corpus, range(sitting.person, sitting.person + 1)))
    guest = subject.others
    if not guest and sitting.guests:
        folders = speaker_folders(sitting.guests)
        guest = read_speaker(folders[np.random.default_rng(sitting.person).integers(len(folders))])
    paths = captures_in(sitting.backgrounds) if sitting.backgrounds else []
    noises, music = (
        [read_sound(path) for path in paths if path.name.startswith(MUSIC_PREFIX) is wanted]
        for wanted in (False, True)
    )
    return Stage(name, subject, guest, noises, music)
