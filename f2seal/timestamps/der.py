"""Just enough DER to get a token into the shape that rfc3161-client parses.

Only the parts that no signature covers are touched: the wrapping and the set of certificates.
"""

from collections.abc import Iterable

_SEQUENCE, _FIRST_TAGGED = 0x30, 0xA0
_GRANTED = bytes.fromhex("3003020100")
_CERTIFICATES_AT = 3  # RFC 5652 §5.1: after the version, the digests and the content
_MAX_PARTS = 32


def token_in(response: bytes) -> bytes | None:
    """The token of a TimeStampResp, or None where the authority declined."""
    _, *token = _parts(response)
    return token[0] if token else None


def as_response(token: bytes, certificates: Iterable[bytes] | None = None) -> bytes:
    """A response holding `token`, with its own certificates or these, in the order DER wants.

    Real authorities send the set unsorted, which a strict parser refuses.
    """
    content_type, content = _parts(token)
    (signed_data,) = _parts(content, _FIRST_TAGGED)
    fields = _parts(signed_data)
    if len(fields) <= _CERTIFICATES_AT:
        raise ValueError("no certificates")
    own = _parts(fields[_CERTIFICATES_AT], _FIRST_TAGGED)
    fields[_CERTIFICATES_AT] = _join(_FIRST_TAGGED, sorted(set(certificates or own)))
    content = _join(_FIRST_TAGGED, [_join(_SEQUENCE, fields)])
    return _join(_SEQUENCE, [_GRANTED, _join(_SEQUENCE, [content_type, content])])


def _parts(element: bytes, tag: int = _SEQUENCE) -> list[bytes]:
    at, end = _bounds(element, 0)
    if element[0] != tag or end != len(element):
        raise ValueError("not the expected element")
    parts = []
    while at < end:
        parts.append(element[at : _bounds(element, at)[1]])
        at += len(parts[-1])
        if len(parts) > _MAX_PARTS:
            raise ValueError("too many parts")
    return parts


def _bounds(data: bytes, at: int) -> tuple[int, int]:
    """Where the content of the element at `at` starts and ends."""
    start, size = at + 2, int.from_bytes(data[at + 1 : at + 2])
    if size & 0x80:
        start += size & 0x7F
        size = int.from_bytes(data[at + 2 : start])
    if start + size > len(data):
        raise ValueError("cut short")
    return start, start + size


def _join(tag: int, parts: Iterable[bytes]) -> bytes:
    content = b"".join(parts)
    size = len(content).to_bytes((len(content).bit_length() + 7) // 8 or 1)
    return bytes([tag] if len(content) < 0x80 else [tag, 0x80 | len(size)]) + size + content
