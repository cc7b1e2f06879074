"""Faces, how a headset sits on them, and the paths that sound takes between the two.

Millimetres; forward, left and up from the centre of the mouth.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from f2seal_models.simulator.speech import POINTS

Millimetres = NDArray[np.float64]

# Where each reflector rests on the mean face, how much it reflects, and the tracked points that
# carry it along.
REFLECTORS: tuple[tuple[tuple[float, float, float], float, dict[str, float]], ...] = (
    ((2, 0, 10), 0.8, {"UL": 1}),
    ((1, 0, -12), 1.0, {"LL": 1}),
    ((-12, 26, 1), 0.5, {"LC_L": 1}),
    ((-12, -26, 1), 0.7, {"LC_R": 1}),
    ((-8, 0, -45), 1.3, {"JAW": 1}),
    ((-22, 40, 30), 0.6, {"CHEEK_L": 1}),
    ((-22, -40, 30), 0.9, {"CHEEK_R": 1}),
    ((-35, -40, -35), 0.8, {"JAW": 0.6, "LC_R": 0.2}),  # the line of the jaw
    ((-45, 0, -10), 0.6, {"JAW": 0.7}),  # teeth and tongue
    ((20, 0, 35), 1.0, {}),  # nose
    ((-15, 0, 85), 1.0, {}),  # brow
    ((-60, 0, -150), 2.5, {}),  # collar
)
REST_MM = np.array([place for place, _, _ in REFLECTORS], float)
REFLECTANCE = np.array([strength for _, strength, _ in REFLECTORS])
CARRIED_BY = np.array([[carriers.get(name, 0) for name in POINTS] for _, _, carriers in REFLECTORS])

# F²Key §3: the loudspeaker is at one ear and the boom comes from the other side.
LOUDSPEAKER_MM = np.array([-80.0, -85.0, 35.0])
BOOM_RANGE_MM = np.array([[25.0, 10.0, -25.0], [55.0, 45.0, 5.0]])
ECHO_RANGE_DB = (-17.0, -9.0)  # all moving reflectors together, against the direct path


@dataclass(frozen=True)
class Face:
    reflectors_mm: Millimetres  # (reflectors, 3)

    @classmethod
    def draw(cls, rng: np.random.Generator, *, difference_mm: float) -> "Face":
        """Two such faces differ by `difference_mm` (SD) at each reflector, on each axis."""
        return cls(REST_MM + rng.normal(0, difference_mm / np.sqrt(2), REST_MM.shape))


@dataclass(frozen=True)
class Fit:
    loudspeaker_mm: Millimetres
    microphone_mm: Millimetres
    echo_db: float

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Fit":
        """How one person's headset usually sits."""
        return cls(
            LOUDSPEAKER_MM + rng.normal(0, 5, 3),
            rng.uniform(*BOOM_RANGE_MM),
            rng.uniform(*ECHO_RANGE_DB),
        )

    def put_on(self, rng: np.random.Generator, *, shift_mm: float) -> "Fit":
        """One wearing: each transducer lands `shift_mm` (SD) away on each axis."""
        loudspeaker, microphone = rng.normal(0, shift_mm, (2, 3))
        return Fit(self.loudspeaker_mm + loudspeaker, self.microphone_mm + microphone, self.echo_db)


def paths(
    face: Face, fit: Fit, motion_mm: NDArray[np.float32], sway_mm: Millimetres
) -> tuple[Millimetres, NDArray[np.float64]]:
    """The length and amplitude, each (steps, 1 + reflectors), of the direct path and each echo.

    motion_mm: (steps, POINTS, 3). sway_mm: (steps, 3), the boom's own movement.
    """
    microphone = fit.microphone_mm + sway_mm
    places = face.reflectors_mm + CARRIED_BY @ motion_mm
    outward = np.linalg.norm(places - fit.loudspeaker_mm, axis=2)
    back = np.linalg.norm(places - microphone[:, None], axis=2)
    direct = np.linalg.norm(microphone - fit.loudspeaker_mm, axis=1)

    def spread(outward_mm: Millimetres, back_mm: Millimetres) -> NDArray[np.float64]:
        return np.asarray(REFLECTANCE / (outward_mm * (back_mm + 20)))  # a patch is no point

    usual = spread(
        np.linalg.norm(REST_MM - fit.loudspeaker_mm, axis=1),
        np.linalg.norm(REST_MM - fit.microphone_mm, axis=1),
    )
    scale = 10 ** (fit.echo_db / 20) / np.linalg.norm(usual[CARRIED_BY.any(axis=1)])
    lengths = np.column_stack([direct, outward + back])
    return lengths, np.column_stack([np.ones(len(direct)), -scale * spread(outward, back)])
