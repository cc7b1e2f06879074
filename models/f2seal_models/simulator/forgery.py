"""A forger who learns a wearer's echo from a master recording, and makes one for any speech."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from f2seal.echo.band import Band, Samples, Spectra
from f2seal.echo.tracker import track
from f2seal.errors import F2SealError
from f2seal.probe import Probe
from f2seal.speaker.spectrogram import spectrograms
from f2seal_models.simulator.headset import SPEECH_RMS, Conditions
from f2seal_models.simulator.speech import RATE_HZ, active_rms, blocks_of

LAGS = range(-6, 7, 2)  # in sweeps
HIDDEN = 500
RIDGE = 0.02


@dataclass(frozen=True)
class Forger:
    """The generator is ridge regression on the spectrogram and on random features of it.

    What it fails to predict of the master is added to every forgery, since a face never follows
    its speech exactly.
    """

    band: Band
    hidden: NDArray[np.float32]
    weights: Spectra
    unexplained: Spectra  # (sweeps, cells), the still scene included

    @classmethod
    def learn(cls, master: Samples, probe: Probe, rng: np.random.Generator) -> "Forger":
        band, slots = Band(probe, RATE_HZ), probe.sweeps_per_block
        locks = [lock for _, lock in track(blocks_of(master), band)][1:-1]
        sweeps = [
            (block * slots + s.slot + n, block * RATE_HZ + s.start + n * s.period)
            for block, lock in enumerate(locks, 1)
            for s in lock.stretches
            for n in range(s.count)
        ]
        if not sweeps:
            raise F2SealError("the forger's master holds no probe.")
        places, starts = map(np.array, zip(*sweeps, strict=True))
        echo = band.spectra(master, starts)
        echo /= np.linalg.norm(echo, axis=1, keepdims=True)

        lagged = _lagged(master, slots)[places]
        hidden = rng.standard_normal((lagged.shape[1], HIDDEN), np.float32) / lagged.shape[1] ** 0.5
        heard = _features(lagged, hidden)
        gram = heard.T @ heard + RIDGE * len(heard) * np.eye(heard.shape[1])
        weights = linalg.solve(gram, heard.T @ echo, assume_a="pos").astype(np.complex64)
        return cls(band, hidden, weights, echo - heard @ weights)

    def forge(self, voice: Samples, rng: np.random.Generator, conditions: Conditions) -> Samples:
        """A capture that no microphone heard, at the levels of a real one."""
        band = self.band
        heard = _features(_lagged(voice, band.probe.sweeps_per_block), self.hidden)
        borrowed = rng.integers(len(self.unexplained)) + np.arange(len(heard))
        echo = heard @ self.weights + self.unexplained.take(borrowed, axis=0, mode="wrap")
        sweeps = np.zeros((len(heard), band.length // 2 + 1), np.complex64)
        sweeps[:, band.bins] = echo / band.dechirp
        probe = np.fft.irfft(sweeps, band.length).ravel()[: len(voice)]
        probe *= 10 ** (-conditions.probe_below_speech_db / 20) / probe.std()
        return np.asarray(SPEECH_RMS * (probe + voice / active_rms(voice)), np.float32)


def _lagged(samples: Samples, slots: int) -> NDArray[np.float32]:
    blocks = spectrograms(blocks_of(samples), RATE_HZ, slots)
    mel = np.array([*chain.from_iterable(block.mel[0] for block in blocks)])
    return np.hstack([np.roll(4 * (mel - mel.mean(axis=0)), lag, axis=0) for lag in LAGS])


def _features(lagged: NDArray[np.float32], hidden: NDArray[np.float32]) -> NDArray[np.float32]:
    bent = np.maximum(2 * lagged @ hidden, 0)
    return np.hstack([lagged, bent - bent.mean(axis=0)])
