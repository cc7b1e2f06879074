"""The probe's band as a capture at some sample rate sees it."""

import numpy as np
from numpy.typing import NDArray

from f2seal.probe import Probe

Samples = NDArray[np.float32]
Spectra = NDArray[np.complex64]

SOUND_M_PER_S = 343.0


class Band:
    """Cuts sweeps out of a capture and turns them into spectra and taps."""

    def __init__(self, probe: Probe, rate_hz: int) -> None:
        self.probe = probe
        self.rate_hz = rate_hz
        self.period = probe.period_s * rate_hz  # in samples; not always whole
        self.length = round(self.period)
        margin_hz = (probe.high_hz - probe.low_hz) * probe.taper / 4  # the taper's faint half
        bin_hz = rate_hz / self.length
        self.bins = slice(
            int(np.ceil((probe.low_hz + margin_hz) / bin_hz)),
            int((probe.high_hz - margin_hz) / bin_hz) + 1,
        )
        self.omega = 2 * np.pi * np.arange(self.bins.start, self.bins.stop) / self.length
        self.carrier = float(self.omega.mean())  # radians per sample
        self.cells = len(self.omega)
        self.cell = self.length / self.cells  # samples of delay that the band resolves
        self.waveform = probe.period(rate_hz)
        spectrum = np.fft.rfft(self.waveform)[self.bins]
        self.dechirp = (spectrum.conj() / np.abs(spectrum).max()).astype(np.complex64)

    @property
    def cell_m(self) -> float:
        """The extra path length from one tap to the next."""
        return self.cell / self.rate_hz * SOUND_M_PER_S

    def spectra(self, samples: Samples, starts: NDArray[np.float64]) -> Spectra:
        """The channel's response, complex64 (sweeps, cells), to the sweeps at `starts`.

        `starts` are fractional indices into `samples`, and every sweep must lie within them.
        """
        whole = np.floor(starts).astype(np.intp)
        sweeps = pieces(samples, whole, self.length)
        turn = (starts - whole).astype(np.float32)[:, None] * self.omega.astype(np.float32)
        spectra = np.fft.rfft(sweeps, norm="forward")[:, self.bins] * self.dechirp
        late = np.empty(turn.shape, np.complex64)
        late.real, late.imag = np.cos(turn), np.sin(turn)
        return np.asarray(spectra * late, np.complex64)

    def to_taps(self, delays: NDArray[np.generic]) -> Spectra:
        """The matrix (cells, taps) that takes spectra to the CIR at `delays`, given in cells."""
        turn = np.outer(self.omega - self.carrier, np.asarray(delays, float) * self.cell)
        return np.asarray(np.exp(1j * turn) / self.cells, np.complex64)


def pieces(samples: Samples, starts: NDArray[np.intp], length: int) -> Samples:
    """A copy, (starts, length). `sliding_window_view` takes longer to set up than this to cut."""
    samples = np.ascontiguousarray(samples)
    shape = len(samples) - length + 1, length
    return np.ndarray(shape, samples.dtype, samples, strides=2 * samples.strides)[starts]


def carries(probe: Probe, rate_hz: int) -> bool:
    """Whether audio at this rate can hold the probe at all."""
    return rate_hz >= 2 * probe.high_hz


def power(values: Spectra) -> NDArray[np.float32]:
    return np.asarray(values.real**2 + values.imag**2, np.float32)
