"""A calibrated detector: plain bounded numbers, read as hostile input."""

from dataclasses import astuple, dataclass, field

import numpy as np
from numpy.typing import NDArray

from f2seal.replay.cochlea import CHANNELS
from f2seal.replay.findings import HeldOut, Tally
from f2seal.wire import cbor

VERSION = 1
TOPS_HZ = (8000, 4000)
KINDS = ("AM", "FM")
MOMENTS = CHANNELS * (CHANNELS + 1) // 2
MAX_NUMBER = 10**6

Numbers = NDArray[np.float32]
Scores = NDArray[np.float64]

_SHAPES = {
    "slopes": (len(KINDS), 2, MOMENTS),
    "intercepts": (len(KINDS), 2),
    "weights": (len(KINDS),),
    "threshold": (),
    "least_fit": (),
}


@dataclass(frozen=True, eq=False)
class BackEnds:
    """For each kind of feature, one Gaussian for genuine speech and one for replays.

    slopes: (kinds, 2, moments) and intercepts: (kinds, 2) give the log-likelihood of a frame.
    """

    slopes: Numbers = field(repr=False)
    intercepts: Numbers

    def likelihoods(self, moments: Numbers) -> Scores:
        """(pieces, kinds, moments) to (pieces, kinds, 2)."""
        products = np.einsum("pkm,kcm->pkc", moments, self.slopes, dtype=np.float64)
        return np.asarray(products + self.intercepts)


@dataclass(frozen=True, eq=False)
class Fusion:
    weights: Numbers
    threshold: float
    least_fit: float
    """Speech that neither class explains this well is unlike all that calibration heard."""

    def scores(self, likelihoods: Scores) -> Scores:
        return np.asarray(ratios(likelihoods) @ self.weights - self.threshold)


def ratios(likelihoods: Scores) -> Scores:
    """Each back end's own score, higher for genuine speech: (pieces, kinds)."""
    return likelihoods[..., 0] - likelihoods[..., 1]


def fits(likelihoods: Scores) -> Scores:
    """How well the likelier class explains each piece."""
    return np.asarray(likelihoods.sum(axis=1).max(axis=1))


@dataclass(frozen=True, eq=False)
class ReplayDetector:
    top_hz: int
    back_ends: BackEnds
    fusion: Fusion
    held_out: HeldOut

    def to_bytes(self) -> bytes:
        numbers = vars(self.back_ends) | vars(self.fusion)
        return cbor.encode(
            {name: np.asarray(numbers[name], "<f4").tobytes() for name in _SHAPES}
            | {"version": VERSION, "top_hz": self.top_hz}
            | {"genuine": astuple(self.held_out.genuine)}
            | {"replayed": astuple(self.held_out.replayed)}
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "ReplayDetector":
        given = cbor.decode(data)
        cbor.expect_version(given, "it", version=VERSION)
        cbor.expect_map(given, "it", keys={"version", "top_hz", "genuine", "replayed", *_SHAPES})
        if cbor.expect(given.get("top_hz"), int, "its band") not in TOPS_HZ:
            raise cbor.Malformed("its band is not one that the format allows")
        numbers = {name: _numbers(given.get(name), name) for name in _SHAPES}
        return cls(
            given["top_hz"],
            BackEnds(numbers["slopes"], numbers["intercepts"]),
            Fusion(numbers["weights"], float(numbers["threshold"]), float(numbers["least_fit"])),
            HeldOut(_tally(given.get("genuine")), _tally(given.get("replayed"))),
        )


def _numbers(value: object, name: str) -> Numbers:
    shape = _SHAPES[name]
    data = cbor.expect_bytes(value, f"the field {name}", size=4 * int(np.prod(shape)))
    numbers = np.frombuffer(data, "<f4").reshape(shape)
    if not (np.isfinite(numbers).all() and np.abs(numbers).max() <= MAX_NUMBER):
        raise cbor.Malformed(f"the field {name} is out of range")
    return numbers


def _tally(value: object) -> Tally:
    counts = cbor.expect(value, list, "a tally")
    if len(counts) != 3:
        raise cbor.Malformed("a tally is not three counts")
    tally = Tally(*(cbor.expect_count(count, "a count", most=MAX_NUMBER) for count in counts))
    if not tally.pieces:
        raise cbor.Malformed("it was never tested")
    return tally
