"""Files from real recorders and taggers, and awkward but ordinary ones."""

import csv
import shutil

import mutagen
import numpy as np
import pytest

from f2seal_formats import DamagedError, NotAudioError, open_audio, to_float
from formats.recordings import SEAL, embed, heard, run, samples, seal_of

REFUSALS = {
    "empty.wav": (NotAudioError, "empty"),
    "text.wav": (NotAudioError, "not an audio file"),
    "header_only.wav": (DamagedError, "no audio"),
    "two_data_chunks.wav": (DamagedError, "two data chunks"),
    "chained.ogg": (DamagedError, "chained"),
    "two_tracks.m4a": (DamagedError, "two audio tracks"),
}


def played(path, container):
    """As floats. ffmpeg 5.1 misreads RIFX and gives nothing for 32-bit FLAC."""
    if container == "rifx":
        return run("sox", path, "-L", "-t", "f64", "-")
    if path.name.endswith("pcm32.flac"):
        raw = run("flac", "-sdc", "--force-raw-format", "--endian=little", "--sign=signed", path)
        return (np.frombuffer(raw, "<i4") / 2**31).tobytes()
    return heard(path).partition(b"data")[2][4:]


def tags(path):
    try:
        found = mutagen.File(path)
    except mutagen.MutagenError:
        return {}
    items = found.tags.items() if found and found.tags else []
    return {name: value for name, value in items if "f2seal" not in name.lower()}


def assert_seals_unchanged(path, folder, frames):
    with open_audio(path) as audio:
        format, container, lossless = audio.format, audio.container, audio.lossless
        lengths = [block.frames for block in audio.blocks()]
    assert set(lengths[:-1]) <= {format.rate_hz}
    assert format.frames in (None, sum(lengths))
    sound = played(path, container)
    assert sound
    if lossless:
        ours = to_float(samples(path), format)
        assert len(ours) == frames
        assert np.array_equal(ours.ravel(), np.frombuffer(sound).astype(np.float32))
    else:
        # Packets also hold the encoder's delay and padding, which a player may leave out.
        wave = heard(path)
        rate_hz, frame_bytes = int.from_bytes(wave[24:28], "little"), wave[32]
        assert -0.03 < sum(lengths) / format.rate_hz - len(sound) / frame_bytes / rate_hz < 1.5
    sealed = embed(shutil.copyfile(path, folder / f"sealed {path.name}"))
    assert seal_of(sealed) == SEAL
    assert played(sealed, container) == sound
    assert tags(sealed) == tags(path)


def test_real_files_seal_and_play_as_before(shared, tmp_path, subtests):
    folder = shared / "data" / "containers"
    with (folder / "MANIFEST.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) > 50
    for row in rows:
        with subtests.test(row["file"]):
            path = folder / row["file"]
            assert_seals_unchanged(path, tmp_path, int(row["frames"]))


def test_odd_files_seal_and_play_as_before(odd_files, tmp_path, subtests):
    for path, row in odd_files:
        if row["expected"] == "seal":
            with subtests.test(path.name):
                assert_seals_unchanged(path, tmp_path, int(row["frames"]))


def test_ambiguous_files_are_refused_by_name_and_left_alone(odd_files):
    refused = [path for path, row in odd_files if row["expected"] == "refuse"]
    assert {path.name for path in refused} == set(REFUSALS)
    for path in refused:
        before, (error, cause) = path.read_bytes(), REFUSALS[path.name]
        with pytest.raises(error, match=cause):
            embed(path)
        assert path.read_bytes() == before


def test_every_other_chunk_survives(odd_files, tmp_path):
    paths = {path.name: path for path, _ in odd_files}
    for name in ("broadcast.wav", "chunks_after_data.wav"):
        sealed = embed(paths[name], out=tmp_path / name)
        assert sealed.read_bytes()[8:].startswith(paths[name].read_bytes()[8:])
    sealed = embed(paths["junk_after_riff.wav"], out=tmp_path / "junk.wav")
    assert b"left over from a copy\n" * 7 in sealed.read_bytes()
