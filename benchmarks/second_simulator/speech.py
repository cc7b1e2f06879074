"""Recorded speech, and how the face moved while speaking it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d
from scipy.signal import resample_poly
from scipy.signal.windows import tukey

from .arrays import Reals

RATE_HZ = 48_000
HOP_FRAMES = 400  # the face is posed at 120 Hz
SPEECH_RMS = 10 ** (-26 / 20)
LEVEL_FRAMES = 960
ACTIVE_POWER_RANGE = 300  # anything further below the loudest stretch is a pause
FADE_FRAMES = 480
TRACKER_SMOOTHING_S = 0.022
PAUSE_S = (0.15, 0.4)
LOUDNESS_SD_DB = 1.5

LANDMARKS = ("UL", "LL", "LC_L", "LC_R", "JAW", "CHEEK_L", "CHEEK_R")  # LC: a lip corner
LEFT_CORNER, RIGHT_CORNER, JAW = 2, 3, 4
CORNERS, CHEEKS = slice(2, 4), slice(5, 7)
FORWARD, LEFT, UP = range(3)
CHEEK_PER_CORNER, CHEEK_PER_JAW = 0.25, 0.08
MAX_PROTRUSION_MM, NARROWING_SCALE_MM = 6, 15
FORWARD_PER_PROTRUSION = (0.8, 0.8, 1, 1, 0.1, 0.1, 0.1)  # for each landmark
FORWARD_PER_JAW_RISE = (0, 0.35, 0.15, 0.15, 0.6, 0, 0)


@dataclass(frozen=True, eq=False)
class Utterance:
    audio: Reals  # float32 (frames,) at RATE_HZ
    rate: float  # of `motion`, in poses a second
    motion: Reals  # (poses, landmarks, 3), in mm from the speaker's median pose


def utterances(folder: str | Path) -> list[Utterance]:
    """One speaker's utterances in order of name, each from a .npz track and its .flac."""
    tracked = [_read(path) for path in sorted(Path(folder).glob("*.npz"))]
    if not tracked:
        raise FileNotFoundError(f"{folder}: there are no utterances (.npz with .flac) here")
    rest_mm = np.median(np.concatenate([each.motion for each in tracked]), axis=0)
    return [replace(each, motion=_completed(each.motion - rest_mm)) for each in tracked]


def join(
    utterances: Sequence[Utterance], rng: np.random.Generator, seconds: float | None
) -> tuple[Reals, Reals]:
    """Speech, and the motion at every hop, with the margins that a cubic needs at both ends."""
    wanted_frames = None if seconds is None else round(seconds * RATE_HZ)
    pieces, times_s, poses_mm = [], [], []
    frames = 0
    for utterance in utterances if wanted_frames is None else cycle(utterances):
        pause = np.zeros(int(rng.uniform(*PAUSE_S) * RATE_HZ), np.float32)
        gain = np.float32(10 ** (rng.normal(0, LOUDNESS_SD_DB) / 20))
        pieces += [utterance.audio * gain, pause]
        times_s.append(frames / RATE_HZ + np.arange(len(utterance.motion)) / utterance.rate)
        poses_mm.append(utterance.motion)
        frames += len(utterance.audio) + len(pause)
        if wanted_frames is not None and frames >= wanted_frames:
            break
    speech = np.concatenate(pieces)[:wanted_frames]
    hops_s = np.arange(-1, len(speech) // HOP_FRAMES + 3) * HOP_FRAMES / RATE_HZ
    pose_at = PchipInterpolator(np.concatenate(times_s), np.concatenate(poses_mm))
    return speech, pose_at(np.clip(hops_s, 0, times_s[-1][-1])).astype(np.float32)


def _read(path: Path) -> Utterance:
    """Landmarks that were not tracked are NaN."""
    with np.load(path) as track:
        rate_hz = float(track["rate"])
        poses_mm = np.full((len(track["mm"]), len(LANDMARKS), 3), np.nan)
        poses_mm[:, [LANDMARKS.index(name) for name in track["names"]]] = track["mm"]
    poses_mm = gaussian_filter1d(poses_mm, TRACKER_SMOOTHING_S * rate_hz, axis=0, mode="nearest")
    return Utterance(_levelled_audio(path.with_suffix(".flac")), rate_hz, poses_mm)


def _levelled_audio(path: Path) -> Reals:
    audio: Reals
    audio, rate_hz = soundfile.read(path, dtype="float32")
    audio = resample_poly(audio, RATE_HZ, rate_hz)
    stretches = audio[: len(audio) // LEVEL_FRAMES * LEVEL_FRAMES].reshape(-1, LEVEL_FRAMES)
    power = np.mean(stretches**2, axis=1)
    audio *= SPEECH_RMS / np.sqrt(power[power > power.max() / ACTIVE_POWER_RANGE].mean())
    audio *= tukey(len(audio), 2 * FADE_FRAMES / len(audio))
    return audio


def _completed(motion_mm: Reals) -> Reals:
    """Fills in what was not measured: forward motion always, and the cheeks in some corpora."""
    if np.isnan(motion_mm[:, CHEEKS]).all():
        motion_mm[:, CHEEKS] = (
            CHEEK_PER_CORNER * motion_mm[:, CORNERS] + CHEEK_PER_JAW * motion_mm[:, [JAW]]
        )
    # Narrow lips protrude, and a dropping jaw swings back.
    narrowing_mm = motion_mm[:, RIGHT_CORNER, LEFT] - motion_mm[:, LEFT_CORNER, LEFT]
    protrusion_mm = MAX_PROTRUSION_MM * np.tanh(narrowing_mm / NARROWING_SCALE_MM)
    motion_mm[..., FORWARD] = np.outer(protrusion_mm, FORWARD_PER_PROTRUSION)
    motion_mm[..., FORWARD] += np.outer(motion_mm[:, JAW, UP], FORWARD_PER_JAW_RISE)
    return motion_mm
