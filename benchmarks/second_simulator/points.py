"""A face of eight spheres, each of which returns one glint."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from . import head
from .arrays import Complexes, Reals

SPHERES_MM = np.array(  # centre and radius: the landmarks in order, then the nose
    [
        [-6, 0, 8, 9],
        [-8, 0, -11, 10],
        [-16, 25, 0, 7],
        [-16, -25, 0, 7],
        [-24, 0, -42, 20],
        [-46, 31, 26, 26],
        [-46, -31, 26, 26],
        [5, 0, 34, 11],
    ],
    float,
)
LOG_RADIUS_SD = 0.12
GLINT_BIAS = (0.3, 0, 0)  # towards the front of each sphere


@dataclass(frozen=True, eq=False)
class PointsFace:
    head_radius_mm: float
    centres_mm: Reals  # (spheres, 3)
    radii_mm: Reals

    @classmethod
    def random(cls, rng: np.random.Generator, spread_mm: float) -> Self:
        return cls(
            head_radius_mm=head.random_radius_mm(rng),
            centres_mm=rng.normal(SPHERES_MM[:, :3], spread_mm),
            radii_mm=SPHERES_MM[:, 3] * np.exp(rng.normal(0, LOG_RADIUS_SD, len(SPHERES_MM))),
        )

    def paths(self, motion_mm: Reals, ear_pad_mm: Reals, mic_mm: Reals) -> tuple[Reals, Reals]:
        """Lengths (mm) and gains, (poses, spheres)."""
        centres_mm = self.centres_mm + np.pad(motion_mm, ((0, 0), (0, 1), (0, 0)))  # a still nose
        normals = _unit(_unit(mic_mm - centres_mm) + _unit(ear_pad_mm - centres_mm) + GLINT_BIAS)
        glints_mm = centres_mm + self.radii_mm[:, None] * normals
        out_mm, gain = head.incident(ear_pad_mm, np.moveaxis(glints_mm, -1, 0), self.head_radius_mm)
        back_mm = np.linalg.norm(mic_mm - glints_mm, axis=-1)
        focus_mm = self.radii_mm / 2  # a convex mirror spreads sound from its focus
        return out_mm + back_mm, gain * focus_mm / (back_mm + focus_mm)

    def response(self, rad_per_mm: Reals) -> Complexes:
        """The factor that all paths share: a mirror treats every frequency alike."""
        return np.ones(len(rad_per_mm), np.complex128)


def _unit(vectors: Reals) -> Reals:
    lengths: Reals = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths
