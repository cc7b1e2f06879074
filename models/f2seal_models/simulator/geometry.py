"""Faces, how a headset sits on them, and the paths that sound takes between the two.

Millimetres; forward, left and up from the centre of the mouth.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from f2seal_models.simulator.speech import POINTS

Millimetres = NDArray[np.float64]

# Where each reflector rests on the mean face, its two radii of curvature, and the tracked points
# that carry it along.
REFLECTORS: tuple[tuple[tuple[int, int, int], tuple[int, int], dict[str, float]], ...] = (
    ((2, 0, 10), (8, 30), {"UL": 1}),
    ((1, 0, -12), (10, 30), {"LL": 1}),
    ((-12, 26, 1), (6, 15), {"LC_L": 1}),
    ((-12, -26, 1), (6, 15), {"LC_R": 1}),
    ((-8, 0, -45), (20, 25), {"JAW": 1}),
    ((-22, 40, 30), (30, 30), {"CHEEK_L": 1}),
    ((-22, -40, 30), (30, 30), {"CHEEK_R": 1}),
    ((-35, -40, -35), (15, 60), {"JAW": 0.6, "LC_R": 0.2}),  # the line of the jaw
    ((-45, 0, -10), (15, 25), {"JAW": 0.7}),  # teeth and tongue
    ((20, 0, 35), (10, 10), {}),  # nose
    ((-15, 0, 85), (20, 60), {}),  # brow
    ((-60, 0, -150), (60, 60), {}),  # collar
)
REST_MM = np.array([place for place, _, _ in REFLECTORS], float)
FOCUS_MM = np.array([radii for _, radii, _ in REFLECTORS]) / 2
CARRIED_BY = np.array([[carriers.get(name, 0) for name in POINTS] for _, _, carriers in REFLECTORS])

# SDs between people. The first two are those of the twelve RAVDESS actors, on the same sentences.
REACH_SPREAD = 0.22  # of the log of how far a point moves
DIRECTION_SPREAD = 0.07  # radians
CURVATURE_SPREAD = 0.25  # of the log of a reflector's radius; assumed

# F²Key §3: the loudspeaker is at one ear and the boom comes from the other side.
LOUDSPEAKER_MM = np.array([-80.0, -85.0, 35.0])
BOOM_RANGE_MM = np.array([[25.0, 10.0, -25.0], [55.0, 45.0, 5.0]])
# F²Key §3: no sound passes through the head. The direct path bends round the cheek, and loses this.
SHADOW_RANGE_DB = (4.0, 10.0)


@dataclass(frozen=True)
class Face:
    reflectors_mm: Millimetres  # (reflectors, 3)
    focus_mm: Millimetres  # (reflectors, 2)
    manner: NDArray[np.float64]  # (POINTS, 3, 3): how far, and which way, each point moves

    @classmethod
    def draw(cls, rng: np.random.Generator, *, difference_mm: float) -> "Face":
        """Two such faces differ by `difference_mm` (SD) at each reflector, on each axis."""
        reach = np.exp(rng.normal(0, REACH_SPREAD, (len(POINTS), 1, 3)))
        return cls(
            REST_MM + rng.normal(0, difference_mm / np.sqrt(2), REST_MM.shape),
            FOCUS_MM * np.exp(rng.normal(0, CURVATURE_SPREAD, (len(FOCUS_MM), 1))),
            (np.eye(3) + rng.normal(0, DIRECTION_SPREAD, (len(POINTS), 3, 3))) * reach,
        )


@dataclass(frozen=True)
class Fit:
    loudspeaker_mm: Millimetres
    microphone_mm: Millimetres
    shadow_db: float

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Fit":
        """How one person's headset usually sits."""
        return cls(
            LOUDSPEAKER_MM + rng.normal(0, 5, 3),
            rng.uniform(*BOOM_RANGE_MM),
            rng.uniform(*SHADOW_RANGE_DB),
        )

    def put_on(self, rng: np.random.Generator, *, shift_mm: float) -> "Fit":
        """One wearing: each transducer lands `shift_mm` (SD) away on each axis."""
        loudspeaker, microphone = rng.normal(0, shift_mm, (2, 3))
        return Fit(
            self.loudspeaker_mm + loudspeaker, self.microphone_mm + microphone, self.shadow_db
        )


def paths(
    face: Face,
    fit: Fit,
    motion_mm: NDArray[np.float32],
    sway_mm: Millimetres,
    head_mm: Millimetres | float = 0.0,
) -> tuple[Millimetres, NDArray[np.float64]]:
    """The length and amplitude, each (steps, 1 + reflectors), of the direct path and each echo.

    motion_mm: (steps, POINTS, 3). sway_mm: (steps, 3), the boom's own movement.
    head_mm: (steps, 1, 3), the whole head's against both transducers.
    """
    microphone = fit.microphone_mm + sway_mm
    places = face.reflectors_mm + CARRIED_BY @ (face.manner @ motion_mm[..., None])[..., 0]
    places += head_mm
    outward = np.linalg.norm(places - fit.loudspeaker_mm, axis=2)
    back = np.linalg.norm(places - microphone[:, None], axis=2)
    direct = np.linalg.norm(microphone - fit.loudspeaker_mm, axis=1)

    # A convex mirror spreads the sound again, from a focus just behind its surface.
    spreading = np.sqrt((face.focus_mm / (face.focus_mm + back[..., None])).prod(axis=2))
    echoes = 10 ** (fit.shadow_db / 20) * spreading * direct[:, None] / outward
    lengths = np.column_stack([direct, outward + back])
    return lengths, np.column_stack([np.ones(len(direct)), echoes])
