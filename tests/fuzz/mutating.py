"""Mutations of one value inside CBOR or JSON, which a change of bytes would seldom leave valid."""

import json
from contextlib import suppress
from random import Random

import cbor2

_NUMBERS = (0, 1, -1, 2, 5, 255, 2**31, 2**63, 2**64 - 1, -(2**64), 0.5, 1e-320, 1e308)
_ODD = (*_NUMBERS, float("nan"), float("inf"), None, True, "", "\0\u202eΝ", "x" * 201, [], {}, [[]])


def grafted(value, random: Random):
    if isinstance(value, (dict, list)) and value and random.random() < 0.9:
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if random.random() < 0.1:
            del value[key]
        else:
            value[key] = grafted(value[key], random)
        return value
    if isinstance(value, (int, float)) and random.random() < 0.7:
        return random.choice((value + 1, value - 1, value * 2, value // 2, random.choice(_NUMBERS)))
    if isinstance(value, (bytes, str, list)) and random.random() < 0.5:
        return random.choice((value[:0], value[1:], value * 2))
    return random.choice(_ODD)


def in_cbor(data: bytes, random: Random) -> bytes:
    from f2seal.wire import cbor

    with suppress(cbor.Malformed):
        return cbor2.dumps(grafted(cbor.decode(data), random), canonical=True)
    return data


def in_json(data: bytes, random: Random) -> bytes:
    with suppress(ValueError, RecursionError):
        return json.dumps(grafted(json.loads(data), random)).encode()
    return data


def in_one_part(mutate, separator: bytes, head: int = 0):
    """A mutator of inputs that are `head` bytes and then parts with `separator` between them."""

    def mutate_input(data: bytes, random: Random) -> bytes:
        parts = data[head:].split(separator)
        index = random.randrange(len(parts))
        parts[index] = mutate(parts[index], random)
        return data[:head] + separator.join(parts)

    return mutate_input
