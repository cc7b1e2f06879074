"""Canonical samples: how stored samples become them, and how they become floats."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from .audio import SAMPLE_BYTES, AudioFormat
from .errors import UnsupportedError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Convert = Callable[[bytes], bytes]

_OTHER_SIGN = bytes(range(128, 256)) + bytes(range(128))


def unchanged(data: bytes) -> bytes:
    return data


def flip_sign(data: bytes) -> bytes:
    """Unsigned 8-bit samples to signed ones, or back."""
    return data.translate(_OTHER_SIGN)


def from_big_endian(width: int) -> Convert:
    return partial(_reverse_words, width)


def _reverse_words(width: int, data: bytes) -> bytes:
    words = bytearray(len(data))
    for index in range(width):
        words[index::width] = data[width - 1 - index :: width]
    return bytes(words)


def from_mu_law(data: bytes) -> bytes:
    return _expand(_mu_law, data)


def from_a_law(data: bytes) -> bytes:
    return _expand(_a_law, data)


def _mu_law(code: int) -> int:  # ITU-T G.711, scaled to 16 bits
    code ^= 0xFF
    size = ((((code & 15) << 3) + 132) << (code >> 4 & 7)) - 132
    return -size if code & 0x80 else size


def _a_law(code: int) -> int:
    code ^= 0x55
    segment, step = code >> 4 & 7, (code & 15) << 4
    size = (step + 264) << (segment - 1) if segment else step + 8
    return size if code & 0x80 else -size


@cache
def _table(law: Callable[[int], int]) -> bytes:
    return b"".join(law(code).to_bytes(2, "little", signed=True) for code in range(256))


def _expand(law: Callable[[int], int], data: bytes) -> bytes:
    words = bytearray(2 * len(data))
    for index in (0, 1):
        words[index::2] = data.translate(_table(law)[index::2])
    return bytes(words)


def to_integers(data: bytes, sample_kind: str) -> "NDArray[np.signedinteger]":
    """Integer samples as a flat array of their own values."""
    import numpy as np

    if sample_kind != "s24":
        return np.frombuffer(data, f"<i{SAMPLE_BYTES[sample_kind]}")
    # Overlapping 32-bit words, each with a sample in its top three bytes.
    words: NDArray[np.int32] = np.ndarray(len(data) // 3, "<i4", b"\0" + data, strides=(3,))
    return words >> 8


def to_float(data: bytes, format: AudioFormat) -> "NDArray[np.float32]":
    """Canonical samples as a new array: float32 (frames, channels), full scale at 1.

    Float samples keep their values, which may exceed 1 or be infinite or NaN.
    """
    import numpy as np

    kind = format.sample_kind
    if kind not in SAMPLE_BYTES:
        raise UnsupportedError(f"{kind} audio is not decoded to samples")
    if kind[0] == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.frombuffer(data, f"<f{SAMPLE_BYTES[kind]}").astype(np.float32)
    else:
        values = to_integers(data, kind).astype(np.float32)
        values *= np.float32(2.0 ** (1 - 8 * SAMPLE_BYTES[kind]))
    return values.reshape(-1, format.channels)
