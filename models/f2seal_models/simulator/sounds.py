"""What else a microphone may hear: a background, and a machine's copy of the wearer's voice."""

from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy import linalg, signal

from f2seal.errors import F2SealError
from f2seal_models.simulator.speech import RATE_HZ, Speech, active_rms

Sound = NDArray[np.float32]

LONGEST_BACKGROUND_S = 120
VOCODER_RATE_HZ = 16_000
VOCODER_FRAME, VOCODER_HOP, VOCODER_POLES = 640, 160, 18
PITCH_RANGE_HZ = (60, 400)
VOICED_CORRELATION = 0.45


def read_sound(path: Path) -> Sound:
    try:
        with soundfile.SoundFile(path) as file:
            channels = file.read(LONGEST_BACKGROUND_S * file.samplerate, "float32", always_2d=True)
            rate_hz = file.samplerate
    except soundfile.SoundFileError as error:
        raise F2SealError(f"{path}: not a readable sound ({error})") from error
    if len(channels) < rate_hz or not channels.any():
        raise F2SealError(f"{path}: a background needs at least a second of sound.")
    return np.asarray(signal.resample_poly(channels.mean(axis=1), RATE_HZ, rate_hz), np.float32)


def over(speech: Speech, background: Sound, rng: np.random.Generator, *, below_db: float) -> Speech:
    """Both levels leave the pauses out. The background loops, from any point."""
    looped = background.take(
        rng.integers(len(background)) + np.arange(len(speech.samples)), mode="wrap"
    )
    gain = 10 ** (-below_db / 20) * active_rms(speech.samples) / active_rms(background)
    return Speech(speech.samples + looped * np.float32(gain), speech.motion_mm)


def vocoded(speech: Speech, rng: np.random.Generator) -> Speech:
    """The same words and voice from a linear-prediction vocoder, in place of a voice clone."""
    factor = RATE_HZ // VOCODER_RATE_HZ
    narrow = signal.resample_poly(speech.samples.astype(float), 1, factor)
    window = signal.windows.hann(VOCODER_FRAME, sym=False)
    frames = np.lib.stride_tricks.sliding_window_view(
        np.pad(narrow, VOCODER_FRAME // 2), VOCODER_FRAME
    )[::VOCODER_HOP]
    lags = np.fft.irfft(np.abs(np.fft.rfft(frames * window, 2 * VOCODER_FRAME)) ** 2)
    lags[:, 0] = lags[:, 0] * (1 + 1e-7) + 1e-12
    shortest, longest = (VOCODER_RATE_HZ // hz for hz in reversed(PITCH_RANGE_HZ))
    periods = shortest + lags[:, shortest:longest].argmax(axis=1)
    voiced = lags[np.arange(len(lags)), periods] > VOICED_CORRELATION * lags[:, 0]

    period = np.repeat(periods, VOCODER_HOP)
    pulses = np.diff(np.floor(np.cumsum(1 / period)), prepend=0) * np.sqrt(period)
    source = np.where(np.repeat(voiced, VOCODER_HOP), pulses, rng.standard_normal(len(period)))
    pieces, state = [], np.zeros(VOCODER_POLES)
    for lag, excitation in zip(lags, source.reshape(-1, VOCODER_HOP), strict=True):
        known = lag[1 : VOCODER_POLES + 1]
        predictor = linalg.solve_toeplitz(lag[:VOCODER_POLES], known)
        gain = np.sqrt(max(lag[0] - predictor @ known, 0) / (window @ window))
        piece, state = signal.lfilter([1], [1, *-predictor], gain * excitation, zi=state)
        pieces.append(piece)
    copy = signal.resample_poly(np.concatenate(pieces)[VOCODER_HOP // 2 :], factor, 1)
    return Speech(np.resize(copy, len(speech.samples)).astype(np.float32), speech.motion_mm)
