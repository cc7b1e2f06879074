"""A WAV's LIST/INFO tags, under the names that Vorbis comments use."""

from collections.abc import Iterator

from .audio import Tags
from .chunks import LITTLE, Dialect
from .limits import MAX_TAG_BYTES
from .region import Region

_NAMES = {
    b"INAM": "TITLE",
    b"IART": "ARTIST",
    b"IPRD": "ALBUM",
    b"ICRD": "DATE",
    b"IGNR": "GENRE",
    b"ICMT": "COMMENT",
    b"ICOP": "COPYRIGHT",
    b"IPRT": "TRACKNUMBER",
    b"ILNG": "LANGUAGE",
    b"ISBJ": "SUBJECT",
    b"IKEY": "KEYWORDS",
    b"IENG": "ENGINEER",
}


def read_info(body: Region, dialect: Dialect) -> Iterator[tuple[str, str]]:
    body = body.part(4, MAX_TAG_BYTES if body.read(0, 4) == b"INFO" else 0)
    offset = 0
    while header := dialect.read_header(body, offset):
        name, size = header
        offset += dialect.header.size
        if name in _NAMES:
            yield _NAMES[name], _text(body.read(offset, size).partition(b"\0")[0])
        offset += size + dialect.padding(size)


def _text(data: bytes) -> str:
    """INFO states no encoding: new programs write UTF-8 and old ones Latin-1."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def write_info(tags: Tags) -> bytes:
    """A whole LIST chunk, or nothing if INFO has a place for none of the tags."""
    chunks = []
    for name, wanted in _NAMES.items():
        if values := [value for key, value in tags if key.upper() == wanted]:
            chunks.append(LITTLE.chunk(name, Region.of_bytes("; ".join(values).encode() + b"\0")))
    return (
        LITTLE.chunk(b"LIST", Region.join([b"INFO", *chunks])).whole("the tags") if chunks else b""
    )
