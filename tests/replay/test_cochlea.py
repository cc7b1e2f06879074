"""The filter bank, held to what the poster says of it and to the cascade run sample by sample."""

import numpy as np
import pytest
from scipy import signal

from f2seal.replay.cochlea import SECTIONS, Cochlea
from f2seal.replay.modulation import DEVIATION_SCALE, FilterBank
from f2seal.replay.pieces import pieces
from f2seal_models.replay.baselines import gammatone

COCHLEA = Cochlea(8000)
HZ = np.arange(1.0, 8000)
KILOHERTZ = np.array([1000.0])
PLACE = int(np.abs(COCHLEA.poles_hz - 1000).argmin())


def decibels(responses):
    gains = np.abs(responses)
    return 20 * np.log10(gains / gains.max(axis=-1, keepdims=True))


def test_it_is_the_posters_cascade_of_difference_equations():
    poles_hz = COCHLEA.poles_hz
    rate_hz, spacing = 2.4 * poles_hz[0], poles_hz[0] / poles_hz[1]

    def pair(hz, q):
        roots = np.exp(np.roots([1, 1 / q, 1]) * 2 * np.pi * hz / rate_hz)
        return np.poly(roots).real

    pressure, taps = signal.unit_impulse(8192), []
    for hz, pole_q, zero_q in zip(
        poles_hz, np.linspace(10, 5.5, 90), np.linspace(22, 12, 90), strict=True
    ):
        a0 = np.exp(-2 * np.pi * 1.4 * spacing * hz / rate_hz)
        resonance, notch = pair(hz, pole_q), pair(spacing * hz, zero_q)
        low_passed = signal.lfilter([(1 - a0) / spacing], [1, -a0], pressure)
        taps.append(signal.lfilter([resonance.sum()], resonance, low_passed))
        pressure = signal.lfilter(notch, [notch.sum()], taps[-1])
    literal = np.fft.rfft(np.diff(taps, axis=0))
    fast = COCHLEA.channels(np.fft.rfftfreq(8192, 1 / rate_hz))
    assert (np.abs(fast - literal).max(axis=1) < 1e-6 * np.abs(literal).max(axis=1)).all()


def test_high_tones_resonate_at_the_base_and_low_ones_at_the_apex():
    best_hz = HZ[np.abs(COCHLEA.channels(HZ)).argmax(axis=1)]
    assert (np.diff(best_hz) < 0).all()
    assert best_hz == pytest.approx(COCHLEA.poles_hz[1:], rel=0.05)


def test_pressure_dies_off_after_the_resonant_place():
    level_db = decibels(COCHLEA.pressure(KILOHERTZ)[:, 0])
    assert len(level_db) == SECTIONS == 90
    assert (np.diff(level_db[PLACE - 2 :]) < 0).all()
    assert level_db[PLACE + 6] < level_db[PLACE - 6] - 30


def test_spatial_differentiation_sharpens_the_resonance():
    before = decibels(COCHLEA.displacement(KILOHERTZ)[:, 0])
    after = decibels(COCHLEA.channels(KILOHERTZ)[:, 0])
    assert abs(after.argmax() - PLACE) <= 1
    assert (after > -20).sum() < (before > -20).sum() / 2


@pytest.mark.parametrize("hz", [250, 1000, 4000])
def test_it_rolls_off_above_its_peak_faster_than_below_and_than_a_gammatone(hz):
    def half_octave_db(bank):
        level_db = decibels(bank)
        channel = level_db[np.abs(HZ[level_db.argmax(axis=1)] - hz).argmin()]
        return channel[round(channel.argmax() / 2**0.5)], channel[round(channel.argmax() * 2**0.5)]

    below, above = half_octave_db(COCHLEA.channels(HZ))
    assert above < below - 20
    assert above < half_octave_db(gammatone(HZ, top_hz=8000, count=89))[1] - 10


@pytest.mark.parametrize("channel", [5, 40, 70])
def test_am_and_fm_follow_a_modulated_tone(channel):
    hz = np.arange(17_600) / 2.2  # the bins of a whole piece
    response = COCHLEA.channels(hz)[channel]
    peak = np.abs(response).argmax()
    centre_hz = hz[peak]
    travel_s = np.angle(response[peak] / response[peak + 1]) / (2 * np.pi * hz[1])
    time_s = np.arange(48_000) / 16_000
    envelope, deviation = 0.2 + 0.1 * np.sin(2 * np.pi * time_s), 0.01 * np.cos(4 * np.pi * time_s)
    tone = envelope * np.cos(2 * np.pi * np.cumsum(centre_hz * (1 + deviation)) / 16_000)
    piece = next(pieces(tone.astype(np.float32).reshape(3, -1, 1), 16_000, 8000))
    am, fm = FilterBank(COCHLEA.channels, 8000, piece.window_s).modulation(piece)
    settled = np.arange(1680, 31_921, 80) - round(travel_s * 16_000)
    assert 2 * am[20:, channel] == pytest.approx(envelope[settled], abs=0.01)
    measured = DEVIATION_SCALE * np.arctanh(fm[20:, channel])
    assert measured == pytest.approx(deviation[settled], abs=0.002)
