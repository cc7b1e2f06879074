"""Deterministic CBOR, read as hostile input."""

from typing import Any, TypeVar

import cbor2

from f2seal.errors import F2SealError

MAX_DEPTH = 16
MAX_ITEMS = 200_000

_T = TypeVar("_T")
_UNSIGNED, _NEGATIVE, _BYTES, _TEXT, _ARRAY, _MAP, _TAG = range(7)


class Malformed(F2SealError):
    """Bytes that do not follow the format."""


class Unsupported(F2SealError):
    """Properly signed content of a version that this f2seal cannot read."""


def encode(value: object) -> bytes:
    return cbor2.dumps(value, canonical=True)


def decode(data: bytes) -> Any:
    """The one value that encodes to exactly `data`."""
    _refuse_tags_and_floods(data)
    try:
        value = cbor2.loads(
            data, max_depth=MAX_DEPTH, allow_indefinite=False, allow_duplicate_keys=False
        )
        same = encode(value) == data
    except (cbor2.CBORError, TypeError, ValueError) as error:
        raise Malformed(f"it is not valid CBOR ({error})") from error
    if not same:
        raise Malformed("it is not deterministic CBOR")
    return value


def _refuse_tags_and_floods(data: bytes) -> None:
    # cbor2 turns tags into regular expressions, big numbers and shared references, has no cap on
    # the number of items, and takes minutes over a map whose keys are arrays with equal hashes.
    # So all three are refused from the item heads before it runs.
    at = 0
    keys_due = [False]  # for each item still to come, nearest last: is it a map's key?
    for _ in range(MAX_ITEMS + 1):
        if at >= len(data):
            return
        if not keys_due:
            raise Malformed("it has bytes after its end")
        major, argument = data[at] >> 5, data[at] & 31
        at += 1
        if major == _TAG or argument > 27:
            raise Malformed("it holds a CBOR tag or an item of no stated length")
        if keys_due.pop() and major not in (_UNSIGNED, _NEGATIVE, _TEXT):
            raise Malformed("a map's key is neither an integer nor text")
        if argument >= 24:
            width = 1 << (argument - 24)
            argument = int.from_bytes(data[at : at + width])
            at += width
        if major in (_BYTES, _TEXT):
            at += argument
        elif major in (_ARRAY, _MAP):
            if len(keys_due) + argument > MAX_ITEMS:
                break
            keys_due += ([False, True] if major == _MAP else [False]) * argument
    raise Malformed(f"it holds more than {MAX_ITEMS} items")


def expect(value: object, kind: type[_T], what: str) -> _T:
    # Not isinstance: True is an int.
    if type(value) is not kind:
        raise Malformed(f"{what} is missing or of the wrong type")
    return value


def expect_count(value: object, what: str, *, least: int = 0, most: int) -> int:
    count = expect(value, int, what)
    if not least <= count <= most:
        raise Malformed(f"{what} is {count}, outside {least} to {most}")
    return count


def expect_bytes(value: object, what: str, *, size: int) -> bytes:
    data = expect(value, bytes, what)
    if len(data) != size:
        raise Malformed(f"{what} is not {size} bytes long")
    return data


def expect_map(value: object, what: str, *, keys: set[str]) -> dict[str, Any]:
    """A map with no keys but these: a signed field that was skipped could change the meaning."""
    fields = expect(value, dict, what)
    if not fields.keys() <= keys:
        raise Malformed(f"{what} has a field that is not in the format")
    return fields


def expect_version(value: object, what: str, *, version: int) -> None:
    found = expect(expect(value, dict, what).get("version"), int, "the version")
    if found != version:
        raise Unsupported(
            f"{what} is of format version {found}, and this f2seal reads version {version}. "
            "Install a newer f2seal."
        )
