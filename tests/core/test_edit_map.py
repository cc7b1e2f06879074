import numpy as np
import pytest

import f2seal
from core.takes import RATE, ffmpeg, noise, write_wav

NEW = -1


@pytest.fixture
def edited(tmp_path, identity):
    """Seals `original` once, then checks edits of it. Holds every map to what it must be."""
    sealed = {}

    def check(original, samples):
        if id(original) not in sealed:
            path = write_wav(tmp_path / f"original{len(sealed)}.wav", original)
            sealed[id(original)] = f2seal.seal(path, identity, sidecar=True).path, original
        path = write_wav(tmp_path / "edited.wav", samples)
        finding = f2seal.check(path, seal=sealed[id(original)][0])
        assert finding.verdict == "failed"
        for stretch in finding.audio.proven:
            here = samples[frames(stretch.start_s, stretch.end_s)]
            there = original[frames(stretch.sealed_start_s, stretch.sealed_end_s)]
            assert np.array_equal(here, there)
        covered = np.zeros(len(samples), bool)
        for stretch in (*finding.audio.proven, *finding.audio.changes):
            covered[frames(stretch.start_s, stretch.end_s)] = True
        assert covered.all()
        return finding.audio.changes

    return check


def frames(start_s, end_s):
    return slice(round(start_s * RATE), round(end_s * RATE))


def cut(samples, start_s, end_s, new=()):
    where = frames(start_s, end_s)
    new = np.asarray(new, samples.dtype).reshape(-1, *samples.shape[1:])
    return np.concatenate([samples[: where.start], new, samples[where.stop :]])


def unproven_s(changes):
    return sum(change.end_s - change.start_s for change in changes)


def random_edit(rng, count):
    """The source frame of each edited frame, the change, and its true place in both timelines."""
    source = np.arange(count)
    size = int(np.exp(rng.uniform(0, np.log(8 * RATE))))
    kind = rng.choice(["changed", "removed", "inserted", "copied", "moved"])
    size = int(rng.integers(2 * RATE, 6 * RATE)) if kind == "moved" else size
    start = int(rng.integers(0, count - size))
    end = start + size
    if kind == "changed":
        source[start:end] = NEW
        return source, kind, (start, end, start, end)
    if kind == "removed":
        return np.delete(source, np.s_[start:end]), kind, (start, start, start, end)
    if kind in ("inserted", "copied"):
        origin = int(rng.integers(0, count - size))
        new = np.full(size, NEW) if kind == "inserted" else source[origin : origin + size]
        return np.insert(source, start, new), "inserted", (start, end, start, start)
    # Further than its own length, or it would be as true that the audio between was moved.
    rest = np.delete(source, np.s_[start:end])
    to = int(rng.choice(np.flatnonzero(abs(np.arange(len(rest)) - start) > size + 3 * RATE)))
    return np.insert(rest, to, source[start:end]), kind, (to, to + size, start, end)


def test_200_random_edits_are_each_found_to_within_a_second(edited):
    original, other = noise(40.37), noise(49, seed=1) | 1
    original &= ~1  # so that every new sample differs
    for seed in range(200):
        source, kind, truth = random_edit(np.random.default_rng(seed), len(original))
        changes = edited(original, np.where(source == NEW, other[: len(source)], original[source]))
        (found,) = [change for change in changes if change.kind == kind]
        where = (found.start_s, found.end_s, found.sealed_start_s, found.sealed_end_s)
        assert np.abs(np.array(where) - np.array(truth) / RATE).max() <= 1, (seed, changes)
        others = [change for change in changes if change is not found]
        assert len(others) == (kind == "moved"), (seed, changes)
        assert unproven_s(others) <= 2, (seed, changes)


def test_many_cuts_a_few_seconds_apart_are_told_apart(edited):
    original = samples = noise(120)
    starts = np.arange(110.3, 0, -3.1)
    for start_s in starts:
        samples = cut(samples, start_s, start_s + 0.37)
    changes = edited(original, samples)
    assert [change.kind for change in changes] == ["removed"] * len(starts)


SILENCE = np.zeros(100 * RATE, "<i2")
TONE = (8000 * np.sin(2 * np.pi * np.arange(8) / 8)).astype("<i2")
MIDDLES = {
    "silence": SILENCE,
    "offset": SILENCE + 5,
    "tone": np.resize(TONE, len(SILENCE)),
    "loop": np.resize(noise(2.37, 3), len(SILENCE)),
    "loop of whole blocks": np.resize(noise(3, 3), len(SILENCE)),
    "dither": noise(100, 3, level=1),
}


@pytest.mark.parametrize("middle", MIDDLES)
def test_silence_and_repeats_do_not_confuse_the_map(edited, middle):
    original = np.concatenate([noise(10.4, 1), MIDDLES[middle], noise(10.2, 2)])
    burst = noise(0.5, 4)
    for samples, kinds in [
        (cut(original, 3.3, 5.1001), ["removed"]),
        (cut(original, 8.3, 30.1001), ["removed"]),
        (cut(original, 50.2, 53.5001), ["removed"]),
        (cut(original, 100.2, 113.5001), ["removed"]),
        (cut(original, 50.2, 50.2, burst), ["inserted"]),
        (cut(cut(original, 70.7, 71.2, burst), 40.2, 40.7, burst), ["changed"] * 2),
    ]:
        changes = edited(original, samples)
        assert [change.kind for change in changes] == kinds
        assert unproven_s(changes) <= 2 * len(kinds)
    # Nothing can tell which of two bursts lengthened a silence, so only their places are known.
    changes = edited(original, cut(cut(original, 70.7, 70.7, burst), 40.2, 40.2, burst))
    places = [(change.start_s, change.end_s) for change in changes]
    assert np.abs(np.array(places) - [(40.2, 40.7), (71.2, 71.7)]).max() <= 1


def test_muted_words_are_changed_and_not_silence_that_moved(edited):
    original = np.concatenate([SILENCE[: 9 * RATE], noise(20), SILENCE[: 9 * RATE], noise(5, 1)])
    (change,) = edited(original, cut(original, 15.5, 19.5, SILENCE[: 4 * RATE]))
    assert (change.kind, change.start_s, change.end_s) == ("changed", 15, 20)


def test_long_inserted_silence_is_one_insertion(edited):
    original = np.concatenate([noise(10), SILENCE[: 2 * RATE], noise(10, 1)])
    (change,) = edited(original, cut(original, 4.5, 4.5, SILENCE))
    assert (change.kind, change.start_s, change.end_s) == ("inserted", 4, 105)


@pytest.mark.parametrize("middle", MIDDLES)
def test_the_work_is_linear_however_the_audio_repeats(edited, middle, monkeypatch):
    from f2seal.editmap.search import _Search

    original = samples = np.concatenate([MIDDLES[middle], noise(2)])
    for start_s in np.arange(95.3, 0, -4.7):
        samples = cut(samples, start_s, start_s, noise(0.2113, 5))
    hashed, matches = [], _Search._matches
    monkeypatch.setattr(_Search, "_matches", lambda *a: hashed.append(1) or matches(*a))
    edited(original, samples)
    assert len(hashed) < 4 * len(samples) / RATE


def test_a_cut_is_found_when_only_the_last_of_many_channels_has_sound(edited):
    original = np.zeros((8 * RATE, 48), "<i2")
    original[:, -1] = noise(8)
    samples = cut(cut(original, 6.5, 6.6), 1.5, 1.6)
    assert [change.kind for change in edited(original, samples)] == ["removed"] * 2


@pytest.mark.parametrize("suffix", ["mp3", "ogg", "opus", "m4a"])
def test_lossy_files_are_verified_and_their_cuts_located(tmp_path, identity, suffix):
    path, short = tmp_path / f"take.{suffix}", tmp_path / f"short.{suffix}"
    ffmpeg("-i", write_wav(tmp_path / "take.wav", noise(9, rate=16000), 16000), path)
    f2seal.seal(path, identity)
    assert f2seal.check(path).verdict == "verified"
    ffmpeg("-i", path, "-t", 5.5, "-c", "copy", "-map_metadata", -1, short)
    finding = f2seal.check(short, seal=path)
    removal = finding.audio.changes[-1]
    assert (finding.verdict, removal.kind) == ("failed", "removed")
    assert abs(removal.sealed_start_s - 5.5) <= 1
    assert removal.sealed_end_s == finding.audio.sealed_duration_s


def test_a_changed_packet_is_located_in_time(tmp_path, identity):
    path = tmp_path / "take.mp3"
    ffmpeg("-i", write_wav(tmp_path / "take.wav", noise(9, rate=16000), 16000), path)
    f2seal.seal(path, identity, sidecar=True)
    data = bytearray(path.read_bytes())
    header = data.index(b"\xff\xf3", len(data) // 2)
    data[header + 30] ^= 1
    path.write_bytes(data)
    (change,) = f2seal.check(path).audio.changes
    assert (change.kind, change.start_s, change.end_s) == ("changed", 4, 5)


def test_one_bad_flac_frame_spoils_only_its_own_seconds(tmp_path, identity):
    path = tmp_path / "take.flac"
    ffmpeg("-i", write_wav(tmp_path / "take.wav", noise(40)), path)
    f2seal.seal(path, identity, sidecar=True)
    data = bytearray(path.read_bytes())
    data[len(data) * 41 // 80] ^= 1
    path.write_bytes(data)
    finding = f2seal.check(path)
    (change,) = finding.audio.changes
    assert (finding.verdict, change.kind) == ("failed", "changed")
    assert 19 <= change.start_s < change.end_s <= 21
