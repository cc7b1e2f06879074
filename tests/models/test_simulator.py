"""The simulator is no kinder than its standard setting says."""

import numpy as np
import pytest
import soundfile

from f2seal import F2SealError
from f2seal_models import Case, Conditions, Subject
from f2seal_models.simulator.corpus import read_speaker
from f2seal_models.simulator.geometry import Face, Fit
from f2seal_models.simulator.propagation import HALF_KERNEL, through_paths
from f2seal_models.simulator.speech import HOP, RATE_HZ, Speech, active_rms, talk


def band_db(samples, low_hz, high_hz):
    hz = np.fft.rfftfreq(len(samples), 1 / RATE_HZ)
    power = 2 * np.abs(np.fft.rfft(samples, norm="forward")) ** 2
    return 10 * np.log10(power[(hz >= low_hz) & (hz < high_hz)].sum())


def test_the_probe_is_30_db_below_the_speech_and_20_db_above_the_noise(subject):
    time_s = np.arange(6 * RATE_HZ) / RATE_HZ
    hum = Speech(
        np.sin(2000 * np.pi * time_s).astype(np.float32), np.zeros((1200, 7, 3), np.float32)
    )
    heard = subject.wearer.wear(hum, np.random.default_rng(0))[RATE_HZ:] * np.hanning(5 * RATE_HZ)
    speech, probe, noise = (band_db(heard, low, low + 5000) for low in (500, 15_000, 7000))
    assert (speech - probe, probe - noise) == pytest.approx((30, 20), abs=0.5)


def test_faces_differ_by_6_mm_and_transducers_shift_by_2():
    rng, standard = np.random.default_rng(0), Conditions()
    faces = [Face.draw(rng, difference_mm=standard.face_difference_mm) for _ in range(400)]
    assert np.diff([face.reflectors_mm for face in faces], axis=0).std() == pytest.approx(
        6, rel=0.03
    )
    fit = Fit.draw(rng)
    worn = [fit.put_on(rng, shift_mm=standard.shift_mm) for _ in range(2000)]
    places = np.array([[w.loudspeaker_mm, w.microphone_mm] for w in worn])
    assert places.std(axis=0) == pytest.approx(2, rel=0.06)


def test_a_moving_path_delays_by_fractions_of_a_sample():
    frames = np.arange(200 * HOP)
    delays = np.linspace(20, 23, 201)
    played = np.sin(2 * np.pi * 19_000 * frames / RATE_HZ).astype(np.float32)
    heard = through_paths(played, delays[:-1, None], np.ones((200, 1)))
    late = np.interp(frames, np.arange(201) * HOP, delays) + HALF_KERNEL - 1
    expected = np.sin(2 * np.pi * 19_000 * (frames - late) / RATE_HZ)
    assert np.abs(heard - expected)[HOP:-HOP].max() < 0.01


def test_no_utterance_is_both_enrolled_and_tested(subject):
    taught, unseen = ({id(u) for u in part} for part in (subject.taught, subject.unseen))
    assert taught and unseen and not taught & unseen


def test_a_capture_is_repeatable_and_every_take_is_a_new_wearing(subject):
    first, again, second = (subject.capture(Case.HONEST, 2, take) for take in (0, 0, 1))
    assert np.array_equal(first, again) and not np.allclose(first, second, atol=1e-4)


@pytest.mark.parametrize("speaker", ["grid/s1", "ravdess/a03"])
def test_real_speech_leaks_into_the_probes_band_even_if_its_corpus_is_band_limited(
    shared, speaker, tmp_path
):
    for path in sorted((shared / "data/articulation" / speaker).iterdir())[:24]:
        (tmp_path / path.name).symlink_to(path)
    speech = talk(read_speaker(tmp_path), 15, np.random.default_rng(0))
    leak_db = band_db(speech.samples, 15_000, 20_000) - 20 * np.log10(active_rms(speech.samples))
    assert -50 < leak_db < -20
    assert speech.motion_mm[:, 1, 2].std() > 2  # the lower lip moves


def test_an_utterance_with_a_bad_track_is_named(tmp_path):
    soundfile.write(tmp_path / "one.wav", np.zeros(4800), RATE_HZ)
    np.savez(tmp_path / "one.npz", rate=25, names=np.array([object()]))
    with pytest.raises(F2SealError, match=r"one\.wav: not a readable utterance"):
        read_speaker(tmp_path)


def test_an_impostor_needs_a_second_speaker(subject):
    with pytest.raises(F2SealError, match="second speaker"):
        Subject.of(0, subject.taught).capture(Case.IMPOSTOR, 5)
