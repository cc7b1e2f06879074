"""A head start makes a check quicker, and never changes what it finds."""

import errno
import hashlib
import os
from pathlib import Path

import pytest

import f2seal
from core.takes import RATE, ffmpeg, noise, run, write_wav
from f2seal.ahead import HeadStart
from f2seal_formats import open_audio

CASES = Path(__file__).parents[2] / "formats" / "vectors" / "cases"
SECONDS = 600.5  # runs of three blocks, and a short block at the end
SLOW_HZ = 100


@pytest.fixture(autouse=True)
def always_worth_it(monkeypatch):
    monkeypatch.setattr("f2seal.ahead._WORTH_A_PROCESS_BYTES", 0)
    monkeypatch.setattr("f2seal.ahead.usable_cores", lambda: 2)


@pytest.fixture
def long(tmp_path, identity):
    path = write_wav(tmp_path / "long.wav", noise(SECONDS, rate=SLOW_HZ), SLOW_HZ)
    f2seal.seal(path, identity, sidecar=True)
    return path


@pytest.fixture(params=["both", "helper", "parent"])
def whoever_hashes(request, monkeypatch):
    parent, claims = os.getpid(), HeadStart._claims
    idle = {"both": None, "helper": True, "parent": False}[request.param]
    monkeypatch.setattr(
        HeadStart,
        "_claims",
        lambda self: iter(()) if (os.getpid() == parent) is idle else claims(self),
    )


def check_ahead(path, **options):
    with f2seal.head_start(path) as ahead:
        return f2seal.check(path, speaker=False, ahead=ahead, **options)


def digests_of(path):
    with open_audio(path) as audio:
        return [hashlib.sha256(block.data).digest() for block in audio.blocks()]


def test_every_vector_gives_the_same_finding():
    trust = f2seal.Trust([CASES / "desk.f2reg"])
    verdicts = set()
    for path in CASES.glob("*.wav"):
        finding = check_ahead(path, registrations=trust)
        assert finding == f2seal.check(path, speaker=False, registrations=trust), path.name
        verdicts.add(finding.verdict)
    assert verdicts == set(f2seal.Verdict)


def test_the_digests_are_those_of_the_blocks_and_come_once(long, whoever_hashes):
    with f2seal.head_start(long) as ahead:
        assert list(ahead.digests()) == digests_of(long)
        assert not list(ahead.digests())


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s24le", "pcm_mulaw"])
def test_stored_samples_are_hashed_as_canonical_ones(take, tmp_path, codec):
    ffmpeg("-i", take, "-ac", 2, "-c:a", codec, path := tmp_path / "other.wav")
    with f2seal.head_start(path) as ahead:
        assert list(ahead.digests()) == digests_of(path)


def test_more_digests_than_a_pipe_holds_all_arrive(tmp_path, whoever_hashes):
    path = write_wav(tmp_path / "hours.wav", noise(9000, rate=2), 2)
    with f2seal.head_start(path) as ahead:
        assert list(ahead.digests()) == digests_of(path)


def test_an_intact_file_is_read_only_once(long, monkeypatch):
    monkeypatch.setattr("f2seal.checking.comparison.hashed", None)
    assert run("check", "--no-speaker", long).startswith("VERIFIED")


@pytest.mark.parametrize("second", [0, 2, 3, 300, 600])
def test_one_changed_bit_is_found_wherever_it_lies(long, whoever_hashes, second):
    data = bytearray(long.read_bytes())
    data[50 + 2 * SLOW_HZ * second] ^= 1
    long.write_bytes(data)
    finding = check_ahead(long)
    assert (finding.verdict, [c.start_s for c in finding.audio.changes]) == ("failed", [second])


@pytest.mark.parametrize(("altered", "verdict"), [(False, "verified"), (True, "failed")])
def test_the_work_of_a_helper_that_dies_is_done_again(long, monkeypatch, altered, verdict):
    parent, digest = os.getpid(), HeadStart._digest

    def mortal(self, index):
        if os.getpid() != parent and index == 4:
            os._exit(1)
        return digest(self, index)

    monkeypatch.setattr(HeadStart, "_digest", mortal)
    if altered:
        long.write_bytes(long.read_bytes()[:-2] + b"!!")
    with f2seal.head_start(long) as ahead:
        os.waitpid(ahead._helper, 0)
        assert f2seal.check(long, speaker=False, ahead=ahead).verdict == verdict


def test_a_file_that_is_swapped_meanwhile_is_not_mixed_with_the_first(sealed, identity, tmp_path):
    other = write_wav(tmp_path / "other.wav", noise(3.5, seed=1))
    f2seal.seal(other, identity)
    before = f2seal.check(sealed, speaker=False)
    with f2seal.head_start(sealed) as ahead:
        other.replace(sealed)
        assert f2seal.check(sealed, speaker=False, ahead=ahead) == before


@pytest.mark.parametrize("whoever_hashes", ["parent"], indirect=True)
def test_a_file_that_shrinks_meanwhile_is_not_verified(beside, whoever_hashes):
    with f2seal.head_start(beside) as ahead:
        os.truncate(beside, 4 * RATE)
        assert f2seal.check(beside, speaker=False, ahead=ahead).verdict in ("failed", "error")


def test_it_serves_no_other_file_and_no_examination_of_the_speaker(sealed, long):
    with f2seal.head_start(sealed) as ahead:
        with pytest.raises(ValueError):
            f2seal.check(long, speaker=False, ahead=ahead)
        with pytest.raises(ValueError):
            f2seal.check(sealed, ahead=ahead)


def test_one_that_is_not_used_leaves_no_process_and_no_open_file(tmp_path):
    path = write_wav(tmp_path / "hours.wav", noise(9000, rate=2), 2)
    descriptors = len(list(Path("/dev/fd").iterdir()))
    with f2seal.head_start(path) as ahead:
        pass
    with pytest.raises(ChildProcessError):
        os.waitpid(ahead._helper, os.WNOHANG)
    assert len(list(Path("/dev/fd").iterdir())) == descriptors


def test_a_check_goes_on_when_no_process_can_be_started(sealed, monkeypatch):
    def refuse():
        raise OSError(errno.EAGAIN, "no more processes")

    monkeypatch.setattr(os, "fork", refuse)
    assert check_ahead(sealed).verdict == "verified"


def test_there_is_none_for_what_is_not_a_wav_of_samples(take, tmp_path):
    ffmpeg("-i", take, tmp_path / "a.flac")
    ffmpeg("-i", take, "-c:a", "adpcm_ms", tmp_path / "coded.wav")
    (tmp_path / "a.txt").write_text("box 12")
    os.mkfifo(tmp_path / "pipe")
    for name in ("a.flac", "coded.wav", "a.txt", "pipe", "missing", "."):
        with f2seal.head_start(tmp_path / name) as ahead:
            assert ahead is None
