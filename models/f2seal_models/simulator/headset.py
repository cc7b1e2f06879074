"""One wearing of a headset: what its microphone hears of the probe, the face and the voice."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal

from f2seal.echo.band import SOUND_M_PER_S
from f2seal.probe import Probe
from f2seal_models.simulator.geometry import Face, Fit, paths
from f2seal_models.simulator.propagation import KERNELS, on_another_clock, through_paths
from f2seal_models.simulator.speech import HOP, RATE_HZ, TRACK_HZ, Speech, active_rms, step_power

SPEECH_RMS = 0.04
RESPONSE_FRAMES = 1024
ACROSS_BAND = np.linspace(-0.2, 1.2, 141)  # 0 and 1 are the edges of the probe's band
RIPPLE_DB = 16.0  # peak to peak, at most
EDGE_RANGE_DB = (-13.0, 7.0)  # at the top of the band
LATENCY_RANGE_S = (0.010, 0.039)
FADE_IN_S = 0.2
GAIN_RANGE_DB = 18.0
SWAY_MM = 0.05
TREMOR_MM = 0.05  # no face is quite still


@dataclass(frozen=True)
class Conditions:
    """The standard setting."""

    probe_below_speech_db: float = 30.0
    probe_above_noise_db: float = 20.0  # in the probe's band
    shift_mm: float = 2.0  # SD of each transducer between wearings, on each axis
    face_difference_mm: float = 6.0  # SD between two people, at each reflector and on each axis
    response_change_db: float = 3.0  # trough to peak, as the ear pad seats anew
    max_drift_ppm: float = 100.0
    mouthing_lag_s: float = 0.0  # SD of how early or late a hybrid's stranger is
    holding_mm: float = 10.0  # SD of a phone's distance from the lips, between holdings
    holding_deg: float = 7.0  # and of its elevation, azimuth and roll
    hand_drift_mm: float = 1.5  # SD within a holding, on each axis
    hand_tremor_mm: float = 0.06


def capture(
    speech: Speech,
    face: Face,
    fit: Fit,
    response_db: NDArray[np.float64],
    rng: np.random.Generator,
    *,
    conditions: Conditions,
    probe: Probe,
    nonce: bytes | None = None,
) -> NDArray[np.float32]:
    """A new wearing, with its own room, clock, gain and noise: float32 (frames,) at RATE_HZ."""
    steps = len(speech.motion_mm)
    worn = fit.put_on(rng, shift_mm=conditions.shift_mm)
    tremor = wander(rng, speech.motion_mm.shape, 0.3) * TREMOR_MM
    sway = wander(rng, (steps, 3), 1.0) * SWAY_MM
    echoes = paths(face, worn, speech.motion_mm + tremor.astype(np.float32), sway)
    return as_recorded(
        speech.samples, *echoes, response_db, rng, conditions=conditions, probe=probe, nonce=nonce
    )


def as_recorded(
    spoken: NDArray[np.float32],
    lengths_mm: NDArray[np.float64],
    amplitudes: NDArray[np.float64],
    response_db: NDArray[np.float64],
    rng: np.random.Generator,
    *,
    conditions: Conditions,
    probe: Probe,
    nonce: bytes | None,
    kernels: NDArray[np.float32] = KERNELS,
) -> NDArray[np.float32]:
    """The voice, and the probe along these paths, through a sound card in a room."""
    frames = len(spoken)
    drift = rng.uniform(-1, 1) * conditions.max_drift_ppm * 1e-6
    played = probe.signal(0, round(frames * 1.001) + probe.period_frames + 2 * HOP, nonce=nonce)
    seated_db = response_db + ripple(rng) * conditions.response_change_db
    played = signal.oaconvolve(played, _with_room(seated_db, rng, probe))[: len(played)]
    played = on_another_clock(
        played, frames, offset=rng.uniform(0, probe.period_frames), drift=drift, kernels=kernels
    )
    echo = through_paths(played, lengths_mm / 1000 / SOUND_M_PER_S * RATE_HZ, amplitudes, kernels)
    probe_rms = SPEECH_RMS * 10 ** (-conditions.probe_below_speech_db / 20)
    echo *= probe_rms / np.sqrt(np.mean(echo**2))

    voice = spoken * np.float32(SPEECH_RMS / max(active_rms(spoken), 1e-9))
    in_band = (probe.high_hz - probe.low_hz) / (RATE_HZ / 2)
    noise_rms = probe_rms * 10 ** (-conditions.probe_above_noise_db / 20) / np.sqrt(in_band)
    heard = echo + voice + rng.standard_normal(frames, np.float32) * np.float32(noise_rms)

    heard *= _gain(rng, voice)
    heard *= min(0.98 / float(np.abs(heard).max()), 10 ** (rng.uniform(-12, 0) / 20))
    return np.asarray(heard, np.float32)


def wander(rng: np.random.Generator, shape: tuple[int, ...], time_s: float) -> NDArray[np.float64]:
    """Smooth noise of unit SD along the first axis, which is at TRACK_HZ."""
    at = np.arange(shape[0]) / (time_s * TRACK_HZ)
    knots = rng.normal(size=(int(at[-1]) + 2, *shape[1:]))
    blend = (np.sin(at % 1 * np.pi / 2) ** 2).reshape(-1, *[1] * (len(shape) - 1))
    before = at.astype(np.intp)
    return np.asarray(knots[before] * (1 - blend) + knots[before + 1] * blend)


def draw_response(rng: np.random.Generator) -> NDArray[np.float64]:
    """One headset's tilt and ripple: its level in dB at each of ACROSS_BAND."""
    ripple_db = ripple(rng) * rng.uniform(0.3, 1) * RIPPLE_DB
    return ripple_db + ACROSS_BAND * rng.uniform(*EDGE_RANGE_DB)


def ripple(rng: np.random.Generator) -> NDArray[np.float64]:
    """A smooth curve across the band, 1 from trough to peak."""
    cycles = np.outer(ACROSS_BAND, rng.uniform(0.5, 3, 4)) + rng.uniform(size=4)
    curve = np.cos(2 * np.pi * cycles).sum(axis=1)
    return np.asarray(curve / np.ptp(curve))


def _with_room(
    response_db: NDArray[np.float64], rng: np.random.Generator, probe: Probe
) -> NDArray[np.float32]:
    """The impulse response of the headset and a few walls."""
    hz = np.fft.rfftfreq(RESPONSE_FRAMES, 1 / RATE_HZ)
    across = (hz - probe.low_hz) / (probe.high_hz - probe.low_hz)
    level_db = np.interp(across, ACROSS_BAND, response_db)
    cepstrum = np.fft.irfft(level_db * np.log(10) / 20)
    cepstrum[1 : RESPONSE_FRAMES // 2] *= 2  # minimum phase
    cepstrum[RESPONSE_FRAMES // 2 + 1 :] = 0
    room = np.zeros(RESPONSE_FRAMES)
    room[0] = 1
    room[rng.integers(100, 700, 6)] = rng.normal(0, 0.02, 6)
    return np.fft.irfft(np.exp(np.fft.rfft(cepstrum)) * np.fft.rfft(room)).astype(np.float32)


def _gain(rng: np.random.Generator, voice: NDArray[np.float32]) -> NDArray[np.float32]:
    """Opening zeros, a fade, and one of: fixed gain, wandering gain, gain that ducks for speech."""
    steps = len(voice) // HOP
    kind = rng.integers(3)
    gain_db = np.zeros(steps)
    if kind == 1:
        gain_db = np.tanh(wander(rng, (steps,), 4.0)) * rng.uniform(0, GAIN_RANGE_DB / 2)
    elif kind == 2:
        hold = round(rng.uniform(0.1, 0.6) * TRACK_HZ)
        peak = ndimage.maximum_filter1d(step_power(voice), hold, origin=(hold - 1) // 2)
        over_db = 10 * np.log10(np.maximum(peak / (SPEECH_RMS / 2) ** 2, 1))
        ease = 1 / (rng.uniform(0.03, 0.3) * TRACK_HZ)
        ducking = np.minimum(over_db * rng.uniform(0.2, 0.8), GAIN_RANGE_DB)
        gain_db = -signal.lfilter([ease], [1, ease - 1], ducking)
    time_s = np.arange(steps) / TRACK_HZ
    fade = np.clip((time_s - rng.uniform(*LATENCY_RANGE_S)) / FADE_IN_S, 0, 1)
    gain = (fade * 10 ** (gain_db / 20)).astype(np.float32)
    slope = np.diff(gain, append=gain[-1])[:, None] * np.arange(HOP, dtype=np.float32) / HOP
    return np.asarray(gain[:, None] + slope, np.float32).ravel()
