"""Sizing up an encoded ONNX graph before it is parsed.

Two bytes of protobuf can stand for a message of two hundred, and the parser has no cap on how
many it makes. So the fields are counted from their heads first.
"""

from collections.abc import Iterator

import onnx
from google.protobuf.descriptor import Descriptor

MAX_FIELDS = 100_000
MAX_DEPTH = 8
MAX_BYTES_BESIDE_WEIGHTS = 1 << 20

_WEIGHTS = {"onnx.TensorProto.raw_data", "onnx.TensorProto.float_data"}
_VARINT, _FIXED_64, _SIZED, _FIXED_32 = 0, 1, 2, 5
_VARINT_BYTES = 10


def is_modest(encoded: bytes) -> bool:
    """Raises `ValueError` or `LookupError` if it is not an ONNX model at all."""
    beside_weights = 0
    fields = _fields(memoryview(encoded), onnx.ModelProto.DESCRIPTOR, 0)
    for count, (depth, size) in enumerate(fields):
        beside_weights += size
        if count >= MAX_FIELDS or depth > MAX_DEPTH or beside_weights > MAX_BYTES_BESIDE_WEIGHTS:
            return False
    return True


def _fields(data: memoryview, message: Descriptor, depth: int) -> Iterator[tuple[int, int]]:
    """The depth of each field, and how many bytes of text or packed integers it holds."""
    at = 0
    while at < len(data):
        head, at = _varint(data, at)
        field, kind = message.fields_by_number.get(head >> 3 & 0x1FFFFFFF), head & 7
        if kind == _SIZED:
            size, at = _varint(data, at)
            content, at = data[at : at + size], at + size
            if field and field.message_type:
                yield depth, 0
                yield from _fields(content, field.message_type, depth + 1)
                continue
            yield depth, 0 if field and field.full_name in _WEIGHTS else size
            if field and field.type == field.TYPE_STRING:
                str(content, "utf-8")  # the parser would hand bytes to code that expects text
        else:
            at = (
                _varint(data, at)[1] if kind == _VARINT else at + {_FIXED_64: 8, _FIXED_32: 4}[kind]
            )
            yield depth, 0


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    value = 0
    for index in range(_VARINT_BYTES):
        value |= (data[at + index] & 0x7F) << 7 * index
        if data[at + index] < 0x80:
            return value, at + index + 1
    raise ValueError("an integer does not end")
