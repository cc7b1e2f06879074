"""Recordings long enough to be hashed on several threads."""

import hashlib
import threading

import pytest

import f2seal
from archive.shelves import rot, wait_until
from core.takes import noise, write_wav
from f2seal.hashing import hashed
from f2seal_formats import AudioFormat, Block, DamagedError

RATE = 96_000


@pytest.fixture(autouse=True)
def threads_allowed(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("f2seal.hashing._WORTH_THREADS_BYTES", 0)


@pytest.mark.parametrize("second", [0, 17, 40])
def test_one_changed_bit_is_found_wherever_it_lies(tmp_path, identity, second):
    path, threads = (
        write_wav(tmp_path / "long.wav", noise(40.5, rate=RATE), RATE),
        threading.active_count(),
    )
    f2seal.seal(path, identity)
    assert f2seal.check(path).verdict == "verified"
    rot(path, 100 + second * 2 * RATE)
    finding = f2seal.check(path)
    assert (finding.verdict, [c.start_s for c in finding.audio.changes]) == ("failed", [second])
    wait_until(lambda: threading.active_count() <= threads)


def test_damage_is_raised_only_after_every_block_before_it():
    blocks = [Block(bytes([number]) * 2 * RATE, RATE) for number in range(45)]

    def damaged():
        yield from blocks
        raise DamagedError("cut")

    results = hashed(damaged(), AudioFormat(RATE, 1, 4, "s16", 60 * RATE))
    for block in blocks:
        assert next(results) == (block, hashlib.sha256(block.data).digest())
    with pytest.raises(DamagedError):
        next(results)
