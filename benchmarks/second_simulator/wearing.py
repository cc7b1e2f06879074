"""What the microphone hears. The probe is periodic, so each harmonic line is carried apart."""

from collections.abc import Sequence

import numpy as np

from f2seal import Probe

from . import head
from .arrays import Complexes, Reals
from .headset import Headset
from .people import Face, Person
from .speech import HOP_FRAMES, RATE_HZ, SPEECH_RMS, Utterance, join

PROBE = Probe()
SKIRT_HZ = 1500  # the sweep's spectrum spills past its band
SOUND_SD_MM_PER_S = 1000
CLUTTER_SD = (10, 0.005)  # extra path in mm, and gain
PROBE_LEVEL_DB, PROBE_LEVEL_SD_DB = -30, 1  # against the speech
NOISE_LEVEL_DB = -20  # against the probe, within its band
MAX_PEAK = 0.99
BIN_MM, BINS = 0.5, 800  # a histogram of path lengths spares an exponential for each path
BATCH_POSES = 48


def capture(
    person: Person,
    utterances: Sequence[Utterance],
    rng: np.random.Generator,
    seconds: float | None = None,
) -> Reals:
    """One new wearing: float32 (frames,) at 48 kHz.

    The utterances are spoken once each, or repeated and cut to last `seconds`.
    """
    headset = person.headset.worn(rng)
    sound_mm_per_s = rng.normal(head.SOUND_MM_PER_S, SOUND_SD_MM_PER_S)
    start_frames = rng.uniform(0, PROBE.period_frames)
    clutter = rng.normal(headset.clutter, CLUTTER_SD)
    probe_rms = SPEECH_RMS * 10 ** (rng.normal(PROBE_LEVEL_DB, PROBE_LEVEL_SD_DB) / 20)
    speech, motion_mm = join(utterances, rng, seconds)

    lines_hz, lines = _played(headset)
    rad_per_mm = 2 * np.pi * lines_hz / sound_mm_per_s
    still = _still_paths(person.face, headset, clutter, rad_per_mm)
    echo = _echo(person.face, headset, motion_mm, rad_per_mm)
    probe = _waveform(lines * (still + echo), lines_hz, start_frames)[: len(speech)]
    probe *= probe_rms / probe.std()

    band_share = (PROBE.high_hz - PROBE.low_hz) / (RATE_HZ / 2)
    noise_rms = np.float32(probe_rms * 10 ** (NOISE_LEVEL_DB / 20) / np.sqrt(band_share))
    mix = speech + probe + noise_rms * rng.standard_normal(len(speech), np.float32)
    return mix / max(1.0, float(abs(mix).max()) / MAX_PEAK)  # turn down, never clip


def _played(headset: Headset) -> tuple[Reals, Complexes]:
    """The frequencies (Hz) and amplitudes of the lines that leave the ear pad."""
    nominal_hz = np.fft.rfftfreq(PROBE.period_frames, 1 / RATE_HZ)
    kept = (nominal_hz > PROBE.low_hz - SKIRT_HZ) & (nominal_hz < PROBE.high_hz + SKIRT_HZ)
    lines_hz = nominal_hz[kept] * (1 + headset.drift_ppm * 1e-6)
    lines = np.fft.rfft(PROBE.signal(0, PROBE.period_frames))[kept]
    return lines_hz, lines * headset.response(lines_hz)


def _still_paths(face: Face, headset: Headset, clutter: Reals, rad_per_mm: Reals) -> Complexes:
    """The transfer function of the direct path and the clutter, (lines,)."""
    length_mm, gain = head.incident(headset.ear_pad_mm, headset.mic_mm, face.head_radius_mm)
    extra_mm, clutter_gains = clutter.T
    lengths_mm, gains = length_mm + np.append(0, extra_mm), gain * np.append(1, clutter_gains)
    return np.asarray(gains @ _delays(lengths_mm, rad_per_mm))


def _echo(face: Face, headset: Headset, motion_mm: Reals, rad_per_mm: Reals) -> Complexes:
    """The face's transfer function, (poses, lines)."""
    spectra = _delays(np.arange(BINS) * BIN_MM, rad_per_mm) * face.response(rad_per_mm)
    interleaved = spectra.astype(np.complex64).view(np.float32)  # a real product is cheaper
    batches = [
        _histograms(*face.paths(batch_mm, headset.ear_pad_mm, headset.mic_mm)) @ interleaved
        for batch_mm in np.split(motion_mm, range(BATCH_POSES, len(motion_mm), BATCH_POSES))
    ]
    return np.concatenate(batches).view(np.complex64)


def _delays(lengths_mm: Reals, rad_per_mm: Reals) -> Complexes:
    return np.asarray(np.exp(-1j * np.outer(lengths_mm, rad_per_mm)))


def _histograms(lengths_mm: Reals, gains: Reals) -> Reals:
    """(poses, BINS), with each path's gain shared between the two nearest bins."""
    poses = len(gains)
    place = np.minimum(lengths_mm / BIN_MM, BINS - 2)
    early_bin = np.floor(place)
    late_gains = gains * (place - early_bin)
    index = (early_bin.astype(np.intp) + BINS * np.arange(poses)[:, None]).ravel()
    early = np.bincount(index, (gains - late_gains).ravel(), BINS * poses)
    late = np.bincount(index + 1, late_gains.ravel(), BINS * poses)
    return (early + late).reshape(poses, BINS).astype(np.float32)


def _waveform(lines: Complexes, lines_hz: Reals, start_frames: float) -> Reals:
    """Sums lines (hops, lines) that begin one hop early, interpolating them by Catmull-Rom."""
    rad_per_frame = 2 * np.pi * lines_hz / RATE_HZ
    hop_frames = start_frames + (np.arange(len(lines)) - 1) * HOP_FRAMES
    turned = lines * np.exp(1j * np.outer(hop_frames, rad_per_frame))
    interleaved = turned.astype(np.complex64).view(np.float32)

    lag_frames = np.arange(-2 * HOP_FRAMES, 2 * HOP_FRAMES)
    t = abs(lag_frames) / HOP_FRAMES
    cubic = np.where(t < 1, 1.5 * t**3 - 2.5 * t**2 + 1, -0.5 * t**3 + 2.5 * t**2 - 4 * t + 2)
    grains = np.exp(1j * np.outer(rad_per_frame, lag_frames)) * cubic
    # These rows against interleaved columns give the real part of the complex product.
    rows = np.stack([grains.real, -grains.imag], axis=1).reshape(-1, len(lag_frames))
    hops = len(lines) - 3
    heard = np.zeros((hops, HOP_FRAMES), np.float32)
    for first, quarter in enumerate(reversed(np.hsplit(rows.astype(np.float32), 4))):
        heard += interleaved[first : first + hops] @ quarter
    return heard.ravel()
