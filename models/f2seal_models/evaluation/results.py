"""An evaluation, from its sources to its table of rates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from f2seal import F2SealError, Probe, Progress, SpeakerModel
from f2seal.progress import unreported
from f2seal_models.cases import ENROLMENT_FOLDER, Case
from f2seal_models.enrolment import DEFAULT_ENGINE, engine_named, enroll
from f2seal_models.evaluation import trials as sources
from f2seal_models.evaluation.measures import accused, any_live, equal_error, live
from f2seal_models.evaluation.metrics import Estimate
from f2seal_models.evaluation.staging import Scene
from f2seal_models.evaluation.trials import Trial
from f2seal_models.simulator.corpus import read_speaker, speaker_folders
from f2seal_models.simulator.headset import Conditions
from f2seal_models.simulator.subject import Subject

IMPOSTORS = 3


@dataclass(frozen=True)
class Row:
    """`live` is the true-accept rate for honest speech, and the false-accept rate for an attack."""

    case: Case
    seconds: int
    live: Estimate
    any_live: Estimate  # some span is live
    not_live: Estimate  # some span is not live
    equal_error: Estimate | None


@dataclass(frozen=True)
class Evaluation:
    simulated: bool
    wearers: tuple[str, ...]
    rows: tuple[Row, ...]
    trials: Sequence[Trial] = field(repr=False)
    refusals: tuple[str, ...] = ()  # of people who could not be enrolled, and are left out

    @classmethod
    def of(cls, trials: Sequence[Trial], *, simulated: bool) -> "Evaluation":
        if not any(trial.scene.case is Case.HONEST for trial in trials):
            raise F2SealError("no honest capture holds a whole clip of speech.")
        scenes = sorted({t.scene for t in trials}, key=lambda s: (list(Case).index(s.case), s))
        wearers = tuple(dict.fromkeys(trial.wearer for trial in trials))
        return cls(simulated, wearers, tuple(_row(trials, scene) for scene in scenes), trials)


def evaluate_folder(
    folder: Path,
    *,
    model: SpeakerModel | None = None,
    engine: str = DEFAULT_ENGINE,
    probe: Probe | None = None,
    seconds: int = 5,
    progress: Progress = unreported,
) -> Evaluation:
    """On one wearer's captures. Without a `model`, one is enrolled from them and then dropped."""
    sources.require_layout(folder, enrolling=model is None)
    if model:
        engine, probe = model.engine, model.probe
    probe = probe or engine_named(engine).probe
    tried = list(sources.read_trials(folder, probe, engine, seconds, progress))
    captures = sources.captures_in(folder / ENROLMENT_FOLDER)
    options = sources.TRIAL_OPTIONS.get(engine, {})
    name = folder.resolve().name
    model = model or enroll(
        captures, wearer=name, engine=engine, probe=probe, progress=progress, **options
    )
    trials = list(sources.recorded_trials(tried, model, seconds, progress))
    return Evaluation.of(trials, simulated=(folder / Subject.MARKER).exists())


def evaluate_simulated(
    corpus: Path | None = None,
    *,
    people: range = range(3),
    engine: str = DEFAULT_ENGINE,
    clips: int = 40,
    seconds: int = 5,
    conditions: Conditions | None = None,
    progress: Progress = unreported,
) -> Evaluation:
    """Each of `people` gets a face, a headset and, in turn, one of the corpus's speakers."""
    trials: list[Trial] = []
    refusals = []
    for name, subject in subjects(corpus, people, conditions):
        if engine_named(engine).by_phone:
            subject = subject.holding_a_phone()
        try:
            model = sources.enroll_subject(subject, name, engine, progress)
        except F2SealError as error:
            refusals.append(f"{engine} refused {name}: {error}")
            continue
        trials += sources.simulated_trials(
            subject, model, clips=clips, seconds=seconds, progress=progress
        )
    if refusals and not trials:
        raise F2SealError(refusals[0])
    return replace(Evaluation.of(trials, simulated=True), refusals=tuple(refusals))


def subjects(
    corpus: Path | None, people: range, conditions: Conditions | None = None
) -> Iterator[tuple[str, Subject]]:
    if corpus is None:
        for person in people:
            yield f"built-in talker {person}", Subject.built_in(person, conditions)
        return
    speakers, read = speaker_folders(corpus), cache(read_speaker)
    if not speakers:
        raise F2SealError(f"{corpus}: no speakers here. Each utterance needs a face track (.npz).")
    for person in people:
        own = speakers[person % len(speakers)]
        # From another corpus, an impostor would be told by the room that it was recorded in.
        peers = [s for s in speakers if s.parent == own.parent and s != own]
        chosen = np.random.default_rng(person).permutation(len(peers))[:IMPOSTORS]
        others = [utterance for index in chosen for utterance in read(peers[index])]
        yield f"{own.name} as person {person}", Subject.of(person, read(own), others, conditions)


def _row(trials: Sequence[Trial], scene: Scene) -> Row:
    rates = (rate(scene)(trials) for rate in (live, any_live, accused))
    attack = scene.case is not Case.HONEST
    equal = equal_error(scene._replace(case=Case.HONEST), scene)(trials) if attack else None
    shown, some, not_live = filter(None, rates)
    return Row(scene.case, scene.seconds, shown, some, not_live, equal)
