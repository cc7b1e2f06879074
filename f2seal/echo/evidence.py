"""Evidence: one block's lock and quantised echo, as the bytes that a leaf holds."""

import struct
from dataclasses import astuple, dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.band import Band
from f2seal.echo.tracker import MAX_STRETCHES, Lock, Stretch
from f2seal.errors import F2SealError

HEADER = struct.Struct("<BB")  # channel, stretches
STRETCH = struct.Struct("<BBddI?")  # the fields of `Stretch`, in order


@dataclass(frozen=True)
class Evidence:
    lock: Lock
    codes: NDArray[np.int8]  # (slots, columns); what they mean is the front end's affair

    @classmethod
    def absent(cls, slots: int, columns: int) -> "Evidence":
        return cls(Lock(), np.zeros((slots, columns), np.int8))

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
    def from_bytes(cls, data: bytes, band: Band, channels: int, columns: int) -> "Evidence":
        slots = band.probe.sweeps_per_block
        if not data:
            return cls.absent(slots, columns)
        channel, count = HEADER.unpack(data[: HEADER.size].ljust(HEADER.size, b"\0"))
        body = HEADER.size + count * STRETCH.size
        if not 0 < count <= MAX_STRETCHES or len(data) != body + slots * columns:
            raise F2SealError("the echo evidence has the wrong size")
        stretches = tuple(Stretch(*row) for row in STRETCH.iter_unpack(data[HEADER.size : body]))
        overlap = any(a.slot + a.count > b.slot for a, b in pairwise(stretches))
        if channel >= channels or overlap or not all(s.fits(band) for s in stretches):
            raise F2SealError("the echo evidence points outside its second of audio")
        codes = np.frombuffer(data, np.int8, offset=body).reshape(slots, columns)
        return cls(Lock(channel, stretches), codes)
