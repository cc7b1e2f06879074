"""MPEG audio frame headers (ISO 11172-3 and 13818-3), and finding runs of them."""

import re
from functools import cache
from typing import NamedTuple

# Every header but those of free-format frames, whose size is not stated.
HEADER = re.compile(
    rb"\xff[\xe2-\xe7\xf2-\xf7\xfa-\xff][%b][\0-\xff]"
    % b"".join(rb"\x%x0-\x%xb" % (bit_rate, bit_rate) for bit_rate in range(1, 15))
)
MAX_FRAME_BYTES = 2881
_RUN_FRAMES = 4

_MPEG1_KBPS = {
    1: (32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448),
    2: (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    3: (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
}
_MPEG2_LAYER1_KBPS = (32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256)
_MPEG2_KBPS = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)


class Frame(NamedTuple):
    layer: int
    rate_hz: int
    size: int
    frames: int


@cache
def read_frame(second: int, third: int) -> Frame:
    """From the second and third bytes of a header that `HEADER` matched."""
    version, layer = second >> 3 & 3, 4 - (second >> 1 & 3)
    rate_hz = (44100, 48000, 32000)[third >> 2 & 3] >> {3: 0, 2: 1, 0: 2}[version]
    table = _MPEG1_KBPS[layer] if version == 3 else (_MPEG2_KBPS, _MPEG2_LAYER1_KBPS)[layer == 1]
    frames = 384 if layer == 1 else 576 if layer == 3 and version != 3 else 1152
    slot = 4 if layer == 1 else 1
    slots = frames * 125 * table[(third >> 4) - 1] // (rate_hz * slot) + (third >> 1 & 1)
    return Frame(layer, rate_hz, slots * slot, frames)


def frame_at(data: bytes, offset: int) -> Frame | None:
    return read_frame(data[offset + 1], data[offset + 2]) if HEADER.match(data, offset) else None


def find_run(data: bytes, limit: int) -> int | None:
    """Where, before `limit`, frames of one kind first follow each other: more than chance gives.

    A shorter run counts if it fills `data`, but not one frame: UTF-16 text starts like one.
    """
    for found in re.finditer(rb"\xff", data[:limit]):
        first = frame_at(data, offset := found.start())
        for count in range(1, _RUN_FRAMES + 1):
            frame = frame_at(data, offset)
            if not frame or not first or frame[:2] != first[:2]:
                break
            offset += frame.size
            fills = found.start() == 0 and offset >= len(data) and count > 1
            if count == _RUN_FRAMES or fills:
                return found.start()
    return None
