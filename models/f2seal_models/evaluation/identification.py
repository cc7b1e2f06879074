"""How often `identify` names the right one of several simulated people, and a stranger."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from f2seal import F2SealError, Progress, SpeakerModel
from f2seal.probe import PHONE_PROBE
from f2seal.progress import unreported
from f2seal.speaker.lineup import Lineup, Match, choose
from f2seal_models.cases import Case
from f2seal_models.enrolment import Wearing, enroll
from f2seal_models.simulator.corpus import read_speaker, read_texts, speaker_folders
from f2seal_models.simulator.scenes import Wearer
from f2seal_models.simulator.speech import RATE_HZ, blocks_of
from f2seal_models.simulator.subject import HOLDINGS, UTTERANCE_S, Subject

ENGINE = "vocallock"


@dataclass(frozen=True)
class IdentificationCounts:
    """Each enrolled person's clip is `right`, `wrong` or `unnamed`.

    It is then heard again without that person's registration, as a stranger's: it is
    `stranger_named` if one of the others is named. `first_by_cue` counts the clips in which a cue
    alone ranks the speaker first; the face's is the paper's own method.
    """

    people: int
    clips: int
    right: int
    wrong: int
    unnamed: int
    stranger_named: int
    first_by_cue: dict[str, int]


def measure_identification(
    corpus: Path | None = None,
    *,
    people: range = range(10),
    clips: int = 20,
    seconds: int = 5,
    utterance_s: float = UTTERANCE_S,
    progress: Progress = unreported,
) -> IdentificationCounts:
    """Everyone enrols from three holdings of a phone. Each clip is a new holding and sentence."""
    if len(people) < 2:
        raise F2SealError("identification needs at least two people.")
    subjects = list(phone_subjects(corpus, people))
    models = [enroll_holdings(subject, utterance_s) for subject in subjects]
    lineup = Lineup(models, batch_blocks=min(seconds, 20))
    heard = []
    for own, subject in enumerate(subjects):
        progress("Identifying", own, len(subjects))
        for take in range(clips):
            blocks = blocks_of(subject.capture(Case.HONEST, seconds, take))
            heard.append((own, lineup.hear(blocks, RATE_HZ)))
    return _counted(heard, models)


def phone_subjects(corpus: Path | None, people: range) -> Iterator[Subject]:
    """Each has a speaker of their own, and is tested only on sentences that they did not enrol."""
    if corpus is None:
        yield from (Subject.built_in(person).holding_a_phone() for person in people)
        return
    speakers = speaker_folders(corpus)
    if len(speakers) < len(people):
        raise F2SealError(f"{corpus}: {len(people)} people need as many speakers.")
    for person in people:
        folder = speakers[person % len(speakers)]
        utterances, texts = read_speaker(folder), read_texts(folder)
        enrolled = set(list(dict.fromkeys(texts))[::2])
        taught, unseen = (
            [u for u, text in zip(utterances, texts, strict=True) if (text in enrolled) is wanted]
            for wanted in (True, False)
        )
        if len(taught) < HOLDINGS or not unseen:
            raise F2SealError(f"{folder}: too few sentences to keep some for the test.")
        yield Subject(person, Wearer.draw(person), taught, unseen, ()).holding_a_phone()


def enroll_holdings(subject: Subject, utterance_s: float) -> SpeakerModel:
    name = f"person {subject.person}"
    holdings = [
        Wearing.of(f"{name}, holding {number}", blocks_of(samples), RATE_HZ, PHONE_PROBE, ENGINE)
        for number, samples in enumerate(subject.holdings(utterance_s), 1)
    ]
    return enroll(holdings, wearer=name, engine=ENGINE)


def _counted(
    heard: Sequence[tuple[int, list[Match]]], models: Sequence[SpeakerModel]
) -> IdentificationCounts:
    counts = dict.fromkeys(("right", "wrong", "unnamed", "stranger_named"), 0)
    everyone = range(len(models))
    first_by_cue = {cue.name: 0 for cue in models[0].cues}
    for own, matches in heard:
        named = choose(matches, everyone)
        counts["unnamed" if named is None else "right" if named == own else "wrong"] += 1
        counts["stranger_named"] += choose(matches[:own] + matches[own + 1 :], everyone) is not None
        if all(match.cues for match in matches):
            for name, first in zip(
                first_by_cue, np.argmax([m.cues for m in matches], axis=0), strict=True
            ):
                first_by_cue[name] += int(first == own)
    return IdentificationCounts(len(models), len(heard), **counts, first_by_cue=first_by_cue)
