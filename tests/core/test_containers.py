"""Each container, at the level of verdicts, against ffmpeg and mutagen."""

import subprocess

import mutagen
import numpy as np
import pytest
import soundfile
from mutagen.id3 import ID3, TIT2

import f2seal
from core.takes import ffmpeg, noise, write_wav
from f2seal_formats.chunks import WAVE64
from f2seal_formats.region import Region

CONTAINERS = ["wav", "w64", "aiff", "flac", "mp3", "ogg", "opus", "m4a"]


@pytest.fixture
def sealed_as(tmp_path, identity):
    def sealed_as(suffix):
        source = write_wav(tmp_path / "source.wav", noise(1.3, rate=16_000), 16_000)
        ffmpeg("-i", source, "-metadata", "title=First", tmp_path / f"take.{suffix}")
        return f2seal.seal(tmp_path / f"take.{suffix}", identity).path

    return sealed_as


def heard(path):
    try:
        return ffmpeg("-i", path, "-map", "0:a:0", "-f", "framemd5", "-c:a", "pcm_f32le", "-")
    except subprocess.CalledProcessError:
        return None


@pytest.mark.parametrize("suffix", [suffix for suffix in CONTAINERS if suffix != "w64"])
def test_a_retag_by_another_program_keeps_the_verdict(sealed_as, suffix):
    path = sealed_as(suffix)
    before, tagged = path.read_bytes(), mutagen.File(path)
    if tagged.tags is None:
        tagged.add_tags()
    title = "A much longer title " * 300
    if isinstance(tagged.tags, ID3):
        tagged["TIT2"] = TIT2(text=title)
    else:
        tagged["\xa9nam" if suffix == "m4a" else "title"] = title
    tagged.save()
    assert path.read_bytes() != before
    assert f2seal.check(path).verdict == "verified"


@pytest.mark.parametrize("suffix", CONTAINERS)
def test_no_change_that_is_heard_leaves_the_audio_intact(sealed_as, tmp_path, suffix):
    path = sealed_as(suffix)
    data, original = path.read_bytes(), heard(path)
    rng, trust = np.random.default_rng(0), f2seal.Trust()
    mutant, caught = tmp_path / f"mutant.{suffix}", 0
    variants = [data + data, data + data[len(data) // 2 :], data + rng.bytes(3000), data[:-9]]
    for at in [*rng.integers(0, 60, 6), *rng.integers(0, len(data), 20)]:
        variants.append(data[:at] + bytes([data[at] ^ 1 << rng.integers(8)]) + data[at + 1 :])
        variants.append(data[:at] + rng.bytes(2) + data[at:])
    for number, variant in enumerate(variants):
        mutant.write_bytes(variant)
        if f2seal.check(mutant, registrations=trust).audio.status == "intact":
            assert heard(mutant) in (original, None), number
        else:
            caught += 1
    assert caught > len(variants) / 2


@pytest.mark.parametrize("sidecar", [False, True])
@pytest.mark.parametrize("suffix", ["wav", "aiff", "w64"])
def test_a_recording_joined_to_a_sealed_one_is_not_passed(take, identity, suffix, sidecar):
    path = take.with_name(f"first.{suffix}")
    ffmpeg("-i", take, path)
    second = path.read_bytes()
    f2seal.seal(path, identity, sidecar=sidecar)
    path.write_bytes(path.read_bytes() + second)
    finding = f2seal.check(path)
    assert finding.verdict == ("failed" if sidecar else "error")
    assert "a second recording follows" in finding.problems[0].message


@pytest.mark.parametrize("earlier", [b"", b"\x01 left by the recorder"])
@pytest.mark.parametrize("suffix", ["wav", "aiff"])
def test_bare_samples_appended_under_a_sidecar_are_not_intact(take, identity, suffix, earlier):
    path = take.with_name(f"first.{suffix}")
    ffmpeg("-i", take, path)
    path.write_bytes(path.read_bytes() + earlier)
    f2seal.seal(path, identity, sidecar=True)
    assert f2seal.check(path).verdict == "verified"
    assert f2seal.export(path, take.with_name("copy.flac")).finding.verdict == "verified"
    path.write_bytes(path.read_bytes() + b"\x01" + noise(1).tobytes())
    finding = f2seal.check(path)
    assert (finding.verdict, finding.audio.status) == ("failed", "altered")
    assert finding.problems[0].code == "audio.appended"


def wave64_chunk(name, body):
    return WAVE64.chunk(name, Region.of_bytes(body)).whole("a chunk")


@pytest.mark.parametrize("sidecar", [False, True])
@pytest.mark.parametrize(
    "earlier", [b"", wave64_chunk(b"mark", b"take one")], ids=["plain", "marks"]
)
@pytest.mark.parametrize(
    "added", [bytes(range(200)), wave64_chunk(b"junk", bytes(range(200)))], ids=["bare", "chunk"]
)
def test_wave64_is_covered_to_its_end_as_libsndfile_plays_it(
    take, identity, sidecar, earlier, added
):
    path = take.with_name("first.w64")
    ffmpeg("-i", take, path)
    path.write_bytes(path.read_bytes() + earlier)
    before = soundfile.read(path)[0]
    f2seal.seal(path, identity, sidecar=sidecar, notes=["long " * 800] * 60)
    assert f2seal.check(path).verdict == "verified"
    assert np.array_equal(soundfile.read(path)[0], before)
    path.write_bytes(path.read_bytes() + added)
    assert len(soundfile.read(path)[0]) > len(before)
    assert f2seal.check(path).verdict == "failed"


@pytest.mark.parametrize("sidecar", [False, True])
@pytest.mark.parametrize("title", ["A", "01", "One"])
@pytest.mark.parametrize(("suffix", "padded"), [("wav", True), ("wav", False), ("aiff", True)])
def test_an_id3v1_tag_with_a_short_title_is_not_taken_for_a_chunk(
    tmp_path, identity, padded, suffix, title, sidecar
):
    path = tmp_path / f"take.{suffix}"
    soundfile.write(path, np.linspace(-0.5, 0.5, 8001), 8000, "PCM_24")
    if not padded:
        path.write_bytes(path.read_bytes()[:-1])
    f2seal.seal(path, identity, sidecar=sidecar)
    tag = b"TAG" + title.encode().ljust(124, b"\0") + b"\xff"
    path.write_bytes(path.read_bytes() + tag)
    assert f2seal.check(path).verdict == "verified"
    f2seal.seal(path, identity, sidecar=sidecar, again=True)
    assert path.read_bytes().endswith(tag)


def test_a_wave64_with_a_chunk_after_its_audio_says_why_it_is_not_converted(take, identity):
    path = take.with_name("first.w64")
    ffmpeg("-i", take, path)
    path.write_bytes(path.read_bytes() + wave64_chunk(b"mark", b"take one"))
    f2seal.seal(path, identity)
    with pytest.raises(f2seal.F2SealError, match="what follows its audio"):
        f2seal.export(path, take.with_name("copy.flac"))
