import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import f2seal
from core.takes import (
    RATE,
    codes,
    decode,
    ffmpeg,
    noise,
    parts,
    run,
    seal_bytes,
    sidecar,
    write_wav,
)
from f2seal import F2SealError
from f2seal.exporting.selection import select
from f2seal.wire.leaf import Leaf

LONG = noise(12.5)
WIDE = 48_000


@pytest.fixture
def long(tmp_path, identity):
    return f2seal.seal(write_wav(tmp_path / "long.wav", LONG), identity).path


@pytest.fixture
def capture(tmp_path, identity):
    time_s = np.arange(round(4.3 * WIDE)) / WIDE
    samples = 8000 * np.sin(2 * np.pi * 700 * time_s) + 8000 * np.sin(2 * np.pi * 15_000 * time_s)
    return f2seal.seal(write_wav(tmp_path / "capture.wav", samples.round(), WIDE), identity).path


def withheld(finding):
    return [(c.start_s, c.end_s, c.sealed_start_s, c.sealed_end_s) for c in finding.audio.changes]


def test_a_conversion_needs_no_key_and_keeps_the_verdict(long, tmp_path):
    f2seal.export(long, tmp_path / "a.flac", home=tmp_path / "nobody")
    f2seal.export(tmp_path / "a.flac", tmp_path / "b.wav", home=tmp_path / "nobody")
    for name in ("a.flac", "b.wav"):
        assert f2seal.check(tmp_path / name).verdict == "verified"
        assert np.array_equal(decode(tmp_path / name), LONG)


@pytest.mark.parametrize("name", ["cut.wav", "cut.flac"])
def test_an_excerpt_is_partial_and_shows_its_place(long, tmp_path, name):
    f2seal.export(long, tmp_path / name, start_s=1.2, end_s=9.9, mute=[(4.5, 5.5)])
    finding = f2seal.check(tmp_path / name)
    assert (finding.verdict, finding.audio.status) == ("partial", "excerpt")
    assert withheld(finding) == [(0, 0, 0, 2), (2, 4, 4, 6), (7, 7, 9, 12.5)]
    expected = LONG.copy()
    expected[4 * RATE : 6 * RATE] = 0
    assert np.array_equal(decode(tmp_path / name), expected[2 * RATE : 9 * RATE])


def test_tags_go_into_a_conversion_and_stay_out_of_an_excerpt(take, identity, tmp_path):
    ffmpeg("-i", take, "-metadata", "title=The source's name", tmp_path / "tagged.wav")
    f2seal.seal(tmp_path / "tagged.wav", identity)
    for name, mute in (("whole.flac", []), ("cut.flac", [(1, 2)])):
        f2seal.export(tmp_path / "tagged.wav", tmp_path / name, mute=mute)
        assert (b"The source's name" in (tmp_path / name).read_bytes()) == (not mute)


def test_an_excerpt_of_an_excerpt_keeps_its_place_in_the_recording(long, tmp_path):
    f2seal.export(long, tmp_path / "a.wav", start_s=2, mute=[(5, 6)])
    finding = f2seal.export(tmp_path / "a.wav", tmp_path / "b.wav", start_s=1).finding
    assert withheld(finding) == [(0, 0, 0, 3), (2, 3, 5, 6)]


def test_nothing_of_a_withheld_second_stays_in_the_output(long, tmp_path):
    f2seal.export(long, tmp_path / "cut.wav", start_s=2, end_s=9, mute=[(4, 6)])
    output = (tmp_path / "cut.wav").read_bytes()
    for leaf in map(Leaf.from_bytes, parts(seal_bytes(long))[2]):
        traces = [trace in output for trace in (leaf.salt, leaf.block_hash, leaf.anchor.data)]
        assert traces == [leaf.index in (2, 3, 6, 7, 8)] * 3


seconds = st.floats(0, 12.5)


@given(seconds, seconds, st.lists(st.tuples(seconds, seconds).map(sorted), max_size=3))
def test_rounding_never_releases_more_than_was_asked(start_s, end_s, mute):
    try:
        selection = select(12.5, start_s, end_s, mute, ())
    except F2SealError:
        return
    for index in filter(selection.releases, range(13)):
        stop = min(index + 1, 12.5)
        assert start_s <= index
        assert stop <= end_s
        assert all(stop <= hidden or shown <= index for hidden, shown in mute)


@pytest.mark.parametrize(
    "options",
    [
        {"start_s": 13},
        {"start_s": 5, "end_s": 4},
        {"start_s": 4.2, "end_s": 5.1},
        {"mute": [(0, 99)]},
        {"mute": [(60, 70)]},
        {"mute": [(5, 4)]},
        {"mute": [(math.nan, 4)]},
    ],
)
def test_a_senseless_selection_writes_nothing(long, tmp_path, options):
    with pytest.raises(F2SealError):
        f2seal.export(long, tmp_path / "cut.wav", **options)
    assert not (tmp_path / "cut.wav").exists()


def test_sound_in_a_withheld_stretch_fails(long, tmp_path):
    path = tmp_path / "cut.wav"
    f2seal.export(long, path, start_s=2, end_s=9, mute=[(4, 6)])
    samples = decode(path)
    one_sample, restored = samples.copy(), LONG[2 * RATE : 9 * RATE]
    one_sample[3 * RATE + 5] = 1
    finding = f2seal.check(write_wav(tmp_path / "x.wav", one_sample), seal=path)
    assert (finding.verdict, withheld(finding)) == ("failed", [(3, 4, 5, 6)])
    for forged in (restored, LONG[RATE : 9 * RATE], np.append(samples, np.zeros(RATE))):
        assert f2seal.check(write_wav(tmp_path / "x.wav", forged), seal=path).verdict == "failed"


def test_an_excerpt_does_not_shed_an_unknown_signers_seal(long, stranger, tmp_path):
    f2seal.seal(long, stranger, again=True, sidecar=True)
    finding = f2seal.export(long, tmp_path / "cut.wav", end_s=5).finding
    assert [finding.verdict, *(o.verdict for o in finding.other_seals)] == ["unproven", "partial"]


def test_a_file_that_fails_or_has_no_seal_is_not_exported(long, take, tmp_path):
    data = bytearray(long.read_bytes())
    data[100] ^= 1
    long.write_bytes(data)
    with pytest.raises(F2SealError, match="fails its check"):
        f2seal.export(long, tmp_path / "cut.wav", start_s=5)
    with pytest.raises(F2SealError, match="has no seal"):
        f2seal.export(take, tmp_path / "cut.wav")
    assert not (tmp_path / "cut.wav").exists()


def test_an_export_never_replaces_a_file(long):
    with pytest.raises(F2SealError, match="already exists"):
        f2seal.export(long, long, end_s=3)
    assert f2seal.check(long).verdict == "verified"


def test_a_derived_copy_keeps_the_speech_in_place_and_no_ultrasound(capture, identity, tmp_path):
    assert f2seal.export(capture, tmp_path / "full.wav").holds_ultrasound
    exported = f2seal.export(capture, tmp_path / "web.flac", probe=False, identity=identity)
    assert not exported.holds_ultrasound
    finding = f2seal.check(tmp_path / "web.flac")
    assert (finding.verdict, finding.audio.status) == ("partial", "derived")
    assert finding.seal.parent_id == f2seal.check(capture).seal.id
    speech = 8000 * np.sin(2 * np.pi * 700 * np.arange(round(4.3 * WIDE)) / WIDE)
    assert np.abs(decode(tmp_path / "web.flac") - speech)[200:-200].max() < 1.5


def test_a_derived_copy_carries_no_trace_of_what_was_muted(tmp_path, identity):
    def released(secret_seed):
        samples = noise(3, rate=WIDE)
        samples[WIDE : 2 * WIDE] = noise(1, secret_seed, WIDE)
        path, out = tmp_path / f"{secret_seed}.wav", tmp_path / f"{secret_seed}-web.wav"
        f2seal.seal(write_wav(path, samples, WIDE), identity)
        f2seal.export(path, out, mute=[(1, 2)], probe=False, identity=identity)
        return decode(out)

    one, other = released(1), released(2)
    assert np.array_equal(one, other)
    assert not one[WIDE : 2 * WIDE].any()


@pytest.mark.parametrize("suffix", ["mp3", "ogg", "opus"])
def test_a_lossy_copy_is_derived_and_shows_its_place(capture, identity, tmp_path, suffix):
    out = tmp_path / f"web.{suffix}"
    f2seal.export(capture, out, start_s=1, identity=identity)
    finding = f2seal.check(out)
    assert (finding.verdict, withheld(finding)) == ("partial", [(0, 0, 0, 1)])
    assert len(decode(out)) == pytest.approx(3.3 * WIDE, abs=2400)
    assert not list(tmp_path.glob(".f2seal-*"))


def test_only_the_sealing_key_signs_a_derived_copy(capture, stranger, tmp_path):
    with pytest.raises(F2SealError, match="needs the signer's identity"):
        f2seal.export(capture, tmp_path / "web.mp3")
    with pytest.raises(F2SealError, match="only that key"):
        f2seal.export(capture, tmp_path / "web.mp3", identity=stranger)


def test_a_derived_copy_never_outranks_its_parent(capture, identity, stranger, tmp_path):
    f2seal.seal(capture, stranger, again=True)
    f2seal.export(capture, tmp_path / "web.wav", probe=False, identity=identity)
    finding = f2seal.check(tmp_path / "web.wav")
    assert finding.verdict == "unproven"
    assert "audio.parent_unproven" in codes(finding)


def test_a_lossy_copy_proves_nothing_of_what_was_withheld(capture, identity, tmp_path):
    audio = f2seal.export(capture, tmp_path / "web.mp3", end_s=3, identity=identity).finding.audio
    assert [(s.sealed_start_s, s.sealed_end_s) for s in audio.proven] == [(0, 3)]


def test_a_copy_is_not_written_beside_another_recordings_sidecar(long, tmp_path):
    sidecar(tmp_path / "cut.wav").write_bytes(seal_bytes(long))
    with pytest.raises(F2SealError, match=r"cut.wav.f2seal already exists"):
        f2seal.export(long, tmp_path / "cut.wav", end_s=3)
    assert not (tmp_path / "cut.wav").exists()


def test_an_excerpt_warns_of_the_notes_in_an_earlier_seal(take, identity, tmp_path):
    f2seal.seal(take, identity, notes=["The source is named at 0:03"])
    f2seal.seal(take, identity, again=True)
    assert "notes are still in it" in run("export", take, "-o", tmp_path / "cut.wav", "--to", 2)
