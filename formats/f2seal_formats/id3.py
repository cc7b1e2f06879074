"""The seal in an ID3v2 tag: GEOB frames described "f2seal 0", "f2seal 1" and so on.

Other frames are copied as bytes, and the tag keeps its version.
"""

import re
from dataclasses import dataclass

from .edge_tags import from_syncsafe
from .errors import DamagedError, UnsupportedError
from .limits import check_count
from .region import Piece, Region

_MIME = b"application/x-f2seal"
_PART_BYTES = 15 << 20  # a version 2.2 frame ends at 16 MiB
_TAG_UNSYNCED, _TAG_EXTENDED = 0x80, 0x40
_FRAME_UNSYNCED, _FRAME_HAS_LENGTH = 0x02, 0x01
_TEXT_CODECS = ("latin-1", "utf-16", "utf-16-be", "utf-8")


@dataclass(frozen=True, slots=True)
class _Frame:
    name: bytes
    flags: int
    body: Region


@dataclass(frozen=True, slots=True)
class Tag:
    version: int
    frames: list[_Frame]
    rest: Region
    """Padding, or whatever could not be read as frames."""
    syncsafe: bool

    def seal_parts(self) -> list[tuple[int, Region]]:
        return [part for frame in self.frames if (part := self._seal_part(frame))]

    def pack(self, seal: Region | None) -> Region:
        frames = [frame for frame in self.frames if not self._seal_part(frame)]
        if seal:
            name, added = b"GEO" if self.version == 2 else b"GEOB", []
            for index, offset in enumerate(range(0, max(seal.size, 1), _PART_BYTES)):
                head = b"\0%b\0\0f2seal %d\0" % (_MIME, index)
                added.append(_Frame(name, 0, Region.join([head, seal.part(offset, _PART_BYTES)])))
            # Last, for players that read only the start of a tag, unless the frames are broken.
            frames = frames + added if _is_padding(self.rest) else added + frames
        pieces: list[Piece] = []
        for frame in frames:
            pieces += self._frame_header(frame), frame.body
        body = Region.join([*pieces, self.rest])
        if body.size >= 1 << 28:
            raise UnsupportedError("with the seal the ID3 tag would pass 256 MiB: use a sidecar")
        return Region.join([b"ID3" + bytes([self.version, 0, 0]) + _to_syncsafe(body.size), body])

    def _frame_header(self, frame: _Frame) -> bytes:
        size = frame.body.size
        if self.version == 2:
            return frame.name + size.to_bytes(3)
        packed = _to_syncsafe(size) if self.syncsafe else size.to_bytes(4)
        return frame.name + packed + frame.flags.to_bytes(2)

    def _seal_part(self, frame: _Frame) -> tuple[int, Region] | None:
        """Taggers may have changed the frame's text encoding or unsynchronised it."""
        body = frame.body
        if frame.name not in (b"GEO", b"GEOB") or _MIME not in body.read(0, 64):
            return None
        if self.version == 4 and frame.flags & _FRAME_UNSYNCED:
            body = _resynchronised(body)
        if self.version == 4 and frame.flags & _FRAME_HAS_LENGTH:
            body = body.part(4)
        head = body.read(0, 256)
        text = rb"((?:..)*?)\0\0" if head[0] in (1, 2) else rb"(.*?)\0"
        found = re.match(rb"[\0-\3]" + re.escape(_MIME) + rb"\0" + 2 * text, head, re.DOTALL)
        if not found:
            return None
        number = re.fullmatch(r"f2seal ([0-9]+)", found[2].decode(_TEXT_CODECS[head[0]], "replace"))
        return (int(number[1]), body.part(found.end())) if number else None


EMPTY_TAG = Tag(3, [], Region.of_bytes(b""), syncsafe=False)


def read_tag(tag: Region) -> Tag | None:
    """None for a tag of a version, or with a compression, that nothing reads."""
    version, flags, size = tag.unpack(">3xBxB4s", 0, "the ID3 tag")
    if version not in (2, 3, 4) or (version == 2 and flags & _TAG_EXTENDED):
        return None
    body = tag.part(10, from_syncsafe(size))
    if flags & _TAG_UNSYNCED and version < 4:
        body = _resynchronised(body)
    if flags & _TAG_EXTENDED and not _is_name(size := body.read(0, 4)):
        body = body.part(from_syncsafe(size) if version == 4 else int.from_bytes(size) + 4)
    inherited = _FRAME_UNSYNCED if flags & _TAG_UNSYNCED and version == 4 else 0
    found = _read_frames(body, version, inherited, syncsafe=version == 4)
    if version == 4 and not _is_padding(found.rest):  # iTunes wrote version 2.3 sizes
        other = _read_frames(body, version, inherited, syncsafe=False)
        return other if _is_padding(other.rest) else found
    return found


def join_seal(tags: list[Tag]) -> Region | None:
    parts = [part for tag in tags for part in tag.seal_parts()]
    if len(dict(parts)) < len(parts):
        raise DamagedError("the ID3 tags hold two seals")
    return Region.join(body for _, body in sorted(parts)) if parts else None


def _read_frames(body: Region, version: int, inherited: int, *, syncsafe: bool) -> Tag:
    width, header_size = (3, 6) if version == 2 else (4, 10)
    frames, offset = [], 0
    while len(header := body.read(offset, header_size)) == header_size:
        name, packed, flags = header[:width], header[width : 2 * width], header[2 * width :]
        size = from_syncsafe(packed) if syncsafe else int.from_bytes(packed)
        start = offset + header_size
        if not _is_name(name) or start + size > body.size or (syncsafe and max(packed) > 0x7F):
            break
        frames.append(_Frame(name, int.from_bytes(flags) | inherited, body.part(start, size)))
        check_count(len(frames), "ID3 frames")
        offset = start + size
    return Tag(version, frames, body.part(offset), syncsafe)


def _is_name(name: bytes) -> bool:
    return re.fullmatch(rb"[A-Z][A-Z0-9]{2}[A-Z0-9 \0]?", name) is not None


def _is_padding(rest: Region) -> bool:
    return rest.skip_zeros() == rest.size


def _to_syncsafe(size: int) -> bytes:
    return bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0))


def _resynchronised(body: Region) -> Region:
    return Region.of_bytes(body.whole("an unsynchronised ID3 tag").replace(b"\xff\0", b"\xff"))
