"""Random people: a face under a headset."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeAlias

import numpy as np

from .headset import Headset
from .points import PointsFace
from .skin import SkinFace

Face: TypeAlias = PointsFace | SkinFace

HEADSET_STREAM, FACE_STREAM, STRANGER_STREAM = range(3)


class Model(StrEnum):
    POINTS = "points"
    SKIN = "skin"


@dataclass(frozen=True, eq=False)
class Person:
    model: Model
    spread_mm: float
    headset: Headset
    face: Face


def person(seed: int, model: Model, *, spread_mm: float = 2.5) -> Person:
    """One seed gives the same headset in both models.

    `spread_mm` is the SD of each sphere's centre along each axis; the skin model ignores it.
    """
    model = Model(model)
    headset = Headset.random(np.random.default_rng([seed, HEADSET_STREAM]))
    face = _face(np.random.default_rng([seed, FACE_STREAM]), model, spread_mm)
    return Person(model, spread_mm, headset, face)


def stranger(person: Person, seed: int) -> Person:
    """Another face under the same headset, at the same nominal place against the mouth."""
    rng = np.random.default_rng([seed, STRANGER_STREAM])
    return replace(person, face=_face(rng, person.model, person.spread_mm))


def _face(rng: np.random.Generator, model: Model, spread_mm: float) -> Face:
    return PointsFace.random(rng, spread_mm) if model is Model.POINTS else SkinFace.random(rng)
