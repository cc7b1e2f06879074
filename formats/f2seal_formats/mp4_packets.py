"""Where an MP4 track's packets lie and how long they last: sample tables and movie fragments."""

import struct
from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from .errors import DamagedError, UnsupportedError
from .mp4_boxes import Box, boxes, find, require
from .region import Region

_ROWS_PER_READ = 4096


class Packet(NamedTuple):
    offset: int
    size: int
    duration: int


def _rows(box: Region, start: int, count: int, layout: str) -> Iterator[tuple[Any, ...]]:
    size = struct.calcsize(layout)
    if start + count * size > box.size:
        raise DamagedError("a table of the MP4's packets is cut short")
    slices = box.part(start, count * size).slices(_ROWS_PER_READ * size)
    return chain.from_iterable(struct.iter_unpack(layout, data) for data in slices)


def _table(box: Region, layout: str) -> Iterator[tuple[Any, ...]]:
    return _rows(box, 8, box.unpack(">I", 4, "a table of the MP4's packets")[0], layout)


def table_packets(stbl: Region) -> Iterator[Packet]:
    fixed, count = (stsz := require(stbl, b"stsz")).unpack(">II", 4, "the stsz box")
    sizes = repeat(fixed, count) if fixed else (size for (size,) in _rows(stsz, 12, count, ">I"))
    stts = require(stbl, b"stts")
    if stts.read(4, 4) == stts.read(12, 4) == b"\0\0\0\1":
        raise UnsupportedError("QuickTime audio that is counted in samples is not supported")
    durations = chain.from_iterable(repeat(value, times) for times, value in _table(stts, ">II"))
    narrow, wide = find(stbl, b"stco"), find(stbl, b"co64")
    if narrow and wide:
        raise DamagedError("the MP4 has two tables of where its packets are")
    offsets = _table(wide, ">Q") if wide else _table(require(stbl, b"stco"), ">I")
    runs = _table(require(stbl, b"stsc"), ">II4x")
    run, per_chunk = next(runs, None), 0
    for number, (offset,) in enumerate(offsets, 1):
        if run and run[0] == number:
            per_chunk, run = run[1], next(runs, None)
        # Players mend such a table each in their own way.
        if per_chunk == 0 or (run and run[0] <= number):
            raise DamagedError("the MP4's table of chunks (stsc) is out of order")
        for size in islice(sizes, per_chunk):
            yield Packet(offset, size, next(durations, 0))
            offset += size


def fragment_defaults(moov: Region, track: int) -> tuple[int, int]:
    """The duration and size of a packet whose fragment states neither."""
    mvex = find(moov, b"mvex")
    for box in boxes(mvex) if mvex else ():
        if box.name == b"trex":
            number, duration, size = box.body.unpack(">I4xII", 4, "the trex box")
            if number == track:
                return duration, size
    return 0, 0


def fragment_packets(
    moof: Box, track: int, defaults: tuple[int, int]
) -> Iterator[Packet | tuple[bytes, bytes]]:
    """Packets, each run after the names and bodies of its boxes, less the offsets in them."""
    base = offset = moof.whole.start
    for child in boxes(moof.body):
        if child.name == b"mfhd":
            yield child.name, child.body.whole("a fragment's header")
            continue
        parts = list(boxes(child.body))
        names = [box.name for box in parts]
        if child.name != b"traf" or names[:1] != [b"tfhd"] or not set(names[1:]) <= _IN_FRAGMENTS:
            raise UnsupportedError("a movie fragment holds boxes that are not supported")
        header = parts[0].body
        flags, number = header.unpack(">II", 0, "the tfhd box")
        if number != track:
            raise UnsupportedError("movie fragments of several tracks are not supported")
        at, (duration, size) = 8, defaults
        if flags & 0x1:
            (base,), at = header.unpack(">Q", at, "the tfhd box"), at + 8
        else:
            base = moof.whole.start if flags & 0x20000 else offset
        yield b"tfhd", header.read(0, 8) + header.read(at, 16)
        at += 4 * bool(flags & 0x2)
        if flags & 0x8:
            (duration,), at = header.unpack(">I", at, "the tfhd box"), at + 4
        if flags & 0x10:
            (size,) = header.unpack(">I", at, "the tfhd box")
        for index, box in enumerate(parts[1:], 1):
            data = box.body.whole("a fragment's header")
            if box.name != b"trun":
                yield box.name, data
                continue
            flags, count = box.body.unpack(">II", 0, "the trun box")
            at, offset = 8, base
            if flags & 0x1:
                offset, at = base + box.body.unpack(">i", at, "the trun box")[0], at + 4
            elif b"trun" in names[:index]:
                raise UnsupportedError("players disagree on where this fragment's packets lie")
            yield box.name, data[:8] + data[at:]
            at += 4 * bool(flags & 0x4)
            columns = (flags & 0xF00).bit_count()
            rows = _rows(box.body, at, count, ">" + "I" * columns) if columns else repeat((), count)
            for row in rows:
                length = row[bool(flags & 0x100)] if flags & 0x200 else size
                yield Packet(offset, length, row[0] if flags & 0x100 else duration)
                offset += length


_IN_FRAGMENTS = {b"tfdt", b"trun", b"sbgp", b"sgpd", b"sdtp", b"uuid", b"free"}
