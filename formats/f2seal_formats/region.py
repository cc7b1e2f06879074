"""A run of bytes that stays on disk until it is read: a file, a part of one, or parts joined."""

import io
import os
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any, BinaryIO

from .errors import DamagedError
from .limits import check_size

COPY_BYTES = 1 << 20
_SHRANK = "the file became shorter while it was being read"


class Region:
    """Reads and slices are clamped to the region, so no declared length can reach outside it."""

    __slots__ = ("_fetch", "size", "start")

    def __init__(self, fetch: Callable[[int, int], bytes], size: int, start: int = 0) -> None:
        self._fetch = fetch
        self.size = size
        self.start = start

    @classmethod
    def of_file(cls, file: BinaryIO) -> "Region":
        """All of a seekable file. Several threads may read at once."""
        from threading import Lock

        turn = Lock()

        def fetch(offset: int, size: int) -> bytes:
            with turn:
                file.seek(offset)
                data = file.read(size)
            if len(data) < size:
                raise DamagedError(_SHRANK)
            return data

        return cls(fetch, file.seek(0, io.SEEK_END))

    @classmethod
    def of_disk_file(cls, file: BinaryIO) -> "Region":
        """Like `of_file`, and forked processes may read too: no read uses the file's position."""
        if not hasattr(os, "pread"):
            return cls.of_file(file)

        def fetch(offset: int, size: int) -> bytes:
            data = b""
            while len(data) < size:
                more = os.pread(file.fileno(), size - len(data), offset + len(data))
                if not more:
                    raise DamagedError(_SHRANK)
                data += more
            return data

        return cls(fetch, file.seek(0, io.SEEK_END))

    @classmethod
    def of_bytes(cls, data: bytes) -> "Region":
        return cls(lambda offset, size: data[offset : offset + size], len(data))

    @classmethod
    def join(cls, pieces: Iterable["Piece"]) -> "Region":
        parts = [cls.of_bytes(piece) if isinstance(piece, bytes) else piece for piece in pieces]
        starts = [0, *accumulate(part.size for part in parts)]

        def fetch(offset: int, size: int) -> bytes:
            found = []
            index, end = bisect_right(starts, offset) - 1, offset + size
            while offset < end:
                found.append(parts[index].read(offset - starts[index], end - offset))
                offset += len(found[-1])
                index += 1
            return b"".join(found)

        return cls(fetch, starts[-1])

    @property
    def end(self) -> int:
        """Like `start`, a position in the outermost region: the file, for a part of a file."""
        return self.start + self.size

    def read(self, offset: int, size: int) -> bytes:
        size = min(size, self.size - offset)
        return self._fetch(self.start + offset, size) if size > 0 and offset >= 0 else b""

    def whole(self, what: str) -> bytes:
        check_size(self.size, what)
        return self.read(0, self.size)

    def unpack(self, layout: str, offset: int, what: str) -> tuple[Any, ...]:
        size = struct.calcsize(layout)
        data = self.read(offset, size)
        if len(data) < size:
            raise DamagedError(f"{what} is cut short")
        return struct.unpack(layout, data)

    def part(self, offset: int, size: int | None = None) -> "Region":
        offset = min(max(offset, 0), self.size)
        left = self.size - offset
        size = left if size is None else max(min(size, left), 0)
        return Region(self._fetch, size, self.start + offset)

    def slices(self, size: int = COPY_BYTES) -> Iterator[bytes]:
        for offset in range(0, self.size, size):
            yield self.read(offset, size)

    def find(self, needle: bytes, offset: int = 0) -> int:
        """The first position of `needle` at or after `offset`, or the size if there is none."""
        step = 256
        while offset < self.size:
            found = self.read(offset, step + len(needle) - 1).find(needle)
            if found >= 0:
                return offset + found
            offset += step
            step = min(2 * step, COPY_BYTES)
        return self.size

    def skip_zeros(self, offset: int = 0) -> int:
        """The first position at or after `offset` that is not a zero byte, or the size."""
        step = 64
        while data := self.read(offset, step):
            if data != bytes(len(data)):
                return offset + len(data) - len(data.lstrip(b"\0"))
            offset += len(data)
            step = min(2 * step, COPY_BYTES)
        return self.size

    def open(self) -> BinaryIO:
        return io.BufferedReader(_Stream(self))


Piece = bytes | Region


class _Stream(io.RawIOBase):
    def __init__(self, region: Region) -> None:
        self._region = region
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max((0, self._position, self._region.size)[whence] + offset, 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._region.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
