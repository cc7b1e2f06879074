"""Made-up speech, and what a loudspeaker in a room makes of it."""

import numpy as np
import soundfile
from scipy import signal

RATE_HZ = 16_000


def spoken(seed, seconds=8):
    rng = np.random.default_rng(seed)
    syllables = []
    for _ in range(4 * seconds):
        pitch_hz = np.linspace(*rng.uniform(90, 220, 2), RATE_HZ // 4)
        sound = np.diff(np.floor(np.cumsum(pitch_hz) / RATE_HZ), prepend=0)
        sound += rng.normal(0, 0.01, len(sound))
        formants = rng.uniform([300, 900, 2300], [800, 2200, 3500])
        sound = 0.1 * sound + sum(
            signal.lfilter(*signal.iirpeak(hz, 6, RATE_HZ), sound) for hz in formants
        )
        syllables.append(sound * np.hanning(len(sound)) * rng.uniform(0.2, 0.6))
    return np.concatenate(syllables) + rng.normal(0, 1e-4, seconds * RATE_HZ)


def replayed(seed, seconds=8):
    room = np.random.default_rng(0).normal(0, 0.05, 3000) * np.exp(-np.arange(3000) / 600)
    room[0] = 0.5
    return signal.fftconvolve(spoken(seed, seconds), room)[: seconds * RATE_HZ]


def write(path, samples, rate_hz=RATE_HZ, subtype="PCM_16"):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, signal.resample_poly(samples, rate_hz, RATE_HZ), rate_hz, subtype)
    return path
