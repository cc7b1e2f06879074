"""Reading a speaker's recorded utterances and their lip and jaw tracks."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy import interpolate, ndimage, signal

from f2seal.errors import F2SealError
from f2seal_models.simulator.speech import (
    HOP,
    POINTS,
    RATE_HZ,
    TRACK_HZ,
    Speech,
    step_power,
)

TRACK_SMOOTHING_S = 0.025  # landmarks from video jitter by a third of a millimetre
KEPT_SILENCE_S = 0.15
TRIM_RANGE_DB = 25.0
RUMBLE_FILTER = signal.butter(4, 70, "highpass", fs=RATE_HZ, output="sos")
CHEEK_FOLLOWS_CORNER = 0.3
LEAKAGE_DB = -14.0  # from the 7-12 kHz band, which puts fricatives near -28 dB of the speech


def read_speaker(folder: Path) -> list[Speech]:
    """Every `NAME.flac` or `NAME.wav` in `folder` that has a `NAME.npz`, silence trimmed."""
    utterances = [_read(path) for path in _recordings(folder)]
    rest_mm = np.median([utterance.motion_mm[0] for utterance in utterances], axis=0)
    return [
        _trimmed(Speech(utterance.samples, _completed(utterance.motion_mm - rest_mm)))
        for utterance in utterances
    ]


def read_texts(folder: Path) -> list[str]:
    """The words of each of `read_speaker`'s utterances, or its name if the track has none."""
    texts = []
    for path in _recordings(folder):
        with np.load(path.with_suffix(".npz"), allow_pickle=False) as track:
            texts.append(str(track.get("text", path.stem)))
    return texts


def speaker_folders(root: Path) -> list[Path]:
    """`root` and the folders below it that hold utterances."""
    return sorted({track.parent for track in root.rglob("*.npz")})


def _recordings(folder: Path) -> list[Path]:
    recordings = sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in (".flac", ".wav") and path.with_suffix(".npz").is_file()
    )
    if not recordings:
        raise F2SealError(
            f"{folder}: no utterances here. Each needs a NAME.flac or NAME.wav and a NAME.npz."
        )
    return recordings


def _read(path: Path) -> Speech:
    try:
        channels, rate_hz = soundfile.read(path, dtype="float32", always_2d=True)
        with np.load(path.with_suffix(".npz"), allow_pickle=False) as track:
            names, mm, track_hz = list(track["names"]), track["mm"], float(track["rate"])
        samples = signal.resample_poly(channels.mean(axis=1), RATE_HZ, rate_hz)
        samples = signal.sosfiltfilt(RUMBLE_FILTER, samples)
        steps = len(samples) // HOP
        smooth = ndimage.gaussian_filter1d(mm, TRACK_SMOOTHING_S * track_hz, axis=0, mode="nearest")
        at = np.minimum(np.arange(steps) / TRACK_HZ * track_hz, len(mm) - 1)
        measured = interpolate.CubicSpline(np.arange(len(mm)), smooth)(at)
        motion = np.zeros((steps, len(POINTS), 3), np.float32)
        for index, name in enumerate(POINTS):
            if name in names or not name.startswith("CHEEK"):
                motion[:, index] = measured[:, names.index(name)]
        return Speech(_with_leakage(samples[: steps * HOP]), motion)
    except (soundfile.SoundFileError, BadZipFile, EOFError, LookupError, ValueError) as error:
        raise F2SealError(f"{path}: not a readable utterance and face track ({error})") from error


def _completed(motion_mm: NDArray[np.float32]) -> NDArray[np.float32]:
    """Fills in what video does not measure: cheeks, and movement towards the microphone."""
    motion = motion_mm.astype(np.float32)
    if not motion[:, 5:].any():
        motion[:, 5:] = CHEEK_FOLLOWS_CORNER * motion[:, 2:4]
    if not motion[..., 0].any():
        narrowing = motion[:, 3, 1] - motion[:, 2, 1]
        motion[:, :4, 0] = 0.4 * narrowing[:, None]  # rounded lips protrude
        motion[:, [1, 4], 0] += 0.4 * motion[:, 4:5, 2]  # the jaw swings back as it drops
    return motion


def _with_leakage(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Gives band-limited speech the hiss above 15 kHz that a real microphone would hear."""
    spectrum = np.fft.rfft(samples)
    hz = np.fft.rfftfreq(len(samples), 1 / RATE_HZ)
    source, target = (np.flatnonzero((hz >= low) & (hz < low + 5000)) for low in (7000, 15_000))
    count = min(len(source), len(target))
    hiss = spectrum[source[:count]] * 10 ** (LEAKAGE_DB / 20)
    if np.linalg.norm(spectrum[(hz > 16_500) & (hz < 20_000)]) < 0.1 * np.linalg.norm(hiss):
        spectrum[target[:count]] += hiss
    return np.fft.irfft(spectrum, len(samples)).astype(np.float32)


def _trimmed(utterance: Speech) -> Speech:
    power = ndimage.uniform_filter1d(step_power(utterance.samples), TRACK_HZ // 20)
    active = np.flatnonzero(power >= power.max() * 10 ** (-TRIM_RANGE_DB / 10))
    return utterance.part(
        active[0] / TRACK_HZ - KEPT_SILENCE_S, active[-1] / TRACK_HZ + KEPT_SILENCE_S
    )
