"""The front end, on captures written here from the sweep's formula and on real recordings."""

import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from f2seal import F2SealError, Probe
from f2seal.echo.band import Band
from f2seal.echo.cir import FACE_TAPS, derive_cir
from f2seal.echo.tracker import track
from f2seal.probe import sweep_signs
from f2seal.speaker.front_ends.taps import FRONT_END, quantise, taps_of

PROBE = Probe()
ECHO, ECHO_HZ = 0.1, 3.0
TAP_1 = FACE_TAPS.index(1)


def sweep_at(time_s, probe, nonce=None):
    number, within = np.divmod(time_s, probe.period_s)
    length = probe.sweep_frames / probe.rate_hz
    edge = np.clip(np.minimum(within, length - within) / (length * probe.taper / 2), 0, 1)
    cycles = probe.start_hz * within + (probe.end_hz - probe.start_hz) * within**2 / (2 * length)
    signs = sweep_signs(nonce, 0, int(number.max()) + 1)[number.astype(int)]
    return signs * np.sin(np.pi / 2 * edge) ** 2 * np.sin(2 * np.pi * cycles)


def capture(seconds=6, rate=48000, probe=PROBE, ppm=0, lead_s=0.1, echo=ECHO, nonce=None):
    """The direct path, and an echo one tap behind it that swings 3 mm either way."""
    time_s = lead_s + np.arange(round(seconds * rate)) / rate * (1 + ppm * 1e-6)
    detour_m = Band(probe, rate).cell_m + 0.003 * np.sin(2 * np.pi * ECHO_HZ * time_s)
    heard = sweep_at(time_s, probe, nonce) + echo * sweep_at(time_s - detour_m / 343, probe, nonce)
    return 0.01 * (heard + np.random.default_rng(0).normal(0, 0.03, len(heard)))


def front_end(samples, rate=48000, probe=PROBE, nonce=None, taps=FACE_TAPS):
    samples = samples.reshape(len(samples), -1).astype(np.float32)
    blocks = (samples[first : first + rate] for first in range(0, len(samples), rate))
    band = Band(probe, rate)
    return list(derive_cir(track(blocks, band, nonce), band, nonce, taps))


def swing(cirs):
    """How much of tap 1's power is at the echo's own pace, and its size."""
    tap = np.concatenate([cir.taps[:, TAP_1] for cir in cirs])
    spectrum = np.abs(np.fft.fft(tap)) ** 2
    at_pace = np.isclose(np.abs(np.fft.fftfreq(len(tap), len(cirs) / len(tap))), ECHO_HZ, atol=0.3)
    return spectrum[at_pace].sum() / spectrum.sum(), np.sqrt(np.mean(np.abs(tap) ** 2))


def heard(cirs):
    return np.concatenate([cir.noise for cir in cirs]) < 0.1


@pytest.mark.parametrize("rate", [44100, 48000, 96000])
@pytest.mark.parametrize(("ppm", "lead_s"), [(0, 0.1), (100, 0.1093), (-100, 0.1249), (37, 0.1126)])
def test_the_moving_echo_is_found_at_any_rate_drift_and_start(rate, ppm, lead_s):
    cirs = front_end(capture(rate=rate, ppm=ppm, lead_s=lead_s), rate)
    share, size = swing(cirs)
    assert heard(cirs).mean() > 0.98
    assert share > 0.85
    assert size == pytest.approx(0.61 * ECHO, rel=0.15)  # sqrt(1 - J0(0.96)^2)
    measured_ppm = (rate * PROBE.period_s / cirs[3].lock.stretches[0].period - 1) * 1e6
    assert measured_ppm == pytest.approx(ppm, abs=1)


@pytest.mark.parametrize(
    "probe",
    [
        Probe(16000, 20000),
        Probe(20000, 15000),
        Probe(16000, 23000, 960, 960),
        Probe(sweep_frames=800),
    ],
)
def test_any_linear_sweep_can_be_described(probe):
    assert swing(front_end(capture(probe=probe, ppm=50), probe=probe))[0] > 0.85


def test_a_still_scene_stays_still_through_drift_and_gain_changes():
    samples = capture(seconds=20, ppm=100, echo=0)
    samples *= 10 ** (
        np.interp(np.arange(len(samples)) / 48000, [5, 5.3, 9, 12], [0, -18, -18, 0]) / 20
    )
    taps = np.concatenate([cir.taps for cir in front_end(samples)])
    taps[:, FACE_TAPS.index(0)].real = 0  # the gain
    assert np.sqrt(np.mean(np.abs(taps) ** 2, axis=0)).max() < 0.008


def test_the_microphone_is_found_among_several_channels():
    samples = capture()
    hiss = np.random.default_rng(1).normal(0, 0.1, len(samples))
    cirs = front_end(np.column_stack([hiss, 0 * hiss, samples]))
    assert {cir.lock.channel for cir in cirs} == {2}
    assert swing(cirs)[0] > 0.85


@pytest.mark.parametrize("nonce", [None, b"fresh"])
@pytest.mark.parametrize("lost", [1, 64, 480, 1024, 5000])
def test_the_probe_is_found_again_after_lost_samples(lost, nonce):
    samples = capture(seconds=8.2, ppm=-60, nonce=nonce)
    cirs = front_end(np.delete(samples, slice(160_000, 160_000 + lost))[: 8 * 48000], nonce=nonce)
    assert heard(cirs).mean() > 0.95
    assert np.abs(np.concatenate([cir.taps[:, TAP_1] for cir in cirs])).max() < 2.5 * ECHO
    assert min(swing(cirs[:3])[0], swing(cirs[4:])[0]) > 0.85


@pytest.mark.parametrize("sweeps", [1, 2, 4])
def test_the_code_is_found_again_after_whole_sweeps_are_lost(sweeps):
    samples = np.delete(capture(seconds=8.2, nonce=b"n"), slice(160_000, 160_000 + 1200 * sweeps))
    cirs = front_end(samples[: 8 * 48000], nonce=b"n")
    assert heard(cirs).mean() > 0.95
    assert [s.continues for cir in cirs for s in cir.lock.stretches].count(False) == 2


def test_a_gap_of_zeros_is_marked_and_nothing_else():
    samples = capture(seconds=8)
    samples[3 * 48000 : 5 * 48000] = 0
    found = heard(front_end(samples))
    assert not found[122:198].any()
    assert found[1:118].all() and found[225:-1].all()


def test_the_lock_stays_on_the_direct_path_when_an_echo_is_stronger():
    time_s = 0.1 + np.arange(4 * 48000) / 48000
    samples = 0.01 * (sweep_at(time_s, PROBE) + 1.5 * sweep_at(time_s - 100 / 48000, PROBE))
    assert front_end(samples)[1].lock.stretches[0].start == pytest.approx(0, abs=3)


@pytest.mark.parametrize("sound", ["zeros", "noise", "tone"])
def test_nothing_but_the_probe_gives_a_lock(sound):
    samples = {
        "zeros": np.zeros(4 * 48000),
        "noise": np.random.default_rng(0).normal(0, 0.1, 4 * 48000),
        "tone": 0.1 * np.sin(2 * np.pi * 17000 * np.arange(4 * 48000) / 48000),
    }[sound]
    assert not any(cir.lock.stretches for cir in front_end(samples))


@pytest.mark.parametrize("played", [None, b"last week"])
def test_a_capture_made_under_another_code_does_not_fit(played):
    assert not heard(front_end(capture(nonce=played), nonce=b"today")).any()


def test_memory_does_not_grow_with_the_recording():
    second, band = capture(seconds=1).astype(np.float32)[:, None], Band(PROBE, 48000)

    def peak(seconds):
        tracemalloc.start()
        blocks = (second.copy() for _ in range(seconds))
        assert (
            sum(bool(cir.lock.stretches) for cir in derive_cir(track(blocks, band), band))
            == seconds
        )
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100) < 1.1 * peak(20)


def test_a_real_phone_recording_shows_the_hand_going_away_and_coming_back(shared):
    probe = Probe(10_000, 20_000, 4410, 8820, 0.1, 44_100)
    samples, rate = soundfile.read(shared / "data/ultrasound/recording2.flac")
    cirs = front_end(samples, rate, probe, taps=range(60))
    assert all(cir.lock.stretches for cir in cirs)
    moved = np.abs(np.concatenate([cir.taps for cir in cirs])) * np.arange(60)  # echoes spread
    detour_m = moved.argmax(axis=1) * Band(probe, rate).cell_m
    near, far, back = (np.median(detour_m[5 * a : 5 * b]) for a, b in [(0, 2), (4, 6), (8, 10)])
    assert max(near, back) < 0.3 and far > 0.7


def test_the_lock_holds_on_a_real_recording_with_a_hand_at_the_phone(shared):
    samples, rate = soundfile.read(shared / "data/ultrasound/recording.flac")
    cirs = front_end(samples, rate, Probe(10_000, 20_000, 4410, 8820, 0.1, 44_100))
    assert [s.continues for cir in cirs for s in cir.lock.stretches] == [False] + [True] * 19


def test_evidence_is_small_and_keeps_the_taps():
    cir = front_end(capture())[2]
    data = quantise(cir).to_bytes()
    assert len(data) <= 2000
    again = FRONT_END.parse(data, Band(PROBE, 48000), channels=1)
    assert again.lock == cir.lock
    assert np.abs(taps_of(again) - cir.taps).max() < 0.004


GOOD = quantise(front_end(capture(seconds=3))[1]).to_bytes()


@settings(max_examples=150)
@given(st.integers(0, 30), st.binary(min_size=1, max_size=8), st.integers(0, 2))
def test_damaged_evidence_is_refused_or_stays_within_its_block(at, patch, trimmed):
    data = (GOOD[:at] + patch + GOOD[at + len(patch) :])[: len(GOOD) - trimmed]
    band = Band(PROBE, 48000)
    try:
        evidence = FRONT_END.parse(data, band, channels=1)
    except F2SealError:
        return
    (cir,) = derive_cir([(np.ones((48000, 1), np.float32), evidence.lock)], band, b"nonce")
    assert np.isfinite(cir.taps).all()


@given(st.integers(0, 10**7), st.integers(1, 5000), st.integers(0, 5000))
def test_the_coded_probe_is_the_same_however_it_is_cut(first, frames, more):
    whole = PROBE.signal(first, frames + more, nonce=b"n")
    parts = PROBE.signal(first, frames, nonce=b"n"), PROBE.signal(first + frames, more, nonce=b"n")
    assert np.array_equal(whole, np.concatenate(parts))


@pytest.mark.parametrize("nonce", [None, b"n"])
def test_the_probe_puts_next_to_nothing_into_the_audible_band(nonce):
    spectrum = np.abs(np.fft.rfft(PROBE.signal(0, 48000, nonce=nonce))) ** 2
    assert 10 * np.log10(spectrum[:14000].sum() / spectrum.sum()) < -60


def test_the_still_echo_keeps_its_colour_band_by_band_at_any_gain():
    flat = capture(echo=0)
    hz = np.fft.rfftfreq(len(flat), 1 / 48000)
    tilted = 0.1 * np.fft.irfft(
        np.fft.rfft(flat) * np.exp(np.clip(hz - 17_500, -2500, 2500) / 9000)
    )
    before, after = (
        FRONT_END.echo_inputs(quantise(front_end(samples)[2]))["colour"].reshape(5, 8)
        for samples in (flat, tilted)
    )
    change = after - before
    assert np.diff(change) == pytest.approx(2 * 560 / 9000, abs=0.07)  # a band is 560 Hz wide
    assert change[:, -1] - change[:, 0] == pytest.approx(0.88, abs=0.1)
