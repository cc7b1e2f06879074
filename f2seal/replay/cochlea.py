"""The transmission-line cochlea: a cascade of low-pass, resonant and notch filters.

The structure is that of Gunendradasan, Irtza, Ambikairajah and Epps, "Transmission Line Cochlear
Model Based AM-FM Features for Replay Attack Detection" (poster, §3), which gives no coefficients.
The cascade is linear, so it is evaluated at given frequencies instead of sample by sample. That
makes it the same filter at every sample rate.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Hertz = NDArray[np.float64]
Responses = NDArray[np.complexfloating]

SECTIONS = 90
CHANNELS = SECTIONS - 1
BASE_SHARE = 0.92  # of the band's top: where the first section resonates

# The proportions of the cochlear model in UNSW's course ELEC3104.
APEX_HZ = 96.55
POLE_Q = (10.0, 5.5)  # from base to apex
ZERO_Q = (22.0, 12.0)
LOW_PASS_OVER_ZERO = 1.4
RATE_OVER_BASE = 2.4


@dataclass(frozen=True)
class Cochlea:
    """Each method gives complex gains from the input: (places from base to apex, frequencies)."""

    top_hz: int

    @property
    def poles_hz(self) -> Hertz:
        return np.geomspace(BASE_SHARE * self.top_hz, APEX_HZ, SECTIONS)

    def pressure(self, hz: Hertz) -> Responses:
        """After each section."""
        membrane, notch = self._sections(hz)
        return np.cumprod(membrane * notch, axis=0)

    def displacement(self, hz: Hertz) -> Responses:
        """Tapped within each section, ahead of its notch."""
        membrane, notch = self._sections(hz)
        membrane[1:] *= notch[:-1]
        return np.cumprod(membrane, axis=0)

    def channels(self, hz: Hertz) -> Responses:
        """Spatial differentiation, which stands for the fluid between neighbouring sections."""
        return np.diff(self.displacement(hz), axis=0)

    def _sections(self, hz: Hertz) -> tuple[Responses, Responses]:
        poles_hz = self.poles_hz
        rate_hz, spacing = RATE_OVER_BASE * poles_hz[0], poles_hz[0] / poles_hz[1]
        poles = (2 * np.pi * poles_hz / rate_hz)[:, None]  # radians a sample
        zeros = spacing * poles
        delay = np.exp(-2j * np.pi * hz / rate_hz)
        decay = np.exp(-LOW_PASS_OVER_ZERO * zeros)
        low_pass = (1 - decay) / (1 - decay * delay)
        membrane = low_pass / (spacing * _root_pair(poles, POLE_Q, delay))
        return membrane, _root_pair(zeros, ZERO_Q, delay)


def _root_pair(
    radians: NDArray[np.float64], q_range: tuple[float, float], delay: Responses
) -> Responses:
    """(1 - b1 z⁻¹ + b2 z⁻²) / (1 - b1 + b2), with the roots placed by impulse invariance."""
    q = np.linspace(*q_range, SECTIONS)[:, None]
    radius = np.exp(-radians / (2 * q))
    b1, b2 = 2 * radius * np.cos(radians * np.sqrt(1 - 1 / (4 * q**2))), radius**2
    return np.asarray((1 - b1 * delay + b2 * delay**2) / (1 - b1 + b2))
