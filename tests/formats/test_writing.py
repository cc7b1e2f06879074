"""Embedding seals and writing new files, without ever losing a recording."""

import errno
import io
import os
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import threading
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest
from mutagen.id3 import ID3

from f2seal_formats import (
    AudioFormat,
    UnsupportedError,
    WriteError,
    atomic_write,
    is_temporary,
    lock,
    open_audio,
    usual_mask,
    write_audio,
    write_seal,
)
from formats.recordings import (
    KINDS,
    RATE,
    SEAL,
    chunk,
    coverage,
    embed,
    fmt,
    heard,
    noise,
    riff,
    run,
    samples,
    seal_of,
)


@pytest.mark.parametrize("kind", KINDS)
def test_sealing_again_replaces_the_seal_and_nothing_else(recording, tmp_path, kind):
    path = recording(kind)
    assert seal_of(path) is None
    sound, once = heard(path), embed(path, out=tmp_path / "once")
    embed(path, noise(70_000))
    assert (seal_of(path), heard(path)) == (noise(70_000), sound)
    assert embed(path).read_bytes() == once.read_bytes()


@pytest.mark.parametrize("kind", ["plain.wav", "plain.flac", "plain.mp3", "opus.ogg", "aac.m4a"])
def test_a_large_seal_is_never_held_in_memory(recording, kind):
    path, seal = recording(kind), noise(20_000_001)
    sound, stream = heard(path), io.BytesIO(seal)
    tracemalloc.start()
    try:
        write_seal(path, stream, verify=lambda audio: None)
        with open_audio(path) as audio:
            embedded = audio.open_seal()
            assert embedded.seek(0, io.SEEK_END) == len(seal)
            for offset in (15_728_000, 16_777_000, 1, len(seal) - 2):
                embedded.seek(offset)
                assert embedded.read(1000) == seal[offset : offset + 1000]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10_000_000
    assert heard(path) == sound


@pytest.mark.parametrize(
    ("header", "frames"),
    [
        (b"\2\0\0", b"TT2\0\0\3\0\xffz"),
        (b"\3\0\x80", b"TIT2\0\0\0\3\0\0\0\xff\0z"),
        (b"\3\0\x40", b"\0\0\0\6\0\0\0\0\0\0TIT2\0\0\0\3\0\0\0\xffz"),
        (b"\4\0\x80", b"TIT2\0\0\0\4\0\0\0\xff\0z"),
    ],
    ids=["2.2", "unsynchronised 2.3", "extended header", "unsynchronised 2.4"],
)
def test_an_id3_tag_keeps_its_version_and_its_frames(recording, header, frames):
    path = recording("plain.mp3")
    ID3(path).delete(path)
    path.write_bytes(b"ID3" + header + struct.pack(">I", len(frames)) + frames + path.read_bytes())
    tag = ID3(embed(path))
    assert (tag.version[1], tag["TIT2"], tag["GEOB:f2seal 0"].data) == (header[0], "ÿz", SEAL)


def test_permissions_survive(recording):
    path = recording("plain.wav")
    path.chmod(0o440)
    os.utime(path, (1, 1))
    status = embed(path).stat()
    assert status.st_mode & 0o777 == 0o440
    assert status.st_mtime > 1


def test_a_symbolic_link_stays_one_and_its_target_is_sealed(recording, tmp_path):
    path, link = recording("plain.wav"), tmp_path / "link.wav"
    link.symlink_to(path.name)
    embed(link)
    assert (link.is_symlink(), seal_of(path)) == (True, SEAL)


def test_hard_links_are_not_silently_split(recording, tmp_path):
    path, link = recording("plain.wav"), tmp_path / "link.wav"
    link.hardlink_to(path)
    with pytest.raises(WriteError, match="2 hard links"):
        embed(path)
    assert seal_of(embed(path, out=tmp_path / "new.wav")) == SEAL
    assert (link.samefile(path), seal_of(path)) == (True, None)


def test_an_existing_output_is_never_overwritten(recording, tmp_path):
    path, out = recording("plain.wav"), tmp_path / "out.wav"
    with pytest.raises(WriteError, match="already exists"):
        embed(path, out=path)
    with pytest.raises(WriteError, match="already exists"):
        write_seal(path, io.BytesIO(SEAL), out=out, verify=lambda audio: out.write_text("mine"))
    assert (out.read_text(), seal_of(path)) == ("mine", None)


def test_a_failed_verification_leaves_only_the_original(recording, tmp_path):
    path = recording("plain.flac")
    before = path.read_bytes()
    with pytest.raises(ZeroDivisionError):
        write_seal(path, io.BytesIO(SEAL), verify=lambda audio: 1 / 0)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_file_that_grew_since_the_lock_was_taken_is_not_replaced(recording):
    path = recording("plain.wav")
    with lock(path):
        with path.open("ab") as recorder:
            recorder.write(bytes(100))
        grown = path.read_bytes()
        with pytest.raises(WriteError, match="changed while"):
            embed(path)
    assert path.read_bytes() == grown


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists open files")
def test_a_file_that_a_recorder_holds_open_is_not_replaced(recording):
    path = recording("plain.wav")
    with path.open("ab"), pytest.raises(WriteError, match="open for writing"):
        embed(path)
    assert seal_of(embed(path)) == SEAL


def test_sealers_take_turns_and_none_loses_another_s_seal(recording):
    path = embed(recording("plain.wav"), b"-")

    def add(letter):
        with lock(path):
            embed(path, seal_of(path) + letter)

    threads = [threading.Thread(target=add, args=(bytes([letter]),)) for letter in b"abcdef"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert bytes(sorted(seal_of(path))) == b"-abcdef"


def seal_in_another_process(path, preparation):
    script = f"""
import io, os, resource, signal, sys
from f2seal_formats import WriteError, write_seal
import f2seal_formats.wav
{preparation}
try:
    write_seal(sys.argv[1], io.BytesIO(b"seal"), verify=lambda audio: None)
except WriteError as error:
    print(error)
"""
    return subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)


def test_a_kill_at_any_system_call_leaves_the_original_or_a_whole_sealed_file(tmp_path):
    path, before = tmp_path / "a.wav", riff(fmt(), chunk(b"data", noise(3 << 20)))
    path.write_bytes(before)
    sealed = embed(path, b"seal").read_bytes()
    os.utime(path, (1, 1))
    killer = """
calls = iter(range({}, -1, -1))
def profile(frame, event, function):
    names = "write", "writelines", "flush", "fsync", "replace", "utime", "chmod", "close"
    if event == "c_return" and function.__name__ in names and next(calls) == 0:
        os.kill(os.getpid(), signal.SIGKILL)
sys.setprofile(profile)
"""
    outcomes = []
    for calls in range(100):
        path.write_bytes(before)
        if seal_in_another_process(path, killer.format(calls)).returncode != -signal.SIGKILL:
            break
        outcomes.append([before, sealed].index(path.read_bytes()))
        leftovers = set(tmp_path.iterdir()) - {path}
        assert all(map(is_temporary, leftovers))
        for leftover in leftovers:
            leftover.unlink()
    assert set(outcomes) == {0, 1}
    assert path.read_bytes() == sealed


def test_running_out_of_room_leaves_only_the_original(recording, tmp_path):
    path = recording("plain.wav")
    before = path.read_bytes()
    done = seal_in_another_process(path, "resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))")
    assert os.strerror(errno.EFBIG) in done.stdout
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_read_only_folder_is_reported(recording):
    # Root ignores permissions, so the sealer gives that up, in a folder that anyone can reach.
    with tempfile.TemporaryDirectory() as folder:
        path = shutil.copy(recording("plain.wav"), folder)
        Path(path).chmod(0o666)
        Path(folder).chmod(0o555)
        done = seal_in_another_process(path, "if os.getuid() == 0: os.setuid(65534)")
        assert "Permission denied). Nothing was changed." in done.stdout
        assert seal_of(path) is None


def test_atomic_write_gives_a_whole_file_or_none(tmp_path):
    path = tmp_path / "key"
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
    with atomic_write(path, mode=0o600) as file:
        file.write(b"first")
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(FileExistsError), atomic_write(path) as file:
        file.write(b"second")
    assert path.read_bytes() == b"first"
    with atomic_write(path, overwrite=True) as file:
        file.write(b"third")
    assert path.read_bytes() == b"third"


@pytest.mark.parametrize(
    ("container", "kind", "channels", "mask"),
    [
        *[(name, f"s{bits}", 1, 0) for name in ("wav", "flac") for bits in (8, 16, 24, 32)],
        *[(name, "s24", 6, mask) for name in ("wav", "flac") for mask in (0, 0x3F)],
        ("wav", "f32", 2, 0),
        ("wav", "f64", 14, 0),
    ],
)
def test_a_new_file_reads_back_the_same(tmp_path, container, kind, channels, mask):
    format = AudioFormat(RATE, channels, mask or usual_mask(channels), kind, 9001)
    data, path = noise(9001 * format.frame_bytes), tmp_path / f"a.{container}"
    cut = 5000 * format.frame_bytes
    with atomic_write(path) as file:
        write_audio(file, container, format, [data[:cut], b"", data[cut:]], seal=io.BytesIO(SEAL))
    assert (coverage(path)[0], samples(path), seal_of(path)) == (format, data, SEAL)
    if container == "flac":
        raw = "--force-raw-format", "--endian=little", "--sign=signed"
        assert run("flac", "-sdcw", *raw, path) == data
    else:
        name = kind if kind == "s8" else f"{kind}le"
        assert run("ffmpeg", "-v", "error", "-i", path, "-f", name, "-") == data


def test_tags_travel_between_wav_and_flac(recording, tmp_path):
    path = recording("plain.flac")
    run("metaflac", "--no-utf8-convert", "--set-tag=artist=Zoë", path)
    for container in ("wav", "flac"):
        source, path = path, tmp_path / f"copy.{container}"
        with open_audio(source) as audio, atomic_write(path) as file:
            write_audio(file, container, audio.format, [samples(source)], tags=audio.tags())
        probed = (
            run("ffprobe", "-v", "error", "-show_entries", "format_tags", path).decode().lower()
        )
        assert "title=interview" in probed
        assert "artist=zoë" in probed


def test_what_a_new_file_cannot_hold_is_refused():
    format = AudioFormat(RATE, 1, 4, "s16", 1)
    for change in ({"sample_kind": "f32"}, {"channels": 9}, {"decoding": b"x"}):
        with pytest.raises(UnsupportedError):
            write_audio(io.BytesIO(), "flac", replace(format, **change), [])


class SparseFile(io.FileIO):
    def writelines(self, runs):
        for data in runs:
            self.write(data) if any(data[:8]) else self.seek(len(data), io.SEEK_CUR)


def test_a_new_wav_past_4_gib_is_rf64(tmp_path):
    path, runs = tmp_path / "a.wav", [bytes(1 << 24)] * 300 + [b"last"]
    frames = sum(map(len, runs)) // 2
    with SparseFile(path, "w+") as file:
        write_audio(file, "wav", AudioFormat(48000, 1, 4, "s16", None), runs, seal=io.BytesIO(SEAL))
    with open_audio(path) as audio:
        assert (audio.container, audio.format.frames) == ("rf64", frames)
        assert (audio.read_frames(frames - 2, 9), audio.open_seal().read()) == (b"last", SEAL)
    probed = run("ffprobe", "-v", "error", "-show_entries", "stream=duration_ts", path)
    assert f"duration_ts={frames}\n" in probed.decode()
