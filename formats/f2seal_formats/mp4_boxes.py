"""The boxes of an MP4 file (ISO 14496-12), and which of them can change what is heard."""

from collections.abc import Iterator
from typing import NamedTuple

from .errors import DamagedError
from .limits import MAX_NESTING, MAX_PARTS, check_count
from .region import Piece, Region

_PARENTS = (b"moov", b"trak", b"mdia", b"minf", b"stbl")
_TAG_PARENTS = (b"udta", b"meta", b"ilst")
_NEVER_HEARD = (b"free", b"skip", b"wide", b"mdat", b"uuid", b"mfra")
_TIMESTAMPED = (b"mvhd", b"tkhd", b"mdhd")
_HANDLER_SEARCH_BYTES = 4096

# ffmpeg obeys these wherever it meets them, even among the tags.
_OBEYED_NAMES = b"""
    AALP ACLR APRG ARES DpxE SA3D SAND adrm alac av1C avcC avss chan chap chnl cmov co64 ctts
    dOps dac3 ddts dec3 dfLa dinf dmlp dref dvc1 edts elst enda esds fiel frma glbl hoov hvcC
    jp2h mdhd mdia minf moof moov mvex mvhd pssh saio saiz sbgp schi schm sdtp senc sgpd sidx
    sinf stbl stco stps strf stsc stsd stss stsz stts stz2 tenc tfdt tfhd tkhd tmcd traf trak
    tref trex trun wave wfex
"""
_OBEYED_ANYWHERE = frozenset(_OBEYED_NAMES.split())
_MEDIA_HANDLERS = (b"vide", b"soun", b"m1a ", b"subp")


class Box(NamedTuple):
    name: bytes
    whole: Region
    body: Region
    declared: int
    """The whole size as stated: 0 for "to the end", and too large in a truncated file."""


def boxes(parent: Region, limit: int = MAX_PARTS) -> Iterator[Box]:
    """Like ffmpeg, stops at a size that cannot be one and clamps a size that is too large."""
    offset = count = 0
    while len(head := parent.read(offset, 16)) >= 8:
        size, header_size = int.from_bytes(head[:4]), 8
        if size == 1 and len(head) == 16:
            size, header_size = int.from_bytes(head[8:]), 16
        if size < header_size and (size, header_size) != (0, 8):
            return
        whole = parent.part(offset, size or None)
        yield Box(head[4:8], whole, whole.part(header_size), size)
        offset += whole.size
        count += 1
        check_count(count, "boxes", limit)


def find(parent: Region, *path: bytes) -> Region | None:
    for name in path:
        found = [box.body for box in boxes(parent) if box.name == name]
        if len(found) > 1:
            raise DamagedError(
                f"the file has two {name.decode()} boxes, and players disagree on them"
            )
        if not found:
            return None
        parent = found[0]
    return parent


def require(parent: Region, *path: bytes) -> Region:
    found = find(parent, *path)
    if found is None:
        raise DamagedError(f"the {path[-1].decode()} box is missing")
    return found


def configuration(box: Box, depth: int = 0) -> Iterator[Piece]:
    """All of a box but its tags, its dates, and the packets' offsets and sizes."""
    check_count(depth, "levels of boxes", MAX_NESTING)
    if box.name in _TAG_PARENTS and depth <= 1:
        yield from _configuration_among_tags(box, depth)
    elif box.name not in _NEVER_HEARD:
        yield box.name
        if box.name in _PARENTS:
            for child in boxes(box.body):
                yield from configuration(child, depth + 1)
            yield b""
        elif box.name in _TIMESTAMPED:
            yield box.body.part(0, 4)
            yield box.body.part(20 if box.body.read(0, 1) == b"\1" else 12)
        elif box.name in (b"stco", b"co64"):
            yield box.body.part(0, 8)
        else:
            yield box.body.part(0, 12) if box.name == b"stsz" else box.body


def _configuration_among_tags(parent: Box, depth: int) -> Iterator[Piece]:
    check_count(depth, "levels of boxes", MAX_NESTING)
    body = parent.body
    if parent.name == b"meta":  # its children start at its hdlr box, with or without a version
        head = body.read(0, _HANDLER_SEARCH_BYTES)
        starts = [at - 4 for at in range(0, len(head), 4) if head[at : at + 4] == b"hdlr"]
        if not starts or starts[0] < 0:
            yield from (parent.name, body)
            return
        body = body.part(starts[0])
    for box in boxes(body):
        if box.name in _TAG_PARENTS:
            yield from _configuration_among_tags(box, depth + 1)
        elif _is_obeyed(box):
            yield from (box.name, box.body)


def _is_obeyed(box: Box) -> bool:
    if box.name == b"----":  # iTunSMPB looks like a tag, but trims both ends of the audio
        return box.body.find(b"iTunSMPB") < box.body.size
    if box.name == b"hdlr":
        return box.body.read(8, 4) in _MEDIA_HANDLERS
    return box.name in _OBEYED_ANYWHERE
