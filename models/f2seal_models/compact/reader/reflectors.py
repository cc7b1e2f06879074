"""The mean invented face: the simulator's reflectors, and patches of skin between them."""

import numpy as np

from f2seal_models.simulator import geometry

_BETWEEN = ((0, 5), (0, 6), (1, 4), (2, 4), (3, 7), (1, 3), (2, 5))
_BASE = np.eye(len(geometry.REST_MM))
_BLENDS = np.vstack([[(_BASE[one] + _BASE[other]) / 2 for one, other in _BETWEEN], _BASE])

PATCHES = len(_BETWEEN)  # they come first, then the lips, and last those that keep still
LIPS = range(PATCHES, PATCHES + 2)
COUNT = len(_BLENDS)
CARRIED_BY = _BLENDS @ geometry.CARRIED_BY
MOVING = int(CARRIED_BY.any(axis=1).sum())
TEETH = MOVING - 1
REST_MM, FOCUS_MM = _BLENDS @ geometry.REST_MM, _BLENDS @ geometry.FOCUS_MM
