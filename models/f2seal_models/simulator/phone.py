"""One holding of a phone: its bottom edge points at the mouth, from a hand that is never still.

Millimetres; forward, left and up from the centre of the mouth.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from f2seal.probe import Probe
from f2seal_models.simulator.geometry import Face, Fit, Millimetres, paths
from f2seal_models.simulator.headset import (
    ACROSS_BAND,
    TREMOR_MM,
    Conditions,
    as_recorded,
    ripple,
    wander,
)
from f2seal_models.simulator.propagation import WIDE_KERNELS
from f2seal_models.simulator.speech import RATE_HZ, TRACK_HZ, Speech

# How people usually hold it. VocalLock §7.5 is over 90% right within 8 cm.
DISTANCE_RANGE_MM = (45.0, 80.0)
ELEVATION_RANGE_DEG = (-25.0, 5.0)
AZIMUTH_RANGE_DEG = (-10.0, 10.0)
NEAREST_MM = 30.0
# The rest is assumed.
SPACING_RANGE_MM = (20.0, 35.0)  # from the loudspeaker to the microphone
SHADOW_RANGE_DB = (4.0, 10.0)  # both face the mouth, so the direct path only grazes them
SWAY_SHARE = 0.2  # of the drift: quicker corrections of the arm, and nods
TREMOR_HZ = (8.0, 12.0)
CONVERTER_EDGE = ((0.75, 1.0), (0.0, -20.0))  # across the band, and dB: they fade from 22 kHz
VOICE_COLOUR_DB = 3.0  # trough to peak, as the microphone's place before the lips changes
VOICE_COLOUR_TAPS = 129


def usual_holding(rng: np.random.Generator) -> Fit:
    """One person's phone, where they tend to hold it."""
    angles = np.radians([rng.uniform(*ELEVATION_RANGE_DEG), rng.uniform(*AZIMUTH_RANGE_DEG), 0])
    return _placed(
        rng.uniform(*DISTANCE_RANGE_MM),
        angles,
        rng.uniform(*SPACING_RANGE_MM),
        rng.uniform(*SHADOW_RANGE_DB),
    )


def picked_up(usual: Fit, rng: np.random.Generator, conditions: Conditions) -> Fit:
    """One holding: nearer or further, higher or lower, to one side, and rolled."""
    forward, left, up = centre = (usual.loudspeaker_mm + usual.microphone_mm) / 2
    angles = np.array([np.arctan2(up, np.hypot(forward, left)), np.arctan2(left, forward), 0])
    return _placed(
        max(float(np.linalg.norm(centre)) + rng.normal(0, conditions.holding_mm), NEAREST_MM),
        angles + rng.normal(0, np.radians(conditions.holding_deg), 3),
        float(np.linalg.norm(usual.loudspeaker_mm - usual.microphone_mm)),
        usual.shadow_db,
    )


def _placed(
    distance_mm: float, angles: NDArray[np.float64], spacing_mm: float, shadow_db: float
) -> Fit:
    """angles: elevation, azimuth and roll."""
    cos, sin = np.cos(angles), np.sin(angles)
    outward = np.array([cos[0] * cos[1], cos[0] * sin[1], sin[0]])
    level = np.array([-sin[1], cos[1], 0])
    half_edge = (level * cos[2] + np.cross(outward, level) * sin[2]) * spacing_mm / 2
    return Fit(outward * distance_mm - half_edge, outward * distance_mm + half_edge, shadow_db)


def hand_mm(
    steps: int, rng: np.random.Generator, conditions: Conditions, rate_hz: int = TRACK_HZ
) -> Millimetres:
    """How the phone moves against the head: (steps, 3) at `rate_hz`."""
    slow, quick = (wander(rng, (steps, 3), time_s * rate_hz / TRACK_HZ) for time_s in (1.0, 0.25))
    turn = 2 * np.pi * rng.uniform(*TREMOR_HZ) * np.arange(steps)[:, None] / rate_hz
    inphase, across = (wander(rng, (steps, 3), 0.3 * rate_hz / TRACK_HZ) for _ in range(2))
    tremor = inphase * np.cos(turn) + across * np.sin(turn)
    drift = slow + SWAY_SHARE * quick
    return np.asarray(drift * conditions.hand_drift_mm + tremor * conditions.hand_tremor_mm)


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
    """A new holding, with its own room, clock, gain and noise: float32 (frames,) at RATE_HZ."""
    steps = len(speech.motion_mm)
    held = picked_up(fit, rng, conditions)
    twitch = (wander(rng, speech.motion_mm.shape, 0.3) * TREMOR_MM).astype(np.float32)
    head_mm = -hand_mm(steps, rng, conditions)[:, None]
    return as_recorded(
        _coloured(speech.samples, rng),
        *paths(face, held, speech.motion_mm + twitch, np.zeros((steps, 3)), head_mm),
        response_db + np.interp(ACROSS_BAND, *CONVERTER_EDGE),
        rng,
        conditions=conditions,
        probe=probe,
        nonce=nonce,
        kernels=WIDE_KERNELS,
    )


def _coloured(voice: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    level_db = ripple(rng) * VOICE_COLOUR_DB
    hz = (np.geomspace(700, 700 + RATE_HZ / 2, len(level_db)) - 700).round(3)  # evenly in mel
    taps = signal.firwin2(VOICE_COLOUR_TAPS, hz, 10 ** (level_db / 20), fs=RATE_HZ)
    return np.asarray(signal.oaconvolve(voice, taps.astype(np.float32), "same"), np.float32)
