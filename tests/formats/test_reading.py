"""Formats, blocks, random access, limits and refusals."""

import os
import random
import struct
import sys
import time

import numpy as np
import pytest

from f2seal_formats import (
    DamagedError,
    FormatError,
    NotAudioError,
    NoteKind,
    UnsupportedError,
    open_audio,
    open_opaque,
    to_float,
)
from formats.mutations import mutate
from formats.recordings import (
    KINDS,
    RATE,
    SEAL,
    box,
    chunk,
    coverage,
    embed,
    ffmpeg,
    fmt,
    heard,
    noise,
    notes,
    riff,
    run,
    samples,
    seal_of,
)


@pytest.mark.parametrize(("bits", "channels"), [(8, 1), (16, 2), (24, 1), (24, 6), (32, 2)])
def test_every_lossless_container_of_the_same_samples_agrees(tmp_path, bits, channels):
    wav = tmp_path / "a.wav"
    wav.write_bytes(riff(fmt(RATE, channels, bits), chunk(b"data", noise(RATE * 36))))
    run("flac", "-s", "--channel-map=none", wav)
    for name in ("a.aiff", "a.w64"):
        run("sox", "-D", wav, tmp_path / name)
    run("sox", "-D", wav, "-B", "-t", "wavpcm", tmp_path / "a.rifx")
    for name in ("a.flac", "a.aiff", "a.w64", "a.rifx"):
        assert coverage(tmp_path / name) == coverage(wav), name


def test_bw64_is_read_like_rf64(recording):
    path = recording("rf64.wav")
    before = coverage(path)
    path.write_bytes(b"BW64" + path.read_bytes()[4:])
    assert coverage(embed(path)) == before
    assert path.read_bytes().startswith(b"BW64")


@pytest.mark.parametrize("tag", [6, 7])
def test_every_companded_code_expands_as_in_ffmpeg(tmp_path, tag):
    path, header = tmp_path / "a.wav", struct.pack("<HHIIHH", tag, 1, RATE, RATE, 1, 8)
    path.write_bytes(riff(chunk(b"fmt ", header), chunk(b"data", bytes(range(256)))))
    assert samples(path) == run("ffmpeg", "-v", "error", "-i", path, "-f", "s16le", "-")


@pytest.mark.parametrize("codec", ["s8", "u8", "s32be", "f32be", "f64be", "alaw", "mulaw"])
def test_aiff_samples_of_every_kind_match_ffmpeg(recording, tmp_path, codec):
    path = ffmpeg(recording("plain.wav"), tmp_path / "a.aiff", f"-ac 2 -c:a pcm_{codec}")
    ours = to_float(samples(embed(path)), coverage(path)[0])
    assert (ours.dtype, ours.shape[1]) == (np.float32, 2)
    assert np.array_equal(ours.ravel(), np.frombuffer(heard(path).partition(b"data")[2][4:]))


@pytest.mark.parametrize("suffix", [".wav", ".flac"])
def test_any_stretch_can_be_read(tmp_path, suffix):
    data, rng = noise(4 * 400_000), random.Random(0)
    path = tmp_path / "a.wav"
    path.write_bytes(riff(fmt(channels=2), chunk(b"data", data)))
    run("flac", "-s", path)
    with open_audio(path.with_suffix(suffix)) as audio:
        stretches = [(rng.randrange(410_000), rng.randrange(200_000)) for _ in range(20)]
        for start, count in [(399_999, 5), (0, 0), (500_000, 1), *stretches]:
            assert audio.read_frames(start, count) == data[4 * start : 4 * (start + count)]


def test_coded_audio_has_no_samples(recording):
    with open_audio(recording("aac.m4a")) as audio:
        assert (audio.lossless, audio.format.channels) == (False, 1)
        with pytest.raises(UnsupportedError):
            audio.read_frames(0, 1)


def test_reading_a_wav_imports_nothing_heavy(recording):
    script = (
        "import sys, f2seal_formats as f; a = f.open_audio(sys.argv[1]); list(a.blocks());"
        "a.open_seal().read(); print(*sys.modules)"
    )
    loaded = run(sys.executable, "-c", script, embed(recording("extensible.wav"))).decode().split()
    assert "f2seal_formats.wav" in loaded
    assert not {"numpy", "soundfile", "mutagen", "plibflac", "f2seal_formats.embed"} & set(loaded)


@pytest.mark.parametrize(
    "kind",
    ["plain.wav", "rf64.wav", "sony.w64", "plain.aiff", "plain.flac", "plain.mp3", "opus.ogg"],
)
def test_a_truncated_recording_is_sealed_with_all_that_plays(recording, kind):
    path = recording(kind)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 3 // 5 | 1])
    if kind != "plain.mp3":  # too little is missing from so small a file to be sure
        assert notes(path) in ([NoteKind.TRUNCATED], [NoteKind.UNFINISHED])
    sound = heard(path)
    assert sound
    assert (seal_of(embed(path)), heard(path)) == (SEAL, sound)


@pytest.mark.parametrize("flags", ["faststart", "empty_moov", "empty_moov+default_base_moof"])
def test_a_truncated_mp4_is_sealed_with_all_that_plays(recording, tmp_path, flags):
    options = f"-movflags {flags}" + " -frag_duration 900000" * ("moov" in flags)
    path = ffmpeg(recording("plain.wav"), tmp_path / "a.m4a", options)
    path.write_bytes(path.read_bytes()[:-1000])
    assert notes(path) == [NoteKind.TRUNCATED]
    sound = heard(path)
    assert sound
    for seal in (b"first", SEAL):
        assert (seal_of(embed(path, seal)), heard(path)) == (seal, sound)
    assert b"first" not in path.read_bytes()


@pytest.mark.parametrize("container", ["wav", "w64", "aiff", "flac"])
def test_a_recording_written_to_a_pipe_is_sealed_whole(recording, tmp_path, container):
    source, path = recording("plain.wav"), tmp_path / "piped"
    path.write_bytes(run("ffmpeg", "-v", "error", "-i", source, "-f", container, "-"))
    assert (coverage(embed(path)), notes(path)) == (coverage(source), [])
    assert heard(path) == heard(source)


def test_flac_gives_the_audio_before_a_damaged_frame(tmp_path):
    wav, path = tmp_path / "a.wav", tmp_path / "a.flac"
    wav.write_bytes(riff(fmt(), chunk(b"data", noise(2 * RATE * 100))))
    run("flac", "-s", wav)
    data = bytearray(path.read_bytes())
    data[len(data) * 9 // 10] ^= 1
    path.write_bytes(data)
    found = []
    with open_audio(path) as audio, pytest.raises(DamagedError, match=r"between \d+ s and \d+ s"):
        for block in audio.blocks():
            found.append(block.data)
    assert len(found) >= 70
    assert samples(wav).startswith(b"".join(found))


@pytest.mark.parametrize("tail", [bytes(70_000), b"TAG" + bytes(125), b"left over"])
def test_flac_with_bytes_after_its_frames_is_still_sealed(recording, tail):
    path = recording("plain.flac")
    before = coverage(path)
    path.write_bytes(path.read_bytes() + tail)
    assert coverage(embed(path)) == before
    assert path.read_bytes().endswith(tail)


@pytest.mark.parametrize("suffix", [".caf", ".au", ".wv", ".mka", ".aac", ".wma", ".spx"])
def test_other_audio_is_told_from_files_that_are_not_audio(recording, tmp_path, suffix):
    path = ffmpeg(recording("plain.wav"), tmp_path / f"a{suffix}")
    with pytest.raises(UnsupportedError):
        open_audio(path)
    with open_opaque(path) as audio:
        assert b"".join(block.data for block in audio.blocks()) == path.read_bytes()
        assert (audio.format.frames, audio.open_seal()) == (path.stat().st_size, None)


@pytest.mark.parametrize(
    "content",
    [noise(200_000), bytes(5000), "\ufeffNotes ".encode("utf-16-le") * 99, b"\xff\xd8\xff\xe0JFIF"],
    ids=["random", "zeros", "utf-16", "jpeg"],
)
def test_other_files_are_not_audio(tmp_path, content):
    (path := tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(NotAudioError):
        open_audio(path)


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(path := tmp_path / "a.wav")
    with pytest.raises(NotAudioError):
        open_audio(path)


@pytest.mark.parametrize("kind", ["plain.wav", "plain.aiff", "plain.flac", "opus.ogg", "aac.m4a"])
def test_a_damaged_signature_is_not_mistaken_for_another_kind_of_file(recording, kind):
    path = recording(kind)
    data = bytearray(path.read_bytes())
    data[4 if kind == "aac.m4a" else 0] ^= 1
    path.write_bytes(data)
    with pytest.raises(DamagedError):
        open_audio(path)


def nested(depth):
    return box(b"udta", nested(depth - 1)) if depth else b""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (riff(fmt(channels=65), chunk(b"data", bytes(130))), "65 channels"),
        (riff(fmt(rate=800_000), chunk(b"data", bytes(2))), "800000 Hz"),
        (riff(fmt(rate=1), chunk(b"data", bytes(400_000))), "48 hours"),
        (riff(fmt(), chunk(b"JUNK", b"") * 500_000, chunk(b"data", bytes(2))), "chunks"),
        (b"fLaC\0\0\0\x22" + bytes(34) + b"\1\0\0\0" * 500_000, "metadata blocks"),
        (b"ID3\4\0\0\0\0\0\0" * 500_000, "ID3 tags"),
        (box(b"ftyp", b"M4A ") + box(b"free", b"") * 500_000, "boxes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_refused_quickly(tmp_path, content, cause):
    (path := tmp_path / "a").write_bytes(content)
    start = time.process_time()
    with pytest.raises(UnsupportedError, match=cause):
        open_audio(path)
    assert time.process_time() - start < 2


def test_deep_nesting_and_impossible_counts_are_refused(recording):
    path = recording("aac.m4a")
    data = path.read_bytes()
    path.write_bytes(data + nested(200))
    with pytest.raises(UnsupportedError, match="levels of boxes"):
        coverage(path)
    at = data.index(b"stsz") + 12
    path.write_bytes(data[:at] + b"\xff" * 4 + data[at + 4 :])
    with pytest.raises(DamagedError, match="cut short"):
        coverage(path)


def test_the_largest_shape_that_users_bring_is_read(tmp_path):
    path = tmp_path / "a.wav"
    path.write_bytes(riff(fmt(384_000, 64, 32), chunk(b"data", noise(256 * 10))))
    assert coverage(embed(path))[0].frames == 10


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_sealed_intact_or_refused_with_a_reason(recording, kind):
    path = embed(recording(kind))
    data, outcomes = path.read_bytes(), set()
    for seed in range(30):
        path.write_bytes(changed := mutate(data, random.Random(seed)))
        try:
            outcomes.add(seal_of(embed(path, b"new")))
        except FormatError:
            assert path.read_bytes() == changed
    assert outcomes == {b"new"}
