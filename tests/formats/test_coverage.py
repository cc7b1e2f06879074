"""Whatever a player plays is covered; tags are not."""

import os
import random
import struct

import mutagen
import pytest
from mutagen.apev2 import APEv2
from mutagen.id3 import ID3, TIT2

from f2seal_formats import DamagedError, NoteKind
from formats.mutations import mutate
from formats.recordings import (
    KINDS,
    SEAL,
    box,
    chunk,
    coverage,
    coverage_or_refusal,
    embed,
    ffmpeg,
    fmt,
    heard,
    noise,
    notes,
    riff,
    run,
    seal_of,
)

MUTATIONS = int(os.environ.get("F2SEAL_MUTATIONS", "30"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_change_that_leaves_the_coverage_alone_is_not_heard(recording, kind):
    path = embed(recording(kind), SEAL[:21])
    sealed, before, sound = path.read_bytes(), coverage(path), heard(path)
    assert sound
    for seed in range(MUTATIONS):
        changed = mutate(sealed, random.Random(f"{kind} {seed}"))
        path.write_bytes(changed)
        if changed != sealed and coverage_or_refusal(path) == before:
            now = heard(path)
            # ffmpeg plays an MP3's end padding, which is covered, when the tags after it are large.
            padding = 8 * 1152 if kind.endswith("mp3") else 0
            # A tag can be damaged so badly that ffmpeg plays nothing, which misleads nobody.
            same = not now or (now.startswith(sound) and len(now) <= len(sound) + padding)
            assert same, f"seed {seed}"


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"rf64.wav", "sony.w64"}))
def test_retagging_keeps_the_coverage_and_the_seal(recording, kind):
    path = embed(recording(kind))
    before, title = coverage(path), "A longer title. " * 6000
    tagged = mutagen.File(path)
    if tagged.tags is None:
        tagged.add_tags()
    if isinstance(tagged.tags, ID3):
        tagged.tags.add(TIT2(text=title))
    else:
        tagged["\xa9nam" if kind.endswith("m4a") else "title"] = title
    tagged.save()
    assert (coverage(path), seal_of(path)) == (before, SEAL)
    embed(path, b"another")
    assert title in str(mutagen.File(path).tags.values())


@pytest.mark.parametrize("kind", ["vorbis.ogg", "opus.ogg"])
def test_ogg_in_other_pages_keeps_the_coverage_and_the_seal(recording, tmp_path, kind):
    path = embed(recording(kind))
    options = "-c copy -page_duration 200000 -metadata:s:a artist=Desk"
    copy = ffmpeg(path, tmp_path / "copy.ogg", options)
    assert copy.read_bytes().count(b"OggS") > path.read_bytes().count(b"OggS")
    assert (coverage(copy), seal_of(copy)) == (coverage(path), SEAL)


def test_mp3_tags_of_any_kind_can_be_added(recording):
    path = embed(recording("plain.mp3"))
    before = coverage(path)
    ID3(path).save(v1=2, v2_version=3)
    tag = APEv2()
    tag["REPLAYGAIN_TRACK_GAIN"] = "-3 dB"
    tag.save(path)
    assert (coverage(path), seal_of(path), notes(path)) == (before, SEAL, [NoteKind.GAIN_TAGS])


def test_replaygain_is_reported_but_not_covered(recording):
    path = embed(recording("plain.flac"))
    before = coverage(path)
    run("metaflac", "--add-replay-gain", path)
    assert (coverage(path), seal_of(path), notes(path)) == (before, SEAL, [NoteKind.GAIN_TAGS])


def assert_heard_and_caught(path, changed):
    before, sound = coverage(path), heard(path)
    path.write_bytes(changed)
    assert heard(path) not in (sound, b"")
    assert coverage_or_refusal(path) != before


def ape_tag(content):
    return content + struct.pack("<8s4I8x", b"APETAGEX", 2000, len(content) + 32, 0, 0)


def test_mp3_frames_dressed_as_a_tag_are_covered(recording, tmp_path):
    path = ffmpeg(recording("plain.wav"), tmp_path / "a.mp3", "-write_xing 0 -id3v2_version 0")
    data = path.read_bytes()
    assert_heard_and_caught(path, data + ape_tag(b"filler" + data))


def test_flac_frames_dressed_as_a_tag_are_caught(recording):
    path = recording("plain.flac")
    data = path.read_bytes()
    assert_heard_and_caught(path, data + ape_tag(data[data.index(b"\xff\xf8") :]))


def test_a_last_flac_frame_with_a_wrong_checksum_is_not_taken_for_truncation(recording):
    path = recording("plain.flac")
    data = path.read_bytes()
    path.write_bytes(data[: data.rindex(b"\xff\xf8")])
    assert_heard_and_caught(path, data[:-1] + bytes([data[-1] ^ 1]))


def test_a_lowered_flac_length_is_covered(recording):
    path = recording("plain.flac")
    before, data = coverage(path), path.read_bytes()
    path.write_bytes(data[:22] + struct.pack(">I", 1000) + data[26:])
    format, blocks = coverage(embed(path))
    assert blocks == before[1]
    assert format != before[0]


def test_the_flac_channel_mask_is_covered(recording):
    path = recording("plain.flac")
    run("metaflac", "--set-tag=WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x0008", path)
    assert coverage(path)[0].channel_mask == 8


def test_a_data_chunk_that_only_a_misaligned_reader_meets_is_caught(tmp_path):
    path = tmp_path / "a.wav"
    head = fmt(bits=8), chunk(b"data", noise(8001))
    path.write_bytes(riff(*head, b"\0"))
    # Read from the pad byte, this chunk's last letter is a size that leads to the hidden one.
    hidden = bytes(ord("x") - 1) + chunk(b"data", noise(4000))
    assert_heard_and_caught(path, riff(*head, b"\0", chunk(b"notx", b""), hidden))


def test_bytes_added_after_a_sealed_wav_are_refused(recording):
    path = embed(recording("plain.wav"))
    path.write_bytes(path.read_bytes() + noise(16000))
    with pytest.raises(DamagedError, match="not there when the file was sealed"):
        coverage(path)


def test_an_mp4_edit_list_among_the_tags_is_covered(recording):
    path = recording("aac.m4a")
    edits = box(b"elst", struct.pack(">5I", 0, 1, 1000, 9000, 0x10000))
    before = coverage(path)
    path.write_bytes(path.read_bytes() + box(b"udta", edits))
    assert coverage(path)[0] != before[0]


def test_the_itunes_trimming_tag_is_covered(recording):
    path = recording("aac.m4a")
    before, tagged = coverage(path), mutagen.File(path)
    tagged["----:com.apple.iTunes:iTunSMPB"] = b" 00000000 00002000 00000000 0000000000004000"
    tagged.save()
    assert coverage(path)[0] != before[0]


@pytest.mark.parametrize("kind", ["plain.mp3", "vorbis.ogg", "opus.ogg", "alac.m4a", "adpcm.wav"])
def test_a_changed_packet_changes_only_blocks_near_it(recording, kind):
    path = recording(kind)
    (format, before), data = coverage(path), bytearray(path.read_bytes())
    data[len(data) * 3 // 4] ^= 0x10
    path.write_bytes(data)
    after = coverage(path)
    changed = [index for index, block in enumerate(after[1]) if block != before[index]]
    assert after[0] == format
    assert changed in ([0, 1], [1], [1, 2], [2])
