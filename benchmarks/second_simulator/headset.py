"""A headset on its wearer, and how it changes from one wearing to the next."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .arrays import Complexes, Reals
from .head import MID_BAND_HZ

TILT_SPAN_HZ = 5000
RIPPLE_TAPS, RIPPLE_TAP_S, RIPPLE_DECAY = 6, 7e-5, 0.65
CLUTTER_ECHOES = 4  # off the shoulders and chest


@dataclass(frozen=True, eq=False)
class Headset:
    ear_pad_mm: Reals
    mic_mm: Reals
    tilt_db: float  # over TILT_SPAN_HZ
    ripple: Complexes  # the ringing: one log gain for each tap
    clutter: Reals  # (echoes, 2): extra path in mm, and gain against the direct path
    drift_ppm: float

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        return cls(
            ear_pad_mm=rng.normal([-68, -92, 30], [4, 2, 4]),
            mic_mm=rng.normal([28, 26, -6], [3, 5, 5]),
            tilt_db=rng.normal(-4, 3),
            ripple=_ripple(rng, sd=0.12),
            clutter=np.column_stack(
                [rng.uniform(220, 650, CLUTTER_ECHOES), rng.normal(0, 0.04, CLUTTER_ECHOES)]
            ),
            drift_ppm=rng.normal(0, 15),
        )

    def worn(self, rng: np.random.Generator) -> Self:
        """The headset put on again. A wearing draws its own change in the clutter."""
        return replace(
            self,
            ear_pad_mm=rng.normal(self.ear_pad_mm, 2),
            mic_mm=rng.normal(self.mic_mm, 2),
            ripple=self.ripple + _ripple(rng, sd=0.03),
            tilt_db=rng.normal(self.tilt_db, 0.7),
            drift_ppm=rng.normal(self.drift_ppm, 3),
        )

    def response(self, lines_hz: Reals) -> Complexes:
        tilt_db = self.tilt_db * (lines_hz - MID_BAND_HZ) / TILT_SPAN_HZ
        delays_s = np.arange(1, RIPPLE_TAPS + 1) * RIPPLE_TAP_S
        ringing = np.exp(np.exp(-2j * np.pi * np.outer(lines_hz, delays_s)) @ self.ripple)
        return np.asarray(10 ** (tilt_db / 20) * ringing)


def _ripple(rng: np.random.Generator, sd: float) -> Complexes:
    real, imaginary = rng.normal(0, sd, (2, RIPPLE_TAPS))
    return np.asarray((real + 1j * imaginary) * RIPPLE_DECAY ** np.arange(RIPPLE_TAPS))
