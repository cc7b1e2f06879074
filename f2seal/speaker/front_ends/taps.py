"""The `compact` engine's evidence: a few taps of the moving CIR, its colour, and the noise."""

from collections.abc import Iterator

import numpy as np

from f2seal.echo.band import Band, Spectra
from f2seal.echo.cir import FACE_TAPS, Cir, derive_cir
from f2seal.echo.evidence import Evidence
from f2seal.speaker.front_end import FrontEnd, Inputs, Locked

KNEE = 0.02  # taps are linear below this and logarithmic above
STEPS_PER_NEPER = 24
_CODES = np.arange(256, dtype=np.uint8).view(np.int8)
_EXPANDED = np.sinh(_CODES / np.float32(STEPS_PER_NEPER)) * np.float32(KNEE)


def rows_of(taps: range) -> dict[str, int]:
    """The inputs, in the order of the evidence's columns. Each tap is a complex number."""
    return {"echo": 2 * len(taps), "colour": 1, "snr_db": 1}


def derive(locked: Locked, band: Band, nonce: bytes | None) -> Iterator[Evidence]:
    return map(quantise, derive_cir(locked, band, nonce))


def quantise(cir: Cir) -> Evidence:
    parts = np.arcsinh(cir.taps.view(np.float32) / KNEE) * STEPS_PER_NEPER
    below_db = -10 * np.log10(np.maximum(cir.noise, 1e-6))
    codes = np.clip(
        np.rint(np.column_stack([parts, cir.colour * STEPS_PER_NEPER, below_db])), -127, 127
    )
    return Evidence(cir.lock, codes.astype(np.int8))


def taps_of(evidence: Evidence) -> Spectra:
    """complex64 (slots, taps)."""
    return _EXPANDED.take(evidence.codes[:, :-2].view(np.uint8)).view(np.complex64)


def inputs(evidence: Evidence) -> Inputs:
    return {
        "echo": taps_of(evidence).view(np.float32).T,
        "colour": np.divide(evidence.codes[None, :, -2], STEPS_PER_NEPER, dtype=np.float32),
        "snr_db": evidence.codes[None, :, -1].astype(np.float32),
    }


ROWS = rows_of(FACE_TAPS)
FRONT_END = FrontEnd(sum(ROWS.values()), derive, ROWS, inputs)
