"""The head as a hard upright cylinder, round which the probe creeps from the ear pad."""

import math

import numpy as np

from .arrays import Reals

AXIS_FORWARD_MM = -78.0
RADIUS_MM, RADIUS_SD_MM = 70, 2
SOUND_MM_PER_S = 345_000
MID_BAND_HZ = 17_500
MID_BAND_RAD_PER_MM = 2 * math.pi * MID_BAND_HZ / SOUND_MM_PER_S
FOCK_DECAY = 1.76  # fits the modulus of Fock's function for a hard surface


def random_radius_mm(rng: np.random.Generator) -> float:
    return rng.normal(RADIUS_MM, RADIUS_SD_MM)


def incident(source_mm: Reals, targets_mm: Reals, radius_mm: float) -> tuple[Reals, Reals]:
    """Path length (mm) and amplitude at targets (3, ...): straight if lit, else creeping."""
    source_x, source_y, source_z = map(float, source_mm)  # Python floats keep targets single
    x, y, z = targets_mm
    source_x, x = source_x - AXIS_FORWARD_MM, x - AXIS_FORWARD_MM
    source_out_mm = max(math.hypot(source_x, source_y), radius_mm + 1)
    out_mm = np.maximum(np.sqrt(x * x + y * y), radius_mm)
    apart_rad = np.arctan2(y, x) - math.atan2(source_y, source_x)
    horizon_rad = math.acos(radius_mm / source_out_mm) + np.arccos(radius_mm / out_mm)
    shadow_rad = apart_rad - horizon_rad
    # Unwrap the shadowed arc, so that the length is continuous at the shadow's edge.
    arc_rad = np.maximum(shadow_rad, 0)
    straight_mm = np.sqrt(
        source_out_mm**2 + out_mm**2 - 2 * source_out_mm * out_mm * np.cos(apart_rad - arc_rad)
    )
    length_mm = np.sqrt((straight_mm + radius_mm * arc_rad) ** 2 + (z - source_z) ** 2)
    fock_scale = (MID_BAND_RAD_PER_MM * radius_mm / 2) ** (1 / 3)
    return length_mm, 1 / (length_mm * np.sqrt(1 + np.exp(FOCK_DECAY * fock_scale * shadow_rad)))
