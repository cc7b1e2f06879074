"""The default engine on `second_simulator`, whose echoes are fainter and whose faces more alike."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from multiprocessing import get_context

import numpy as np
import second_simulator as simulator
from catalogue import SHARED
from markdown_tables import print_tables, table
from second_simulator import Model, Utterance
from threadpoolctl import threadpool_limits

from f2seal_models import Case, Wearing, enroll
from f2seal_models.enrolment import HEADSET_PROBE
from f2seal_models.evaluation.measures import accused, equal_error, live
from f2seal_models.evaluation.staging import Scene
from f2seal_models.evaluation.trials import Trial, examine
from f2seal_models.simulator.speech import RATE_HZ, blocks_of
from f2seal_models.simulator.subject import TEST_SHARE, WEARINGS

FACES = {  # and the SD of each sphere's place
    "Spheres, 6 mm apart": (Model.POINTS, 4.24),
    "Spheres, 3.5 mm apart": (Model.POINTS, 2.5),
    "Skin": (Model.SKIN, 0.0),
}
SPEAKERS = ("grid/s1", "grid/s1", "ravdess/a03", "ravdess/a05", "ravdess/a06", "ravdess/a24")
FIRST_SEED = 1000  # no choice was made on these faces
MOST_TAUGHT, CLIPS = 88, 30
HONEST, LONG = Scene(Case.HONEST), Scene(Case.HONEST, 15)
ATTACKS = Scene(Case.REPLAY), Scene(Case.DUB), Scene(Case.HYBRID)
MEASURES = [
    *(measure(scene) for scene in (HONEST, LONG) for measure in (live, accused)),
    *(measure for scene in ATTACKS for measure in (live(scene), equal_error(HONEST, scene))),
    *(live(Scene(Case.HYBRID, seconds)) for seconds in (15, 60)),
]


def tables() -> dict[str, str]:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        runs = [pool.map(partial(_trials, *face), range(len(SPEAKERS))) for face in FACES.values()]
        columns = [[*chain.from_iterable(run)] for run in runs]
    rows = (
        [f"{m.scenes[-1].case}, {m.scenes[-1].seconds} s", m.name, *map(m, columns)]
        for m in MEASURES
    )
    return {"other-physics": table(["Case", "Measure", *FACES], rows)}


def _trials(face: Model, spread_mm: float, number: int) -> list[Trial]:
    rng = np.random.default_rng(seed := FIRST_SEED + number)
    said = [*_shuffled(simulator.utterances(SHARED / "data/articulation" / SPEAKERS[number]), rng)]
    kept = int(len(said) * TEST_SHARE)
    unseen, taught = said[:kept], said[kept:][:MOST_TAUGHT]
    wearer = simulator.person(seed, face, spread_mm=spread_mm)

    def trial(scene: Scene) -> Trial:
        person = wearer
        if scene.case is Case.HYBRID:
            person = simulator.stranger(wearer, int(rng.integers(2**32)))
        speech = [*_staged(scene.case, unseen, rng)]
        blocks = blocks_of(simulator.capture(person, speech, rng, scene.seconds))
        return Trial(str(seed), scene, examine(blocks, RATE_HZ, model))

    with threadpool_limits(1):
        takes = (simulator.capture(wearer, taught[n::WEARINGS], rng) for n in range(WEARINGS))
        wearings = [Wearing.of("", blocks_of(take), RATE_HZ, HEADSET_PROBE) for take in takes]
        model = enroll(wearings, wearer=str(seed))
        scenes = dict.fromkeys(measure.scenes[-1] for measure in MEASURES)
        return [trial(scene) for scene in scenes for _ in range(CLIPS)]


def _staged(case: Case, unseen: list[Utterance], rng: np.random.Generator) -> Iterator[Utterance]:
    heard = [*_shuffled(unseen, rng)]
    for utterance, other in zip(heard, heard[1:] + heard[:1], strict=True):
        if case is Case.REPLAY:
            yield replace(utterance, motion=0 * utterance.motion)
        elif case is Case.DUB:  # the actors repeat two sentences, so the mouthing starts midway
            mouthed = other.motion[round(rng.uniform(0.3, 1) * other.rate) :]
            yield replace(utterance, motion=mouthed[: len(utterance.motion)])
        else:
            yield utterance


def _shuffled(utterances: list[Utterance], rng: np.random.Generator) -> Iterator[Utterance]:
    return (utterances[index] for index in rng.permutation(len(utterances)))


if __name__ == "__main__":
    print_tables(tables())
