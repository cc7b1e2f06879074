"""The frames of a FLAC file, counted from their own headers rather than from STREAMINFO."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from threading import Lock
from typing import NamedTuple

from .edge_tags import trailing_tags_size
from .errors import DamagedError
from .flac_codec import BadFrameError, CutShortError, decode, frame_size
from .flac_frames import MAX_HEADER_BYTES, FrameHeader, StreamInfo, read_header
from .limits import check_size
from .region import Region

_THREADS = 2
_BATCH_SAMPLES = 1 << 18
_BATCH_BYTES = 1 << 18
_SEARCH_BYTES = 1 << 20  # for the last frame, beyond the size of one frame
_MAX_LOOKALIKES = 4  # headers that coded samples happen to spell, after the last real one


class _Edge(NamedTuple):
    """Between two FLAC frames."""

    offset: int
    start: int
    """The number of the next sample."""


class FrameStream:
    """Decodes in batches of whole frames. Every byte up to `end` is part of a valid frame.

    Players skip or conceal a bad frame each in their own way, so one is never passed over.
    """

    def __init__(self, body: Region, info: StreamInfo) -> None:
        if body.size == 0:
            raise DamagedError("the file has a header but no audio")
        first = read_header(body.read(0, MAX_HEADER_BYTES))
        if first is None or not first.fits(info):
            raise DamagedError("the first FLAC frame is damaged or does not match STREAMINFO")
        self._body, self._first = body, first
        self._sync = body.read(0, 2)
        block = max(first.frames, 16)
        low, high = (16, max(info.max_block, 17)) if first.variable else (block, block)
        self._info, self._decoder_info = info, replace(info, min_block=low, max_block=high)
        self.end, self.frames, self.cut_short = self._find_end()
        self._offsets, self._starts = [0], [0]
        self._indexing = Lock()
        self._last_read: tuple[int, bytes | None] = -1, None

    def _start_of(self, header: FrameHeader) -> int:
        steps = header.number - self._first.number
        return steps if header.variable else steps * self._first.frames

    def _find_end(self) -> tuple[int, int, bool]:
        body, info = self._body, self._info
        tags_at = body.size - trailing_tags_size(body)
        check_size(body.size - tags_at, "the tag after the audio")
        base = max(tags_at - info.max_frame_bytes - _SEARCH_BYTES, 0)
        tail = body.read(base, body.size)
        fitting = (found for found in _headers_backwards(tail) if found[1].fits(info))
        candidates = list(islice(fitting, _MAX_LOOKALIKES))
        if not candidates:
            raise DamagedError("the file ends in a long run of bytes that are not FLAC frames")
        for offset, header in candidates:
            data = tail[offset : offset + info.max_frame_bytes]
            start = self._start_of(header)
            try:
                likely = min(max(tags_at - base - offset, 1), len(data))
                size = frame_size(self._decoder_info, data, header.frames, likely)
                found, after = (base + offset + size, start + header.frames, False), offset + size
            except CutShortError:
                if offset + len(data) < len(tail):
                    continue
                found, after = (base + offset, start, True), offset + 1
            except BadFrameError:
                continue
            # Players look for frames in whatever follows, tags included.
            if found[1] >= 0 and not any(_headers_backwards(tail[after:])):
                return found
        # Left for decoding to report, so that the audio before the damage can still be compared.
        last = candidates[0][1]
        return body.size, max(self._start_of(last), 0) + last.frames, False

    def read(self, start: int, stop: int) -> bytes:
        size, found = self._info.sample_bytes * self._info.channels, []
        for index in count(bisect_right(self._starts, start) - 1):
            if self._starts[index] >= stop or not self._has_batch(index):
                break
            if self._starts[index + 1] > start:
                at, data = self._decode_around(index, start, stop)
                found.append(data[max(start - at, 0) * size : (stop - at) * size])
        return b"".join(found)

    def samples(self) -> Iterator[bytes]:
        """All the canonical samples, decoded a few batches ahead on other threads."""

        def batch(index: int) -> bytes:
            return self._decode_batch(index) if self._has_batch(index) else b""

        with ThreadPoolExecutor(_THREADS) as pool:
            ahead = deque(pool.submit(batch, index) for index in range(_THREADS + 1))
            for index in count(len(ahead)):
                if not (data := ahead.popleft().result()):
                    return
                ahead.append(pool.submit(batch, index))
                yield data

    def _has_batch(self, index: int) -> bool:
        with self._indexing:
            while len(self._starts) <= index + 1 and self._starts[-1] < self.frames:
                self._index_batch()
            return len(self._starts) > index + 1

    def _decode_around(self, index: int, start: int, stop: int) -> tuple[int, bytes]:
        """Where some samples of a batch start, and those samples, which take in the ones wanted."""
        cached, data = self._last_read
        if cached != index:
            data = None
            with suppress(DamagedError):
                data = self._decode_batch(index)
            self._last_read = index, data
        if data is not None:
            return self._starts[index], data
        # A bad frame must not cost the seconds that merely share its batch.
        first = _Edge(self._offsets[index], self._starts[index])
        edges = [first, *self._edges_after(first)]
        low = max((edge for edge in edges if edge.start <= start), default=first)
        high = min((edge for edge in edges if edge.start >= stop), default=edges[-1])
        return low.start, self._decode(low, high)

    def _decode_batch(self, index: int) -> bytes:
        return self._decode(*(_Edge(self._offsets[i], self._starts[i]) for i in (index, index + 1)))

    def _decode(self, low: _Edge, high: _Edge) -> bytes:
        data = self._body.read(low.offset, high.offset - low.offset)
        try:
            return decode(self._decoder_info, data, high.start - low.start)
        except BadFrameError:
            raise self._damage(low.start, high.start) from None

    def _index_batch(self) -> None:
        *_, end = self._edges_after(_Edge(self._offsets[-1], self._starts[-1]))
        self._offsets.append(end.offset)
        self._starts.append(end.start)

    def _edges_after(self, edge: _Edge) -> Iterator[_Edge]:
        """Follow a batch's chain of headers: ffmpeg drops frames that are long or out of turn."""
        info, (base, first) = self._info, edge
        data = self._body.part(0, self.end).read(base, _BATCH_BYTES + info.max_frame_bytes)
        offset, start, header = 0, first, read_header(data[:MAX_HEADER_BYTES])
        syncs = _positions(self._sync, data)
        while offset < _BATCH_BYTES and (start - first) * info.channels < _BATCH_SAMPLES:
            if header is None or not header.fits(info):
                raise self._damage(first, start)
            start += header.frames
            if start >= self.frames:
                if start > self.frames or base + len(data) < self.end:
                    raise self._damage(first, start)
                yield _Edge(base + len(data), start)
                return
            for offset in syncs:
                header = read_header(data[offset : offset + MAX_HEADER_BYTES])
                if header and self._start_of(header) == start:
                    break
            else:
                raise self._damage(first, start)
            yield _Edge(base + offset, start)

    def _damage(self, start: int, stop: int) -> DamagedError:
        low, high = start // self._info.rate_hz, stop // self._info.rate_hz + 1
        return DamagedError(
            f"FLAC frames are damaged, missing or added between {low} s and {high} s"
        )


def _positions(sync: bytes, data: bytes) -> Iterator[int]:
    """Where the two bytes occur, past the first two. Far faster than `bytes.find` on a pair."""
    import numpy as np

    values = np.frombuffer(data, np.uint8)
    firsts = np.flatnonzero(values[2:-1] == sync[0]) + 2
    found: list[int] = firsts[values[firsts + 1] == sync[1]].tolist()
    return iter(found)


def _headers_backwards(data: bytes) -> Iterator[tuple[int, FrameHeader]]:
    offset = len(data)
    while (offset := data.rfind(b"\xff", 0, offset)) >= 0:
        if header := read_header(data[offset : offset + MAX_HEADER_BYTES]):
            yield offset, header
