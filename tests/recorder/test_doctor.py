import numpy as np
import pytest
from scipy import signal

import f2seal
from f2seal import Device
from f2seal.echo.band import Band
from f2seal.recorder.meter import Meter
from f2seal_models.simulator.propagation import on_another_clock
from recorder.rig import ON_HEADSET, run
from recorder.rooms import BLOCK, RATE_HZ, Filtered, Plain, Tapped, hall

HUM = (0.05 * np.sin(2 * np.pi * 300 * np.arange(RATE_HZ) / RATE_HZ)).astype(np.float32)


def gain_over_time(room, gain_db):
    tapped = Tapped(room)
    return lambda played: tapped(played) * 10 ** (gain_db(tapped.seconds) / 20)


class Cancelling:
    """An echo canceller, which takes a few seconds to learn each new level."""

    def __init__(self):
        self._room, self._peak, self._steady_s = Plain(sound=HUM), 0.0, 0.0

    def __call__(self, played):
        peak = np.abs(played).max()
        self._steady_s = 0 if peak > 1.001 * self._peak else self._steady_s + BLOCK / RATE_HZ
        self._peak = max(peak, self._peak)
        return self._room(played * (self._steady_s < 6))


def test_it_saves_the_lowest_level_that_works_and_never_plays_a_louder_one():
    levels_db = []
    for gain in (0.1, 0.025):
        room = Tapped(Plain(gain, sound=HUM))
        screen = run(room, "doctor", *ON_HEADSET, "--start-khz", 16).stdout
        assert "headset (microphone, output)" in screen and "Beware" not in screen
        saved = f2seal.Headset.saved()
        assert (saved.device, saved.ear, saved.start_hz) == ("headset", "left", 16_000)
        assert np.abs(room.played).max() == pytest.approx(saved.amplitude, rel=0.01)
        levels_db.append(saved.level_db)
    assert levels_db[1] - levels_db[0] == 12


@pytest.mark.parametrize(
    ("room", "code", "words"),
    [
        (lambda: np.zeros_like, 1, "allow this terminal to use it"),
        (lambda: Plain(0), 1, "not heard, even at its highest level"),
        (lambda: Plain(0.001), 1, "too faint"),
        (lambda: Filtered(Plain(), hall()), 1, "loudspeakers"),
        (lambda: Plain(sound=HUM * 20.2), 1, "clips"),
        (lambda: Plain(sound=np.where(np.arange(RATE_HZ) < 2400, HUM * 21, 0)), 1, "clips"),
        (Cancelling, 1, "voice processing"),
        (lambda: Filtered(Plain(), signal.firwin(255, 0.3, window=("kaiser", 14))), 1, "Bluetooth"),
        (
            lambda: gain_over_time(Plain(sound=HUM), lambda s: 8 * np.sin(2 * s)),
            0,
            "automatic gain",
        ),
        (lambda: Filtered(Plain(sound=HUM), signal.firwin(101, 0.77)), 0, "Little comes through"),
        (Plain, 0, "No voice"),
    ],
)
def test_it_says_what_to_change(home, room, code, words):
    room = Tapped(room())
    assert words in run(room, "doctor", *ON_HEADSET, expect=code).stdout
    assert (home / "headset.json").exists() == (code == 0)
    assert np.abs(room.played).max() <= 10 ** (-18 / 20) * 1.001


def test_listing_plays_nothing():
    room = Tapped(Plain())
    assert "headset" in run(room, "doctor", "--list").stdout
    assert room.seconds == 0


@pytest.mark.parametrize("ppm", [-240, 0, 80])
def test_the_meter_reads_the_drift(ppm):
    probe, nonce = f2seal.Probe(), b"nonce"
    played = probe.signal(0, 2 * RATE_HZ, nonce=nonce)
    heard = on_another_clock(played, RATE_HZ, offset=100, drift=ppm * 1e-6)
    heard += np.random.default_rng(0).standard_normal(RATE_HZ, np.float32) * 0.1
    echo = Meter(Band(probe, RATE_HZ), nonce).read(heard * 0.1, 0).echo
    assert echo.drift_ppm == pytest.approx(ppm, abs=5)
    assert not echo.from_loudspeakers


@pytest.mark.parametrize(
    ("name", "bluetooth", "loudspeakers"),
    [
        ("MacBook Pro Speakers", False, True),
        ("HDA Intel PCH: HDMI 0 (hw:0,3)", False, True),
        ("Speakers (USB Headset)", False, False),
        ("Ada's AirPods Pro", True, False),
        ("Antlion USB Microphone", False, False),
    ],
)
def test_a_name_can_give_a_device_away(name, bluetooth, loudspeakers):
    device = Device(0, name, 1, 2, RATE_HZ)
    assert (device.bluetooth, device.loudspeakers) == (bluetooth, loudspeakers)
