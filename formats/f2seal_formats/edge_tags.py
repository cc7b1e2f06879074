"""Where the tags that programs put around any audio file (ID3, APE, Lyrics3) begin and end."""

from .limits import check_count
from .region import Region

ID3V1_BYTES = 128


def from_syncsafe(data: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(reversed(data)))


def id3v2_size(header: bytes, magic: bytes = b"ID3") -> int:
    """The whole size of the tag with this header (or footer), or 0 if it is not one."""
    if len(header) < 10 or header[:3] != magic or 0xFF in header[3:5] or max(header[6:10]) > 0x7F:
        return 0
    has_footer = header[3] == 4 and header[5] & 0x10
    return from_syncsafe(header[6:10]) + (20 if has_footer else 10)


def leading_tags(file: Region) -> list[Region]:
    tags: list[Region] = []
    offset = 0
    while size := id3v2_size(file.read(offset, 10)):
        tags.append(file.part(offset, size))
        check_count(len(tags), "ID3 tags")
        offset += size
    return tags


def trailing_tags_size(body: Region) -> int:
    """How many bytes at the end of `body` are tags, in any order."""
    end, count = body.size, 0
    while size := _last_tag_size(body.part(0, end)):
        end -= size
        count += 1
        check_count(count, "tags")
    return body.size - end


def _last_tag_size(body: Region) -> int:
    last = body.part(body.size - ID3V1_BYTES).read(0, ID3V1_BYTES)
    if last[-32:-24] == b"APETAGEX":
        size = int.from_bytes(last[-20:-16], "little")
        if last[-9] & 0x80 and body.read(body.size - size - 32, 8) == b"APETAGEX":
            size += 32
        return size if 32 <= size <= body.size else 0
    if last.endswith(b"LYRICS200") and last[-15:-9].isdigit():
        size = int(last[-15:-9]) + 15
        return size if body.read(body.size - size, 11) == b"LYRICSBEGIN" else 0
    if size := id3v2_size(last[-10:], b"3DI"):
        return size if id3v2_size(body.read(body.size - size, 10)) == size else 0
    return ID3V1_BYTES if len(last) == ID3V1_BYTES and last.startswith(b"TAG") else 0


def mentions_gain(tags: Region) -> bool:
    """Whether tags of any kind name a loudness setting. Only their first 256 KiB is searched."""
    text = tags.read(0, 256 << 10).replace(b"\0", b"").lower()
    return any(name in text for name in (b"replaygain_", b"itunnorm", b"r128_track_gain"))
