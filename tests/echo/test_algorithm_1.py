"""The `profiles` front end, held against the F²Key paper's steps done one at a time."""

import numpy as np
import pytest
import torch
from scipy import signal

from f2seal import Probe
from f2seal.echo.band import Band
from f2seal.echo.tracker import track
from f2seal.speaker.front_ends import profiles
from f2seal.wire.leaf import MAX_EVIDENCE_BYTES
from f2seal_models.f2key.pictures import clipped, interpolator

RATE_HZ, PROBE = 48_000, Probe()
CHIRP = PROBE.period()
SWEEPS = 60  # so few that the front end's running mean is the mean of them all


def algorithm_1(audio, chirp, *, even_gain=False):
    """(100, sweeps), by the paper's line numbers. `even_gain` is the one step that f2seal adds."""
    high_pass = signal.butter(8, 15_000, "highpass", fs=RATE_HZ, output="sos")
    high = signal.sosfiltfilt(high_pass, audio)  # 1
    correlation = np.abs(signal.hilbert(signal.correlate(high, chirp, "valid")))  # 2
    length = len(chirp)
    full = correlation[: len(correlation) // length * length].reshape(-1, length).T  # 3
    smooth = signal.savgol_filter(full.mean(axis=1), 21, 2, mode="wrap")  # 4, 5
    peaks, _ = signal.find_peaks(smooth)  # 6
    index = peaks[smooth[peaks].argmax()]  # 7
    start, end = index - 50, index + 50  # 8, 9
    if start >= 0 and end <= length:  # 10 to 18
        area = full[start:end]
    elif start < 0:
        area = np.concatenate([full[start + length :], full[:end]])
    else:
        area = np.concatenate([full[start:], full[: end - length]])
    if even_gain:
        area = area / np.linalg.norm(area[35:66], axis=0)
    area = area - area.mean(axis=1, keepdims=True)  # 19
    return np.where(area < 0.1 * area.max(), 0, area)  # 20


def capture(lead, paths, *, seconds=SWEEPS / 40, nonce=None):
    """`paths` are (amplitude, delay, swing), in samples. Each moves between sweeps, at 2 Hz."""
    frames = round(seconds * RATE_HZ) + len(CHIRP)
    played = signal.hilbert(PROBE.signal(0, frames, nonce=nonce))
    sweep = (np.arange(frames) - lead) // len(CHIRP)
    heard = np.random.default_rng(0).normal(0, 0.003, frames)
    for number, (amplitude, delay, swing) in enumerate(paths):
        late = swing * np.sin(2 * np.pi * 2 * sweep / 40 + number)
        turned = np.roll(played, lead + delay) * np.exp(-2j * np.pi * 17_500 / RATE_HZ * late)
        heard += amplitude * turned.real
    return np.asarray(0.01 * heard, np.float32)


def evidence_of(audio, nonce=None, claimed=None):
    blocks = [audio[at : at + RATE_HZ, None] for at in range(0, len(audio), RATE_HZ)]
    band = Band(PROBE, RATE_HZ)
    return list(profiles.derive(track(blocks, band, nonce), band, claimed or nonce))


def moving(evidence):
    return np.hstack([profiles.echo_inputs(block)["profiles"] for block in evidence])


def likeness(audio, **options):
    """Of the two pictures, each of unit length, at the best of the ways to count the sweeps."""
    kept = torch.from_numpy(moving(evidence_of(audio)))
    fast = clipped((interpolator() @ kept)[None])[0].numpy()
    literal = algorithm_1(audio, CHIRP, **options)[:, 2 : SWEEPS - 2]
    pictures = (fast[:, first : first + SWEEPS - 4] for first in (1, 2, 3))
    return max(np.corrcoef(picture.ravel(), literal.ravel())[0, 1] for picture in pictures)


@pytest.mark.parametrize("lead", [30, 500, 1170], ids=["wraps up", "within", "wraps down"])
def test_the_fast_front_end_gives_the_picture_of_algorithm_1(lead):
    audio = capture(lead, [(1, 0, 0), (0.15, 32, 0.4), (0.15, 34, 0)])
    assert likeness(audio) > 0.95
    assert likeness(audio, even_gain=True) > 0.95


def test_an_echo_on_the_direct_path_differs_only_by_the_gain():
    assert likeness(capture(500, [(1, 0, 0), (0.3, 9, 0.4)]), even_gain=True) > 0.95


def test_the_area_lies_about_the_highest_peak_and_not_the_first():
    audio = capture(500, [(0.7, 0, 0), (1, 120, 0), (0.15, 145, 0.4), (0.15, 147, 0)])
    assert likeness(audio) > 0.95


def test_gain_and_speech_in_the_band_do_not_move_a_still_face():
    audio = capture(500, [(1, 0, 0)], seconds=3)
    loud = np.sin(2 * np.pi * 2 * np.arange(len(audio)) / RATE_HZ).clip(0).astype(np.float32)
    hiss = np.random.default_rng(1).normal(0, 0.01, len(audio)).astype(np.float32)
    at_the_peak = moving(evidence_of((audio + loud * hiss) / (1 + loud)))[15:19]
    assert abs(at_the_peak.mean(axis=0)).max() < 0.1


def test_sweeps_of_another_code_count_as_noise():
    audio = capture(0, [(1, 0, 0)], seconds=3, nonce=b"old")
    fitting, stale = (evidence_of(audio, b"old", claimed)[1] for claimed in (b"old", b"new"))
    assert fitting.codes[:, -1].min() > 30
    assert np.mean(stale.codes[:, -1] < 10) > 0.9
    assert len(fitting.to_bytes()) <= MAX_EVIDENCE_BYTES


def test_the_mel_is_that_of_the_speech_at_16_khz():
    audio = np.random.default_rng(0).normal(0, 0.1, 3 * RATE_HZ).astype(np.float32)
    blocks = np.split(audio[:, None], 3)
    fast = list(profiles.speech_inputs(blocks, Band(PROBE, RATE_HZ)))[1]["fine_mel"][0]

    low = signal.resample(audio, 3 * 16_000)[16_000 - 600 :]
    hz, _, spectra = signal.stft(low, 16_000, "hann", 1600, 1200, boundary=None)
    edges = profiles.mel_edges_hz()
    triangles = [
        np.interp(hz, edges[band : band + 3], [0, 2 / (edges[band + 2] - edges[band]), 0])
        for band in range(256)
    ]
    assert fast == pytest.approx(triangles @ np.abs(spectra[:, :40] / 2) ** 2, rel=0.1)
