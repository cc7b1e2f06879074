"""A face as a sheet of hard skin that the landmarks pull on, heard by physical optics."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.signal.windows import tukey

from . import head
from .arrays import Complexes, Reals


class Feature(NamedTuple):
    """A Gaussian bump, mirrored about the midline."""

    across_mm: float
    up_mm: float
    width_mm: float
    height_mm: float
    relief_mm: float
    relief_sd_mm: float


FEATURES = (
    Feature(0, 0, 24, 22, 3, 1.5),  # dental arch
    Feature(0, 7, 15, 4.5, 5, 1.2),  # upper lip
    Feature(0, -9, 14, 5, 5, 1.2),  # lower lip
    Feature(0, -44, 17, 10, 5, 2.5),  # chin
    Feature(0, 35, 9, 10, 21, 2.5),  # nose
    Feature(48, 30, 16, 16, 4, 2),  # cheekbones
)
# The cells are 5 mm apart, a quarter of a wavelength.
AZIMUTH_RAD, UP_MM = np.meshgrid(
    np.radians(np.linspace(-66, 66, 35)), np.arange(-14, 11) * 5.0, indexing="ij"
)
ACROSS_MM = 75 * AZIMUTH_RAD  # along the skin from the midline
LOG_SIZE_SD = 0.1
PLACE_SD_MM, PLACE_SD_PER_MM = 0.8, 0.05  # features far from the mouth vary more
JAW_LINE_MM, JAW_LINE_SD_MM = 20, 3  # the face falls away from this far below the mouth
CHIN_FALL_PER_MM, SIDE_FALL_PER_MM = 0.003, 0.008
ROUGHNESS_MM, ROUGHNESS_CELLS = 1.2, 3
HALF_MOUTH_MM, HALF_MOUTH_SD_MM = 26, 2
LIP_PARTING_MM = 2
FADING_PULL = 0.4  # a total pull below this fades out; one above it is scaled to one
LIP_GAP_LOSS, LIP_GAP_MM = 0.7, 3
RIM_TAPER = np.outer(  # an abrupt rim would have an echo of its own
    tukey(UP_MM.shape[0] + 2, 0.4)[1:-1], tukey(UP_MM.shape[1] + 2, 0.35)[1:-1]
)


@dataclass(frozen=True, eq=False)
class SkinFace:
    head_radius_mm: float
    rest_mm: Reals  # (3, across, up)
    pulls: Reals  # (landmarks, across, up): how much of each landmark's motion a cell follows
    reflectance: Reals  # (across, up)

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        head_radius_mm = head.random_radius_mm(rng)
        out_mm = head_radius_mm + _relief_mm(rng)
        forward_mm = head.AXIS_FORWARD_MM + out_mm * np.cos(AZIMUTH_RAD)
        half_mouth_mm = rng.normal(HALF_MOUTH_MM, HALF_MOUTH_SD_MM)
        lip_gap = np.exp(-((UP_MM / LIP_GAP_MM) ** 2) - (ACROSS_MM / half_mouth_mm) ** 4)
        return cls(
            head_radius_mm=head_radius_mm,
            rest_mm=np.array([forward_mm, out_mm * np.sin(AZIMUTH_RAD), UP_MM], np.float32),
            pulls=_pulls(half_mouth_mm).astype(np.float32),
            reflectance=((1 - LIP_GAP_LOSS * lip_gap) * RIM_TAPER).astype(np.float32),
        )

    def paths(self, motion_mm: Reals, ear_pad_mm: Reals, mic_mm: Reals) -> tuple[Reals, Reals]:
        """Lengths (mm) and gains, (poses, cells): twice the incident pressure times dG/dn."""
        cells_mm = self.rest_mm[:, None] + np.tensordot(motion_mm.transpose(2, 0, 1), self.pulls, 1)
        areas_mm2 = np.cross(np.gradient(cells_mm, axis=2), np.gradient(cells_mm, axis=3), axis=0)
        to_mic_mm = mic_mm.astype(np.float32)[:, None, None, None] - cells_mm
        back_mm = np.linalg.norm(to_mic_mm, axis=0)
        seen_mm2 = np.maximum((areas_mm2 * to_mic_mm).sum(axis=0), 0) / back_mm
        out_mm, gain = head.incident(ear_pad_mm, cells_mm, self.head_radius_mm)
        gain = gain * self.reflectance * seen_mm2 / (2 * np.pi * back_mm)
        return (out_mm + back_mm).reshape(len(motion_mm), -1), gain.reshape(len(motion_mm), -1)

    def response(self, rad_per_mm: Reals) -> Complexes:
        """The factor that all paths share: the jk of dG/dn."""
        return 1j * rad_per_mm.astype(np.complex128)


def _relief_mm(rng: np.random.Generator) -> Reals:
    """How far each cell stands out from the head's cylinder."""
    relief_mm: Reals = np.zeros_like(UP_MM)
    for feature in FEATURES:
        width_mm = feature.width_mm * np.exp(rng.normal(0, LOG_SIZE_SD))
        height_mm = feature.height_mm * np.exp(rng.normal(0, LOG_SIZE_SD))
        up_mm = rng.normal(feature.up_mm, PLACE_SD_MM + PLACE_SD_PER_MM * abs(feature.up_mm))
        bump = _bell(abs(ACROSS_MM) - feature.across_mm, width_mm) * _bell(UP_MM - up_mm, height_mm)
        relief_mm += rng.normal(feature.relief_mm, feature.relief_sd_mm) * bump
    below_jaw_line_mm = np.maximum(-UP_MM - rng.normal(JAW_LINE_MM, JAW_LINE_SD_MM), 0)
    relief_mm -= below_jaw_line_mm**2 * (CHIN_FALL_PER_MM + SIDE_FALL_PER_MM * AZIMUTH_RAD**2)
    roughness = gaussian_filter(rng.normal(size=UP_MM.shape), ROUGHNESS_CELLS)
    relief_mm += ROUGHNESS_MM * roughness / roughness.std()
    return relief_mm


def _pulls(half_mouth_mm: float) -> Reals:
    def reach(across_mm: float, up_mm: float, width_mm: float, height_mm: float) -> Reals:
        return _bell(ACROSS_MM - across_mm, width_mm) * _bell(UP_MM - up_mm, height_mm)

    above_mouth = 1 / (1 + np.exp(-UP_MM / LIP_PARTING_MM))
    pulls = np.stack(
        [
            reach(0, 8, 15, 9) * above_mouth,  # lips
            reach(0, -11, 15, 10) * (1 - above_mouth),
            reach(half_mouth_mm, 0, 11, 12),  # lip corners
            reach(-half_mouth_mm, 0, 11, 12),
            reach(0, -45, 42, 17),  # jaw
            reach(43, 30, 17, 16),  # cheeks
            reach(-43, 30, 17, 16),
        ]
    )
    pulls /= (pulls.sum(axis=0) ** 4 + FADING_PULL**4) ** 0.25
    return pulls


def _bell(offset_mm: Reals, sd_mm: float) -> Reals:
    return np.exp(-0.5 * (offset_mm / sd_mm) ** 2)
