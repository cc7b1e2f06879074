"""FLAC's STREAMINFO and frame headers (RFC 9639 §8.2, §9.1)."""

import struct
from dataclasses import dataclass
from typing import NamedTuple

from .errors import DamagedError
from .region import Region

MAX_HEADER_BYTES = 16

_BLOCK_FRAMES = (0, 192, 576, 1152, 2304, 4608, 0, 0, *(256 << n for n in range(8)))
_RATES_HZ = (0, 88200, 176400, 192000, 8000, 16000, 22050, 24000, 32000, 44100, 48000, 96000)
_BITS = (0, 8, 12, -1, 16, 20, 24, 32)


def _crc8(value: int) -> int:
    for _ in range(8):
        value = (value << 1 ^ (7 if value & 0x80 else 0)) & 0xFF
    return value


_CRC8 = bytes(map(_crc8, range(256)))


@dataclass(frozen=True, slots=True)
class StreamInfo:
    min_block: int
    max_block: int
    rate_hz: int
    channels: int
    bits: int
    total: int = 0
    md5: bytes = bytes(16)
    frame_sizes: bytes = bytes(6)

    @classmethod
    def read(cls, block: Region) -> "StreamInfo":
        if block.size != 34:
            raise DamagedError("the STREAMINFO block is damaged")
        low, high, sizes, word, md5 = block.unpack(">HH6sQ16s", 0, "the STREAMINFO block")
        channels, bits = (word >> 41 & 7) + 1, (word >> 36 & 31) + 1
        if bits < 4 or high < 16:
            raise DamagedError("the STREAMINFO block is damaged")
        return cls(low, high, word >> 44, channels, bits, word & (2**36 - 1), md5, sizes)

    def pack(self) -> bytes:
        word = self.rate_hz << 44 | self.channels - 1 << 41 | self.bits - 1 << 36 | self.total
        sizes = self.min_block, self.max_block, self.frame_sizes
        return struct.pack(">HH6sQ16s", *sizes, word, self.md5)

    @property
    def sample_bytes(self) -> int:
        return (self.bits + 7) // 8

    @property
    def max_frame_bytes(self) -> int:
        """Twice a verbatim frame, which no encoder has a reason to exceed."""
        return 2 * self.max_block * self.channels * self.sample_bytes + 1024


class FrameHeader(NamedTuple):
    variable: bool
    number: int
    """Of the first sample if `variable`, else of the FLAC frame."""
    frames: int
    rate_hz: int
    """0, like `bits`, for "as in STREAMINFO"."""
    channels: int
    bits: int

    def fits(self, info: StreamInfo) -> bool:
        return (
            self.channels == info.channels
            and self.rate_hz in (0, info.rate_hz)
            and self.bits in (0, info.bits)
            and self.frames <= info.max_block
        )


def read_header(data: bytes) -> FrameHeader | None:
    """The frame header that `data` starts with, if it is valid."""
    if len(data) < 6 or data[0] != 0xFF or data[1] & 0xFE != 0xF8:
        return None
    size_code, rate_code, layout = data[2] >> 4, data[2] & 15, data[3] >> 4
    bits = _BITS[data[3] >> 1 & 7]
    ones = 8 - (data[4] ^ 0xFF).bit_length()
    if size_code == 0 or rate_code == 15 or layout > 10 or bits < 0 or ones in (1, 8):
        return None
    number, end = data[4] & 0x7F >> ones, 4 + max(ones, 1)
    for byte in data[5:end]:
        if byte >> 6 != 2:
            return None
        number = number << 6 | byte & 63
    frames = _BLOCK_FRAMES[size_code]
    if not frames:
        frames = int.from_bytes(data[end : end + size_code - 5]) + 1
        end += size_code - 5
    if rate_code < 12:
        rate_hz = _RATES_HZ[rate_code]
    else:
        size, unit_hz = ((1, 1000), (2, 1), (2, 10))[rate_code - 12]
        rate_hz = int.from_bytes(data[end : end + size]) * unit_hz
        end += size
    crc = 0
    for byte in data[: end + 1]:
        crc = _CRC8[crc ^ byte]
    if crc or end >= len(data):
        return None
    channels = layout + 1 if layout < 8 else 2
    return FrameHeader(bool(data[1] & 1), number, frames, rate_hz, channels, bits)
