"""FLAC frames to canonical samples and back, by libFLAC."""

import hashlib
import io
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, BinaryIO

import plibflac  # type: ignore[import-untyped]

from .flac_frames import StreamInfo
from .samples import to_integers

ENCODER_BLOCK = 4096


class BadFrameError(Exception):
    """The bytes are not the frames that their headers announce."""


class CutShortError(BadFrameError):
    """Nothing is wrong so far, but the frame goes on past the end of the bytes."""


class _Feed(io.RawIOBase):
    """Hands over single bytes from `slow_from` on.

    libFLAC reads only when it has run out, so `position` is then exactly where a frame ended.
    """

    def __init__(self, data: bytes, slow_from: int) -> None:
        self._data = memoryview(data)
        self._slow_from = slow_from
        self.position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        start = self.position
        if start == len(self._data):
            raise CutShortError
        self.position = max(min(start + len(buffer), self._slow_from), start + 1)
        buffer[: self.position - start] = self._data[start : self.position]
        return self.position - start


def _decode(info: StreamInfo, data: bytes, frames: int, slow_from: int) -> tuple[Any, int]:
    # The length is withheld, because libFLAC would stop there and other decoders do not.
    head = b"fLaC\x80\0\0\x22" + replace(info, total=0).pack()
    feed = _Feed(head + data, len(head) + slow_from)
    try:
        with plibflac.Decoder(feed) as decoder:
            planes = decoder.read(frames)
            shape = decoder.sample_rate, decoder.bits_per_sample
    except plibflac.Error as error:
        raise BadFrameError from error
    # A read stops early where the rate, the depth or the channels change.
    if not planes or (len(planes), len(planes[0])) != (info.channels, frames):
        raise BadFrameError
    if shape != (info.rate_hz, info.bits):
        raise BadFrameError
    return planes, feed.position - len(head)


def frame_size(info: StreamInfo, data: bytes, frames: int, likely: int) -> int:
    """The size of the FLAC frame that `data` starts with."""
    size = _decode(info, data, frames, likely - 1)[1]
    return size if size >= likely else _decode(info, data, frames, 0)[1]


def decode(info: StreamInfo, data: bytes, frames: int) -> bytes:
    """Canonical samples of whole FLAC frames, which must take up all of `data`."""
    import numpy as np

    planes, size = _decode(info, data, frames, len(data) - 1)
    if size != len(data):
        raise BadFrameError
    width, shift = info.sample_bytes, -info.bits % 8
    if width == 3:
        words = np.empty((frames, info.channels), [("low", "<u2"), ("high", "i1")])
    else:
        words = np.empty((frames, info.channels), f"<i{width}")
    for channel, plane in enumerate(planes):
        values = np.asarray(plane) << shift if shift else np.asarray(plane)
        if width == 3:
            words["low"][:, channel] = values
            words["high"][:, channel] = values >> 16
        else:
            words[:, channel] = values
    return words.tobytes()


class _Sink(io.RawIOBase):
    """Drops what the encoder writes until it is given a file: the metadata is our own."""

    file: BinaryIO | None = None

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        return self.file.write(data) if self.file else len(data)


def encode(file: BinaryIO, info: StreamInfo, samples: Iterable[bytes]) -> StreamInfo:
    """Write frames only, and return `info` with their length and MD5."""
    import numpy as np

    sink, md5, total = _Sink(), hashlib.md5(usedforsecurity=False), 0
    with plibflac.Encoder(
        sink,
        channels=info.channels,
        bits_per_sample=info.bits,
        sample_rate=info.rate_hz,
        blocksize=ENCODER_BLOCK,
        streamable_subset=False,
    ) as encoder:
        sink.file = file
        for data in filter(None, samples):
            md5.update(data)
            planes = to_integers(data, f"s{info.bits}").reshape(-1, info.channels).T
            encoder.write([np.ascontiguousarray(plane, np.int32) for plane in planes])
            total += planes.shape[1]
    return replace(info, total=total, md5=md5.digest())
