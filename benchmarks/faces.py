"""The face cue alone, on many simulated people, with the same speech over more or fewer wearings.

It needs no training at enrolment, so it can be tried on more faces than the whole engine.
"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import torch
from catalogue import SHARED
from markdown_tables import print_tables, table
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from f2seal.echo.band import Samples
from f2seal.speaker.findings import STEPS_PER_BLOCK
from f2seal.speaker.scores import spoken_share
from f2seal_models import Case, Wearing
from f2seal_models.compact.face import Face
from f2seal_models.compact.layout import STEP_SLOTS
from f2seal_models.compact.material import Material
from f2seal_models.compact.reader.weights import pretrained
from f2seal_models.enrolment import HEADSET_PROBE
from f2seal_models.evaluation.metrics import equal_error_estimate
from f2seal_models.evaluation.results import subjects
from f2seal_models.simulator.speech import RATE_HZ, blocks_of

PEOPLE = {"grid": range(1000, 1016), "ravdess": range(1000, 1036)}  # no choice was made on these
WEARINGS = (2, 4, 8)
CLIPS, CLIP_S = 45, 5


def tables() -> dict[str, str]:
    columns = []
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for corpus, people in PEOPLE.items():
            scores = np.stack([*pool.map(_scores, [corpus] * len(people), people)], axis=2)
            columns.append([equal_error_estimate([*own], [*others]) for own, others in scores])
    head = [f"{corpus.upper()}, {len(people)} faces" for corpus, people in PEOPLE.items()]
    return {"faces": table(["Wearings", *head], zip(WEARINGS, *columns, strict=True))}


def _scores(corpus: str, person: int) -> NDArray[np.float64]:
    """(WEARINGS, honest and hybrid, CLIPS)"""
    _, subject = next(subjects(SHARED / "data/articulation" / corpus, range(person, person + 1)))
    with threadpool_limits(1), torch.no_grad():
        clips = [
            [_heard(subject.capture(case, CLIP_S, take)) for take in range(CLIPS)]
            for case in (Case.HONEST, Case.HYBRID)
        ]
        reader = pretrained()
        faces = (Face(reader, [*map(_heard, subject.wearings(count))]) for count in WEARINGS)
        return np.array([[[_score(face, c) for c in side] for side in clips] for face in faces])


def _heard(samples: Samples) -> Material:
    return Material.of(Wearing.of("", blocks_of(samples), RATE_HZ, HEADSET_PROBE).blocks)


def _score(face: Face, clip: Material) -> float:
    sight = clip.sight
    ratios = face.ratios(sight, face.recall(sight), clip.mel).flatten()
    spoken = [*map(spoken_share, clip.speech.reshape(-1, STEP_SLOTS).mean(dim=1).tolist())]
    return float(np.average(ratios.repeat_interleave(STEPS_PER_BLOCK), weights=spoken))


if __name__ == "__main__":
    print_tables(tables())
