"""Evidence: one block's lock and quantised CIR, as the bytes that a leaf holds."""

import struct
from dataclasses import astuple, dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.band import Band, Spectra
from f2seal.echo.cir import FACE_TAPS, Cir
from f2seal.echo.tracker import MAX_STRETCHES, Lock, Stretch
from f2seal.errors import F2SealError

HEADER = struct.Struct("<BB")  # channel, stretches
STRETCH = struct.Struct("<BBddI?")  # the fields of `Stretch`, in order
COLUMNS = 2 * len(FACE_TAPS) + 1  # real and imaginary parts, then the noise
KNEE = 0.02  # taps are linear below this and logarithmic above
STEPS_PER_NEPER = 24


@dataclass(frozen=True)
class Evidence:
    lock: Lock
    codes: NDArray[np.int8]  # (slots, COLUMNS)

    @classmethod
    def quantise(cls, cir: Cir) -> "Evidence":
        parts = np.arcsinh(cir.taps.view(np.float32) / KNEE) * STEPS_PER_NEPER
        below_db = -10 * np.log10(np.maximum(cir.noise, 1e-6))
        codes = np.clip(np.rint(np.column_stack([parts, below_db])), -127, 127)
        return cls(cir.lock, codes.astype(np.int8))

    @classmethod
    def absent(cls, slots: int) -> "Evidence":
        return cls(Lock(), np.zeros((slots, COLUMNS), np.int8))

    @property
    def taps(self) -> Spectra:
        """complex64 (slots, taps)."""
        parts = np.sinh(self.codes[:, :-1] / np.float32(STEPS_PER_NEPER)) * np.float32(KNEE)
        return parts.astype(np.float32).view(np.complex64)

    @property
    def snr_db(self) -> NDArray[np.float32]:
        """float32 (slots,): the direct path over the noise in one tap."""
        return self.codes[:, -1].astype(np.float32)

    def differs_from(self, other: "Evidence") -> bool:
        """By more than the one step that rounding on another machine can cause."""
        return bool(np.abs(self.codes.astype(np.int16) - other.codes).max() > 1)

    def to_bytes(self) -> bytes:
        if not self.lock.stretches:
            return b""
        stretches = [STRETCH.pack(*astuple(stretch)) for stretch in self.lock.stretches]
        header = HEADER.pack(self.lock.channel, len(stretches))
        return b"".join([header, *stretches, self.codes.tobytes()])

    @classmethod
    def from_bytes(cls, data: bytes, band: Band, channels: int) -> "Evidence":
        slots = band.probe.sweeps_per_block
        if not data:
            return cls.absent(slots)
        channel, count = HEADER.unpack(data[: HEADER.size].ljust(HEADER.size, b"\0"))
        body = HEADER.size + count * STRETCH.size
        if not 0 < count <= MAX_STRETCHES or len(data) != body + slots * COLUMNS:
            raise F2SealError("the echo evidence has the wrong size")
        stretches = tuple(Stretch(*row) for row in STRETCH.iter_unpack(data[HEADER.size : body]))
        overlap = any(a.slot + a.count > b.slot for a, b in pairwise(stretches))
        if channel >= channels or overlap or not all(s.fits(band) for s in stretches):
            raise F2SealError("the echo evidence points outside its second of audio")
        codes = np.frombuffer(data, np.int8, offset=body).reshape(slots, COLUMNS)
        return cls(Lock(channel, stretches), codes)
