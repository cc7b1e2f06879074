"""What one second from the microphone says about the headset, without waiting for the next."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.acquire import number_sweeps, sight
from f2seal.echo.band import Band, Samples, power

CLIPPING = 0.99
USABLE_SNR_DB = 22.0  # below this, simulated speech drowns the probe in places
GOOD_SNR_DB = 26.0
NEAR_M = 1.5  # of extra path: the face and the shoulders, but no wall
FAR_SHARE_OF_LOUDSPEAKERS = 0.2  # simulated headsets give 0.02 at most
SPEECH_BAND_HZ = (100, 3400)
_TINY = 1e-20

Levels = NDArray[np.float32]


class Quality(StrEnum):
    GOOD = "good"
    FAIR = "fair"
    FAINT = "faint"
    UNHEARD = "not heard"

    @classmethod
    def of(cls, snr_db: float | None) -> "Quality":
        if snr_db is None:
            return cls.UNHEARD
        if snr_db < USABLE_SNR_DB:
            return cls.FAINT
        return cls.FAIR if snr_db < GOOD_SNR_DB else cls.GOOD


@dataclass(frozen=True)
class Echo:
    snr_db: float
    """The direct path over the noise in one tap, in the median sweep."""
    far_share: float
    """Of the probe's power, what came by way of the room."""
    drift_ppm: float
    gain_db: Levels = field(repr=False)  # (sweeps,)
    response_db: Levels = field(repr=False)  # (cells,), from the bottom of the band up

    @property
    def from_loudspeakers(self) -> bool:
        return self.far_share > FAR_SHARE_OF_LOUDSPEAKERS


@dataclass(frozen=True)
class Reading:
    peak_db: float
    """-inf in digital silence."""
    clipped: bool
    speech_band_db: float
    probe_band_db: float
    echo: Echo | None
    """None where this stream's probe was not heard."""

    @property
    def quality(self) -> Quality:
        return Quality.of(self.echo.snr_db if self.echo else None)


class Meter:
    def __init__(self, band: Band, nonce: bytes | None) -> None:
        self._band, self._nonce = band, nonce
        self._to_taps = band.to_taps(np.arange(band.cells))
        self._code_lead = 0

    def read(self, samples: Samples, first_frame: int) -> Reading:
        """samples: float32 (frames,), about a second."""
        band, size = self._band, np.abs(samples)
        sweeps = samples[: len(samples) // band.length * band.length].reshape(-1, band.length)
        window = np.hanning(band.length).astype(np.float32)
        spectrum = power(np.fft.rfft(sweeps * window, norm="forward").astype(np.complex64)).mean(0)
        low, high = (round(hz * band.length / band.rate_hz) for hz in SPEECH_BAND_HZ)
        return Reading(
            peak_db=float(20 * np.log10(size.max())) if size.any() else float("-inf"),
            clipped=bool(np.count_nonzero(size >= CLIPPING) > 2),
            speech_band_db=float(_db(spectrum[low:high].mean())),
            probe_band_db=float(_db(spectrum[band.bins].mean())),
            echo=self._echo(samples, first_frame),
        )

    def _echo(self, samples: Samples, first_frame: int) -> Echo | None:
        band = self._band
        if (sighting := sight(band, samples)) is None:
            return None
        steps = np.arange(int((len(samples) - sighting.start - 2) / band.period))
        spectra = band.spectra(samples, sighting.start + steps * band.period)
        if self._nonce is not None:
            by_clock = round(first_frame / band.period)
            found = number_sweeps(band, spectra, self._nonce, max(by_clock + self._code_lead, 0))
            if found is None:
                return None
            self._code_lead = found - by_clock

        taps = spectra @ self._to_taps
        direct, empty = taps[:, 0], taps[:, band.cells // 2 : 3 * band.cells // 4]
        near = power(taps[:, [-1, 0, 1]]).sum(axis=1)
        noise = power(empty).mean(axis=1) + _TINY
        # Turning each sweep by its own phase takes out the code and the drift together.
        weights = np.exp(-1j * np.angle(direct)) / noise / (1 / noise).sum()
        still = power((weights @ taps).astype(np.complex64))
        # Noise does not repeat from sweep to sweep, and a room's reflections do.
        halves = [(weights[half] @ taps[half]) for half in (slice(0, None, 2), slice(1, None, 2))]
        repeated = 4 * (halves[0] * halves[1].conj()).real
        reach = round(NEAR_M / band.cell_m)
        turn = np.angle(((direct[1:] * direct[:-1].conj()) ** 2 / noise[1:] / noise[:-1]).sum()) / 2
        sent = power(band.dechirp) ** 2
        return Echo(
            snr_db=float(np.median(_db(near / noise))),
            far_share=float(repeated[reach : -reach // 2].sum() / (still.sum() + _TINY)),
            drift_ppm=float(turn / band.carrier / band.period * 1e6),
            gain_db=_db(near),
            response_db=_db(power((weights @ spectra).astype(np.complex64)) / sent),
        )


def _db(value: Levels) -> Levels:
    return np.asarray(10 * np.log10(value + _TINY), np.float32)
