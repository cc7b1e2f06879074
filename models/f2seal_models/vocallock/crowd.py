"""Invented people holding phones, to train on. No recording of anyone goes into them.

Their echoes are worked out sweep by sweep, with no sound in between, which costs a fraction of
what the simulator does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from torch import Tensor

from f2seal.echo.band import SOUND_M_PER_S, Band
from f2seal.echo.cir import REFERENCE_REACH_S, WEAK_BIN_FLOOR
from f2seal.probe import PHONE_PROBE
from f2seal.speaker.front_ends.beats import TAPS
from f2seal.speaker.spectrogram import spectrograms
from f2seal_models.simulator import phone
from f2seal_models.simulator.geometry import FOCUS_MM, REST_MM, Face, paths
from f2seal_models.simulator.headset import ACROSS_BAND, Conditions, draw_response, wander
from f2seal_models.simulator.speech import POINTS, RATE_HZ, TRACK_HZ, blocks_of, talk
from f2seal_models.simulator.talker import babble
from f2seal_models.vocallock.ednn import COEFFICIENTS
from f2seal_models.vocallock.series import series
from f2seal_models.vocallock.signals import SLOTS_PER_S, cosines, syllabic

CLIP_S = 4
SLOTS = CLIP_S * SLOTS_PER_S
STILL_SHARE = 0.1
FIRST_VOICE = 10_000  # beyond any that the simulator is asked for
FIRST_PERSONAL = 4  # the coefficients from here on are coloured by the face
BINS = 32
PACE_RANGE = (0.55, 1.0)
UNSPOKEN = ((0.1, 1.6), (0.25, 3.5), (0.7, 4.0))  # movement that makes no sound: seconds, most mm
REACH = (1.2, 0.8, 0.5)  # of each gesture

_BAND = Band(PHONE_PROBE, RATE_HZ)
_OMEGA = _BAND.carrier + (np.arange(BINS) - (BINS - 1) / 2) * 2 * np.pi / (BINS * _BAND.cell)
_TO_TAPS = np.exp(1j * np.outer(_OMEGA - _BAND.carrier, np.array(TAPS) * _BAND.cell)) / BINS
_OPENERS = [POINTS.index("LL"), POINTS.index("JAW")]
_POUTERS = [POINTS.index(name) for name in ("UL", "LC_L", "LC_R")]


@dataclass(frozen=True)
class Phrase:
    mfcc: Tensor  # (COEFFICIENTS, SLOTS)
    gestures_mm: NDArray[np.float32]  # (3, SLOTS): the jaw's drop, the lip's own, and the spread


def invent_phrase(number: int) -> Phrase:
    rng = np.random.default_rng([number, 0xBAB])
    speech = talk(babble(FIRST_VOICE + number, CLIP_S, rng), CLIP_S, rng)
    heard = spectrograms(blocks_of(speech.samples), RATE_HZ, SLOTS_PER_S)
    mel = torch.tensor(np.concatenate([block.mel[0] for block in heard]).T)
    stride = TRACK_HZ // SLOTS_PER_S
    motion = speech.motion_mm[stride // 2 :: stride]
    lip, jaw = -motion[:, _OPENERS, 2].T
    gestures = np.stack([jaw, lip - jaw, motion[:, POINTS.index("LC_L"), 1]])
    return Phrase(cosines(0, COEFFICIENTS) @ mel, gestures)


def invent_clip(phrases: Sequence[Phrase], rng: np.random.Generator) -> tuple[Tensor, ...]:
    """A new person's series, MFCC and mouth. One in ten keeps still."""
    phrase = _at_another_pace(phrases[int(rng.integers(len(phrases)))], rng)
    face = Face.draw(rng, difference_mm=Conditions.face_difference_mm)
    motion_mm, mfcc = _motion(phrase.gestures_mm, rng), phrase.mfcc
    opening, pout = -motion_mm[:, _OPENERS, 2].mean(axis=1), motion_mm[:, _POUTERS, 0].mean(axis=1)
    mouth = syllabic(torch.tensor(np.stack([opening - opening.mean(), pout - pout.mean()]))[None])[
        0
    ]
    mouth /= mouth.std(dim=1, keepdim=True)
    if rng.uniform() < STILL_SHARE:
        motion_mm, mouth = motion_mm * 0, mouth * 0
        mfcc[:] = mfcc.mean(dim=1, keepdim=True)
    mfcc[FIRST_PERSONAL:] += _colour(face)[:, None]
    return series(*_echo(face, motion_mm, rng))[0], mfcc, mouth


def _at_another_pace(phrase: Phrase, rng: np.random.Generator) -> Phrase:
    pace = rng.uniform(*PACE_RANGE)
    at = rng.uniform(0, SLOTS * (1 - pace)) + pace * np.arange(SLOTS)
    between = np.maximum(1 - np.abs(np.arange(SLOTS)[:, None] - at), 0).astype(np.float32)
    return Phrase(phrase.mfcc @ torch.tensor(between), phrase.gestures_mm @ between)


def _motion(gestures_mm: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    """(SLOTS, POINTS, 3). Faces move in many more ways than the synthetic talker's does."""
    unspoken = sum(
        _wander(rng, (SLOTS, 3), time_s) * rng.uniform(0, size_mm, 3)
        for time_s, size_mm in UNSPOKEN
    )
    reach = np.exp(rng.normal(0, 0.3, 3) + rng.normal(0, 0.3))
    jaw, lips, spread = ((gestures_mm.T * rng.uniform(0.3, 1.2, 3) + unspoken) * reach * REACH).T
    corner, upper = rng.uniform(0.3, 0.7), rng.uniform(-0.3, 0.6)
    motion = np.zeros((SLOTS, len(POINTS), 3))
    motion[..., 2] -= np.outer(jaw, [0, 1, corner, corner, 1, 0.15, 0.15])
    motion[..., 2] -= np.outer(lips, [-upper, 1, 0.2, 0.2, 0, 0, 0])
    motion[..., 1] = np.outer(spread, [0, 0, 1, -1, 0, 0.3, -0.3])
    motion[:, :4, 0] = -rng.uniform(0.3, 1.2) * spread[:, None]
    motion[:, _OPENERS, 0] -= rng.uniform(0.15, 0.6) * jaw[:, None]
    motion += _wander(rng, motion.shape, 0.08) * rng.uniform(0, 0.5) * [0.3, 1, 1]
    return motion.astype(np.float32)


def _colour(face: Face) -> Tensor:
    """The paper's premise, that one vocal tract shapes both echo and voice, as a fixed map."""
    curvature = np.log(face.focus_mm / FOCUS_MM)[:, 0] / 0.25
    traits = np.concatenate([(face.reflectors_mm - REST_MM)[:, 0] / 4, curvature])
    mixing = np.random.default_rng(0).normal(size=(len(traits), COEFFICIENTS - FIRST_PERSONAL))
    return torch.tensor(traits @ np.linalg.qr(mixing)[0] / 2, dtype=torch.float32)


def _echo(
    face: Face, motion_mm: NDArray[np.float32], rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """The front end's `echo` and `snr_db` for one holding, in a batch of one."""
    unsteady = np.exp(rng.normal(0, 0.5, 2))
    conditions = replace(
        Conditions(),
        holding_mm=2 * Conditions.holding_mm,
        hand_drift_mm=Conditions.hand_drift_mm * unsteady[0],
        hand_tremor_mm=Conditions.hand_tremor_mm * unsteady[1],
    )
    held = phone.picked_up(phone.usual_holding(rng), rng, conditions)
    head_mm = phone.hand_mm(SLOTS, rng, conditions, SLOTS_PER_S)[:, None]
    lengths_mm, amplitudes = paths(face, held, motion_mm, np.zeros((SLOTS, 3)), head_mm)
    delays = (lengths_mm - lengths_mm[:, :1]) / 1000 / SOUND_M_PER_S * RATE_HZ
    turn = delays.astype(np.float32)[..., None] * _OMEGA.astype(np.float32)
    sizes = amplitudes.astype(np.float32)[:, None]
    spectra = (sizes @ np.cos(turn) - 1j * (sizes @ np.sin(turn)))[:, 0]

    response_db = draw_response(rng) + np.interp(ACROSS_BAND, *phone.CONVERTER_EDGE)
    spectra = spectra * 10 ** (
        np.interp(np.linspace(0.05, 0.95, BINS), ACROSS_BAND, response_db) / 20
    )
    spectra /= np.sqrt(np.mean(np.abs(spectra) ** 2))
    # Automatic gain that moves during a sweep tilts its spectrum.
    sliding = np.diff(_wander(rng, (SLOTS + 1,), rng.uniform(0.1, 0.4))) * rng.uniform(0, 0.6) ** 2
    spectra *= 1 + np.outer(sliding, np.linspace(-0.5, 0.5, BINS))
    # Fricatives leak into the band. They come at random here, so that they teach nothing.
    bursts_db = np.maximum(_wander(rng, (SLOTS,), 0.08) - 0.6, 0) * rng.uniform(0, 25)
    noise = 10 ** ((bursts_db - rng.uniform(32, 48)) / 20) * np.sqrt(BINS / 2)
    spectra += noise[:, None] * rng.normal(size=(SLOTS, 2 * BINS)).view(complex)
    return _against_the_mean(spectra, noise)


def _against_the_mean(
    spectra: NDArray[np.complex128], noise: NDArray[np.float64]
) -> tuple[Tensor, Tensor]:
    """As `f2seal.echo.cir` does it. `noise` is the SD of each part of each bin."""
    span = round(2 * REFERENCE_REACH_S * SLOTS_PER_S) + 1
    weight = 1 / (0.016 + noise[:, None] ** 2)
    sums = (
        ndimage.uniform_filter1d(x, span, 0, mode="constant") for x in (spectra * weight, weight)
    )
    reference = np.divide(*sums)
    level = np.abs(reference) ** 2
    inverse = 1 / (level + WEAK_BIN_FLOOR * level.mean(axis=1, keepdims=True))
    now, still = (spectra * reference.conj() * inverse) @ _TO_TAPS, (level * inverse) @ _TO_TAPS
    unit, gain = (taps[:, TAPS.index(0), None].real for taps in (still, now))
    moved = now / np.maximum(gain, 0.1) - still / unit
    power = np.minimum(2 * noise**2 / BINS * (level * inverse**2).mean(axis=1) / unit[:, 0] ** 2, 1)
    moved *= (1 - power[:, None]) ** 2
    return (
        torch.tensor(moved.view(float).T[None], dtype=torch.float32),
        torch.tensor(np.rint(-10 * np.log10(power))[None, None], dtype=torch.float32),
    )


def _wander(rng: np.random.Generator, shape: tuple[int, ...], time_s: float) -> NDArray[np.float64]:
    return wander(rng, shape, time_s * SLOTS_PER_S / TRACK_HZ)
