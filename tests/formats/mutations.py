"""Seeded changes to a file's bytes, aimed at the parts that are not plainly audio."""

import re

from f2seal_formats.ogg_pages import Page, read_pages
from f2seal_formats.region import Region


def mutate(data, rng):
    data = bytearray(data)
    names = [found.start() for found in re.finditer(rb"[A-Za-z][A-Za-z0-9 ]{3}", data)]
    at = rng.choice([rng.randrange(len(data)), rng.randrange(64), *rng.choices(names, k=4)])
    at = min(max(at + rng.randrange(-6, 24), 0), len(data) - 1)
    start = rng.choice(
        [0, max(rng.choice(names) - rng.choice([0, 4]), 0), rng.randrange(len(data))]
    )
    copy = data[start : start + rng.choice([16, 200, 3000, len(data)])]
    match rng.randrange(10):
        case 0 | 1 | 2:
            data[at] ^= 1 << rng.randrange(8)
        case 3 | 4:
            data[at] = rng.choice([0, 255, rng.randrange(256)])
        case 5:
            data[at : at + 4] = rng.choice([bytes(4), b"\xff" * 4, copy[:4]])
        case 6:
            data[at:at] = rng.choice([copy, bytes(rng.randrange(1, 9))])
        case 7:
            del data[at : at + rng.choice([1, 2, 8, len(data)])]
        case 8:
            data += copy
        case 9:
            data += rng.choice([rng.randbytes(500), bytes(500), b"TAG" + copy[:125]])
    return (
        _with_valid_crcs(bytes(data)) if data.startswith(b"OggS") and rng.random() < 0.7 else data
    )


def _with_valid_crcs(data):
    """A forger mends the checksums."""
    return b"".join(
        item._replace(crc_error=0).pack() if isinstance(item, Page) else item.whole("")
        for item in read_pages(Region.of_bytes(data))
    )
