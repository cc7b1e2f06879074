"""A small synthetic talker whose mouth and voice move together. It babbles; it needs no data."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage

from f2seal_models.simulator.speech import HOP, POINTS, RATE_HZ, TRACK_HZ, Speech


class Phone(NamedTuple):
    lips_mm: float  # opening
    jaw_mm: float
    spread_mm: float  # of each corner; negative is rounded
    f1_hz: float
    f2_hz: float
    voice: float
    hiss: float
    hiss_hz: float
    seconds: float


VOWELS = (
    Phone(13, 8, 0, 750, 1200, 1.0, 0, 5000, 0.16),  # father
    Phone(9, 5, 2, 550, 1800, 0.9, 0, 5000, 0.12),  # bed
    Phone(5, 2, 4, 290, 2250, 0.6, 0, 5000, 0.12),  # see
    Phone(8, 5, -4, 480, 850, 0.9, 0, 5000, 0.14),  # thought
    Phone(3, 2, -5, 310, 800, 0.6, 0, 5000, 0.13),  # too
    Phone(6, 3, 0, 500, 1450, 0.6, 0, 5000, 0.07),  # about
)
CONSONANTS = (
    Phone(-1, 1, 0, 250, 900, 0.15, 0, 5000, 0.08),  # m
    Phone(-1, 1, 0, 200, 800, 0.0, 0, 5000, 0.09),  # p
    Phone(0, 1, 1, 300, 1100, 0.0, 0.03, 6000, 0.09),  # f
    Phone(4, 0, 2, 300, 1700, 0.0, 0.15, 7000, 0.11),  # s
    Phone(5, 0, -3, 300, 1900, 0.0, 0.15, 3200, 0.11),  # sh
    Phone(4, 2, 1, 260, 1600, 0.2, 0, 5000, 0.07),  # n
    Phone(6, 3, 0, 280, 2000, 0.0, 0.02, 2000, 0.08),  # k
    Phone(1, 1, -5, 300, 650, 0.3, 0, 5000, 0.08),  # w
)
REST = Phone(0, 0, 0, 500, 1500, 0, 0, 5000, 0.15)
WINDOW = 4 * HOP


def babble(voice: int, seconds: float, rng: np.random.Generator) -> list[Speech]:
    """Utterances of about `seconds` in all. `voice` chooses the pitch, the throat and the pace."""
    traits = np.random.default_rng([voice, 0x70C])
    pitch_hz, pace = traits.uniform(95, 220), traits.uniform(0.85, 1.15)
    throat = 0.85 + pitch_hz / 700
    utterances: list[Speech] = []
    while (missing_s := seconds - sum(utterance.duration_s for utterance in utterances)) > 0:
        syllables = int(rng.integers(6, 13)) if missing_s > 1 else 6
        plan = _plan(syllables, pace, rng)
        utterances.append(Speech(_voice(plan, pitch_hz, throat, rng), _motion(plan, rng)))
    return utterances


def _plan(syllables: int, pace: float, rng: np.random.Generator) -> NDArray[np.float64]:
    """Each field of `Phone`, (fields, steps), as it steps from one phone to the next."""
    phones = [REST]
    for _ in range(syllables):
        phones += [CONSONANTS[rng.integers(len(CONSONANTS))], VOWELS[rng.integers(len(VOWELS))]]
    targets = np.array([*phones, REST], float)
    stress = rng.uniform(0.7, 1.2, len(targets))
    targets[:, [0, 1, 5]] *= stress[:, None]
    steps = np.rint(targets[:, -1] * stress * pace * TRACK_HZ).astype(int)
    return np.asarray(np.repeat(targets, steps, axis=0).T)


def _eased(signal: NDArray[np.float64], seconds: float) -> NDArray[np.float64]:
    return np.asarray(ndimage.gaussian_filter1d(signal, seconds * TRACK_HZ, mode="nearest"))


def _motion(plan: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.float32]:
    lips, jaw, spread = _eased(plan[:3], 0.03)
    motion = np.zeros((plan.shape[1], len(POINTS), 3))
    motion[:, :, 2] = np.outer(lips, [0.15, -0.85, -0.3, -0.3, 0, 0, 0])
    motion[:, :, 2] += np.outer(jaw, [0, 0, 0, 0, -1, -0.1, -0.1])
    motion[:, :, 1] = np.outer(spread, [0, 0, 1, -1, 0, 0.3, -0.3])
    motion[:, :, 0] = np.outer(spread, [-0.6, -0.6, -0.8, -0.8, 0, 0, 0])
    motion[:, :, 0] += np.outer(jaw, [0, -0.4, 0, 0, -0.4, 0, 0])
    unspoken = _eased(rng.normal(0, 3, (*motion.shape[1:], len(motion))), 0.08)
    return (motion + np.moveaxis(unspoken, -1, 0)).astype(np.float32)


def _voice(
    plan: NDArray[np.float64], pitch_hz: float, throat: float, rng: np.random.Generator
) -> NDArray[np.float32]:
    """Source and filter: a pulse train through formants, and noise through one broad peak."""
    steps: int = plan.shape[1]
    f1, f2 = _eased(plan[3:5], 0.02) * throat
    voice, hiss, hiss_hz = _eased(plan[5:8], 0.008)
    melody = np.linspace(0.1, -0.15, steps) + _eased(rng.normal(0, 0.8, steps), 0.12)
    cycles = np.cumsum(np.repeat(pitch_hz * np.exp(melody), HOP)) / RATE_HZ
    pulses = np.diff(np.floor(cycles), prepend=0) * 20

    hz = np.fft.rfftfreq(WINDOW, 1 / RATE_HZ).astype(np.float32)

    def resonance(centre_hz: NDArray[np.float64], damping: float) -> NDArray[np.float32]:
        ratio = hz / centre_hz.astype(np.float32)[:, None]
        return np.asarray(1 / np.sqrt((1 - ratio**2) ** 2 + (ratio * damping) ** 2), np.float32)

    upper = resonance(np.array([2600 * throat]), 0.1) * resonance(np.array([3600 * throat]), 0.1)
    voiced = resonance(f1, 0.2) * resonance(f2, 0.1) * upper / (1 + hz / 500) * voice[:, None]
    hissed = resonance(hiss_hz, 0.4) * np.minimum(hz / hiss_hz[:, None], 1) * hiss[:, None] / 3

    window = np.hanning(WINDOW + 1)[:-1]
    spectra = sum(
        np.fft.rfft(sliding_window_view(np.pad(source, WINDOW // 2), WINDOW)[:-1:HOP] * window)
        * shape
        for source, shape in ((pulses, voiced), (rng.normal(size=steps * HOP), hissed))
    )
    frames = (np.fft.irfft(spectra) * window).reshape(steps, -1, HOP)
    samples = np.zeros((steps + WINDOW // HOP, HOP))
    for quarter in range(WINDOW // HOP):
        samples[quarter : quarter + steps] += frames[:, quarter]
    return (0.05 * samples.ravel()[WINDOW // 2 :][: steps * HOP]).astype(np.float32)
