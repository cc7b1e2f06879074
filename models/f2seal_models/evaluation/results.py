"""An evaluation, from its sources to its table of rates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from f2seal import F2SealError, Progress, SpanFinding, SpeakerModel, SpeakerStatus
from f2seal.progress import unreported
from f2seal_models.cases import ENROLMENT_FOLDER, Case
from f2seal_models.enrolment import DEFAULT_ENGINE, engine_named, enroll
from f2seal_models.evaluation import trials as sources
from f2seal_models.evaluation.metrics import Estimate, equal_error_estimate, share
from f2seal_models.evaluation.trials import Trial
from f2seal_models.simulator.corpus import read_speaker, speaker_folders
from f2seal_models.simulator.headset import Conditions
from f2seal_models.simulator.subject import Subject

UNSCORED = -1000.0  # a clip with no score was not accepted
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

    @classmethod
    def of(cls, trials: Sequence[Trial], *, simulated: bool) -> "Evaluation":
        if not any(trial.case is Case.HONEST for trial in trials):
            raise F2SealError("no honest capture holds a whole clip of speech.")
        kinds = sorted(
            {(t.case, t.seconds) for t in trials}, key=lambda k: (list(Case).index(k[0]), k)
        )
        wearers = tuple(dict.fromkeys(trial.wearer for trial in trials))
        return cls(simulated, wearers, tuple(_row(trials, *kind) for kind in kinds))


def evaluate_folder(
    folder: Path,
    *,
    model: SpeakerModel | None = None,
    engine: str = DEFAULT_ENGINE,
    seconds: int = 5,
    progress: Progress = unreported,
) -> Evaluation:
    """On one wearer's captures. Without a `model`, one is enrolled from them and then dropped."""
    sources.require_layout(folder, enrolling=model is None)
    captures = sources.captures_in(folder / ENROLMENT_FOLDER)
    model = model or enroll(
        captures, wearer=folder.resolve().name, engine=engine, progress=progress
    )
    trials = list(sources.recorded_trials(folder, model, seconds=seconds, progress=progress))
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
    for name, subject in subjects(corpus, people, conditions):
        if engine_named(engine).by_phone:
            subject = subject.holding_a_phone()
        model = sources.enroll_subject(subject, name, engine, progress)
        trials += sources.simulated_trials(
            subject, model, clips=clips, seconds=seconds, progress=progress
        )
    return Evaluation.of(trials, simulated=True)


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


def _row(trials: Sequence[Trial], case: Case, seconds: int) -> Row:
    own = [t for t in trials if (t.case, t.seconds) == (case, seconds)]
    found = Counter(finding for t in own for finding in {span.finding for span in t.finding.spans})
    live = sum(trial.finding.status is SpeakerStatus.LIVE for trial in own)
    honest = [t for t in trials if (t.case, t.seconds) == (Case.HONEST, seconds)]
    wearers = sorted({t.wearer for t in own} & {t.wearer for t in honest})
    equal_error = None
    if case is not Case.HONEST and wearers:
        equal_error = equal_error_estimate(_scores(honest, wearers), _scores(own, wearers))
    any_live, not_live = (
        share(found[f], len(own)) for f in (SpanFinding.LIVE, SpanFinding.NOT_LIVE)
    )
    return Row(case, seconds, share(live, len(own)), any_live, not_live, equal_error)


def _scores(trials: Sequence[Trial], wearers: Sequence[str]) -> list[NDArray[np.float64]]:
    scores = [(t.wearer, UNSCORED if t.finding.score is None else t.finding.score) for t in trials]
    return [np.array([score for name, score in scores if name == wearer]) for wearer in wearers]
