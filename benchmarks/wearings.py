"""The default engine on many simulated people, with the same speech over four wearings or eight."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from multiprocessing import get_context

from catalogue import SHARED
from markdown_tables import print_tables, table
from threadpoolctl import threadpool_limits

from f2seal import SpeakerModel
from f2seal_models import Case, Subject, Wearing, enroll
from f2seal_models.enrolment import HEADSET_PROBE
from f2seal_models.evaluation.measures import accused, equal_error, kept_out, live
from f2seal_models.evaluation.results import subjects
from f2seal_models.evaluation.staging import Scene, Stage, Twist
from f2seal_models.evaluation.trials import Trial, examine
from f2seal_models.simulator.speech import RATE_HZ, blocks_of

PEOPLE = {"grid": range(2000, 2012), "ravdess": range(2000, 2036)}  # nothing was tuned on these
WEARINGS = (4, 8)
HONEST, LONG = Scene(Case.HONEST), Scene(Case.HONEST, 15)
ATTACKS = [Scene(case) for case in Case if case is not Case.HONEST]
WORDS = Scene(Case.REPLAY, 10, Twist.INSERTED), Scene(Case.DUB, 10, Twist.REPLACED)
CLIPS = dict.fromkeys([HONEST, *ATTACKS], 45) | dict.fromkeys([LONG, *WORDS], 12)
MEASURES = [
    live(LONG),
    accused(LONG),
    *(measure for scene in ATTACKS for measure in (live(scene), equal_error(HONEST, scene))),
    *map(kept_out, WORDS),
]


def tables() -> dict[str, str]:
    columns = {}
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for corpus, people in PEOPLE.items():
            by_count = zip(*pool.map(partial(_trials, corpus), people), strict=True)
            for count, trials in zip(WEARINGS, by_count, strict=True):
                columns[f"{corpus.upper()}, {count} wearings"] = [*chain(*trials)]
    rows = (
        [_name(m.scenes[-1]), m.name, *(m(trials) or "" for trials in columns.values())]
        for m in MEASURES
    )
    return {"wearings": table(["Case", "Measure", *columns], rows)}


def _name(scene: Scene) -> str:
    return f"{scene.case}, {scene.seconds} s" if scene.twist is Twist.NONE else scene.twist


def _trials(corpus: str, person: int) -> list[list[Trial]]:
    """For each count of wearings, on the same clips."""
    stage = Stage(*next(subjects(SHARED / "data/articulation" / corpus, range(person, person + 1))))
    with threadpool_limits(1):
        clips = [
            (scene, blocks_of(stage.capture(scene, take)))
            for scene in filter(stage.offers, CLIPS)
            for take in range(CLIPS[scene])
        ]
        return [
            [Trial(stage.name, scene, examine(clip, RATE_HZ, model)) for scene, clip in clips]
            for model in _models(stage.subject)
        ]


def _models(subject: Subject) -> Iterator[SpeakerModel]:
    for count in WEARINGS:
        takes = map(blocks_of, subject.wearings(count))
        yield enroll([Wearing.of("", take, RATE_HZ, HEADSET_PROBE) for take in takes], wearer="")


if __name__ == "__main__":
    print_tables(tables())
