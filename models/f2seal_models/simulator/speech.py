"""Speech together with the face motion that made it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RATE_HZ = 48_000
TRACK_HZ = 200
HOP = RATE_HZ // TRACK_HZ
POINTS = ("UL", "LL", "LC_L", "LC_R", "JAW", "CHEEK_L", "CHEEK_R")
ACTIVE_RANGE_DB = 30.0
PAUSE_S = (0.12, 0.4)
SETTLE_S = 0.15


@dataclass(frozen=True)
class Speech:
    """samples: float32 (HOP * steps,) at RATE_HZ.
    motion_mm: float32 (steps, POINTS, 3) at TRACK_HZ: forward, left and up from the face at rest.
    """

    samples: NDArray[np.float32]
    motion_mm: NDArray[np.float32]

    @property
    def duration_s(self) -> float:
        return len(self.motion_mm) / TRACK_HZ

    def part(self, start_s: float, end_s: float) -> "Speech":
        first, last = max(round(start_s * TRACK_HZ), 0), round(end_s * TRACK_HZ)
        return Speech(self.samples[first * HOP : last * HOP], self.motion_mm[first:last])


def step_power(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    steps = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    return np.asarray(np.einsum("ij,ij->i", steps, steps) / HOP, np.float32)


def active_rms(samples: NDArray[np.float32]) -> float:
    """The level of the speech, its pauses left out."""
    power = step_power(samples)
    active = power[power >= np.percentile(power, 99) * 10 ** (-ACTIVE_RANGE_DB / 10)]
    return float(np.sqrt(active.mean()))


def join(utterances: Sequence[Speech], rng: np.random.Generator) -> Speech:
    """One after another, with short pauses in which the face glides to its next start."""
    samples, motion = [], []
    for utterance, following in zip(utterances, [*utterances[1:], utterances[-1]], strict=True):
        steps = round(rng.uniform(*PAUSE_S) * TRACK_HZ)
        glide = np.sin(np.linspace(0, np.pi / 2, steps))[:, None, None] ** 2
        last = utterance.motion_mm[-1]
        target = last if following is utterance else following.motion_mm[0]
        samples += [utterance.samples, np.zeros(steps * HOP, np.float32)]
        motion += [utterance.motion_mm, last + glide * (target - last)]
    return Speech(np.concatenate(samples), np.concatenate(motion, dtype=np.float32))


def talk(utterances: Sequence[Speech], seconds: float, rng: np.random.Generator) -> Speech:
    """`seconds` of talking, drawn from `utterances` without repeats for as long as they last."""
    chosen: list[Speech] = []
    total_s = 0.0
    while total_s < seconds:
        for index in rng.permutation(len(utterances)):
            if total_s < seconds:
                chosen.append(utterances[index])
                total_s += utterances[index].duration_s
    return join(chosen, rng).part(0, seconds)


def interrupted(speech: Speech, guest: Speech, at_s: float, *, guest_db: float = -6.0) -> Speech:
    """`speech` stops at `at_s` and goes on after `guest`, while the face closes and waits."""
    before, after = speech.part(0, at_s), speech.part(at_s, speech.duration_s)
    time_s = np.arange(len(guest.motion_mm))[:, None, None] / TRACK_HZ
    waiting = before.motion_mm[-1] * np.exp(-((time_s / SETTLE_S) ** 2))
    waiting += after.motion_mm[0] * np.exp(-(((guest.duration_s - time_s) / SETTLE_S) ** 2))
    gain = 10 ** (guest_db / 20) * active_rms(speech.samples) / active_rms(guest.samples)
    return Speech(
        np.concatenate([before.samples, guest.samples * gain, after.samples], dtype=np.float32),
        np.concatenate([before.motion_mm, waiting, after.motion_mm], dtype=np.float32),
    )


def blocks_of(samples: NDArray[np.float32]) -> list[NDArray[np.float32]]:
    """A mono capture as the one-second blocks, (frames, 1), that the front end takes."""
    return [samples[first : first + RATE_HZ, None] for first in range(0, len(samples), RATE_HZ)]
