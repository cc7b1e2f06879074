"""A take's file, which is playable at every moment of its growth."""

import io
import os
import shutil
import struct
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, Self, cast

from f2seal.errors import F2SealError
from f2seal.recording import sidecar_of
from f2seal_formats import AudioFormat, atomic_write, write_audio
from f2seal_formats.chunks import LITTLE
from f2seal_formats.wav import SEAL_CHUNK, SIZE_ELSEWHERE

_RF64_START = struct.Struct("<4sI4s4sIQQQ")


def container_of(path: Path) -> str:
    container = path.suffix.lower().removeprefix(".")
    if container not in ("wav", "flac"):
        raise F2SealError(f"{path}: name it .wav or .flac. Lossy formats cannot carry the probe.")
    return container


class _Unbuffered(io.FileIO):
    """What is written is the kernel's at once, and so outlives this process."""

    def write(self, data: object) -> int:
        rest = whole = memoryview(cast(bytes, data))
        while rest:  # a disk that fills up takes a part first, and fails on the rest
            rest = rest[super().write(rest) :]
        return len(whole)


class GrowingFile:
    def __init__(self, path: Path, format: AudioFormat) -> None:
        self.path, self.container = path, container_of(path)
        self._format = format
        self._file = _Unbuffered(path, "x+")
        self._data_size = 0
        empty = io.BytesIO()
        write_audio(empty, "wav", format, [])
        self._empty_wav = empty.getvalue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def write(self, pieces: Iterable[bytes]) -> None:
        """Write canonical samples as they come. Whatever is raised, those before are kept."""
        try:
            if self.container == "flac":
                write_audio(self._file, "flac", self._format, self._synced(pieces))
            else:
                self._write_wav(self._synced(pieces))
        finally:
            os.fsync(self._file.fileno())

    def _synced(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """Against a power cut. A sync can take seconds, so the next write does not wait for it."""
        second_bytes, unsynced = self._format.rate_hz * self._format.frame_bytes, 0
        with ThreadPoolExecutor(1) as pool:
            sync = pool.submit(_sync_folder, self.path.parent)
            for piece in pieces:
                yield piece
                unsynced += len(piece)
                if unsynced >= second_bytes and sync.done():
                    sync.result()
                    sync, unsynced = pool.submit(os.fsync, self._file.fileno()), 0

    def _write_wav(self, pieces: Iterable[bytes]) -> None:
        self._file.write(self._empty_wav)
        try:
            for piece in pieces:
                self._file.write(piece)
                self._data_size += len(piece)
                self._declare(self._file.tell())
        finally:
            with suppress(OSError):  # on a full disk, there may be no room for the pad byte
                self._end_after_audio()

    def _end_after_audio(self) -> None:
        end = len(self._empty_wav) + self._data_size
        self._file.truncate(end)
        self._file.seek(end)
        self._file.write(bytes(end % 2))
        self._declare(self._file.tell())

    def _declare(self, file_size: int) -> None:
        header = wav_header(self._empty_wav, file_size, self._data_size, self._format.frame_bytes)
        os.pwrite(self._file.fileno(), header, 0)

    def append_seal(self, seal: BinaryIO) -> None:
        """WAV only. Hours of audio are not copied, and not a byte of them is touched."""
        size = seal.seek(0, io.SEEK_END)
        seal.seek(0)
        self._end_after_audio()
        try:
            self._file.write(LITTLE.header.pack(SEAL_CHUNK, size))
            shutil.copyfileobj(seal, self._file)
            self._file.write(bytes(size % 2))
            os.fsync(self._file.fileno())
            self._declare(self._file.tell())
            os.fsync(self._file.fileno())
        except OSError:
            self._end_after_audio()
            raise

    def restore_if_deleted(self) -> bool:
        """A file that was deleted while it was open can still be read back.

        If another file has its name by now, `path` changes to a free one beside it.
        """
        if os.fstat(self._file.fileno()).st_nlink:
            return False
        asked, numbers = self.path, count(2)
        asked.parent.mkdir(parents=True, exist_ok=True)
        while os.path.lexists(self.path) or os.path.lexists(sidecar_of(self.path)):
            self.path = asked.with_stem(f"{asked.stem}-{next(numbers)}")
        self._file.seek(0)
        with atomic_write(self.path) as copy:
            shutil.copyfileobj(self._file, copy)
        return True


def wav_header(empty: bytes, file_size: int, data_size: int, frame_bytes: int) -> bytes:
    """`empty`, a WAV with no audio and room for a ds64 chunk, with sizes. RF64 past 4 GiB."""
    header, riff_size = bytearray(empty), file_size - 8
    if riff_size >= SIZE_ELSEWHERE:
        reserved = _RF64_START.unpack_from(empty)[4]
        sizes = riff_size, data_size, data_size // frame_bytes
        _RF64_START.pack_into(header, 0, b"RF64", 0, b"WAVE", b"ds64", reserved, *sizes)
        riff_size = data_size = SIZE_ELSEWHERE
    header[4:8], header[-4:] = riff_size.to_bytes(4, "little"), data_size.to_bytes(4, "little")
    return bytes(header)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # some file systems cannot, and the take matters more
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
