"""Hashing a recording's blocks: for a long one on two threads, while the caller reads on."""

from __future__ import annotations

import hashlib
import os
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from f2seal_formats import SAMPLE_BYTES, Audio, AudioFormat, Block, DamagedError

_THREADS = 2
_WORTH_THREADS_BYTES = 16 << 20
_GROUP_BYTES = 1 << 20  # so that threads seldom wait for each other
_GROUPS_AHEAD = 4

Hashed = tuple[Block, bytes]

if TYPE_CHECKING:
    from queue import SimpleQueue

    _Reply = SimpleQueue[list[Hashed] | BaseException]


def hashed(blocks: Iterator[Block], format: AudioFormat) -> Iterator[Hashed]:
    """Each block with its SHA-256. Damage is raised only after every block before it."""
    size = (format.frames or 0) * format.channels * SAMPLE_BYTES.get(format.sample_kind, 1)
    # Where there is a process for each core, each is told to keep to one thread.
    if size < _WORTH_THREADS_BYTES or os.environ.get("OMP_NUM_THREADS") == "1":
        return map(_hash, blocks)
    return _on_threads(blocks)


def stray_digest(audio: Audio) -> bytes | None:
    stray = audio.stray()
    if stray is None:
        return None
    digest = hashlib.sha256()
    for data in stray.slices():
        digest.update(data)
    return digest.digest()


def _hash(block: Block) -> Hashed:
    return block, hashlib.sha256(block.data).digest()


def _on_threads(blocks: Iterator[Block]) -> Iterator[Hashed]:
    # Not concurrent.futures, which takes as long to import as two minutes of audio to hash.
    import threading
    from queue import SimpleQueue

    work: SimpleQueue[tuple[list[Block], _Reply] | None] = SimpleQueue()
    replies: deque[_Reply] = deque()
    try:
        for _ in range(_THREADS):
            threading.Thread(target=_serve, args=(work,), daemon=True).start()
        for group in _groups(blocks):
            replies.append(SimpleQueue())
            if isinstance(group, DamagedError):
                replies[-1].put(group)
            else:
                work.put((group, replies[-1]))
            if len(replies) > _GROUPS_AHEAD:
                yield from _received(replies.popleft())
        while replies:
            yield from _received(replies.popleft())
    finally:
        for _ in range(_THREADS):
            work.put(None)


def _groups(blocks: Iterator[Block]) -> Iterator[list[Block] | DamagedError]:
    group: list[Block] = []
    size = 0
    try:
        for block in blocks:
            group.append(block)
            size += len(block.data)
            if size >= _GROUP_BYTES:
                yield group
                group, size = [], 0
    except DamagedError as error:
        yield from (group, error)
    else:
        yield group


def _serve(work: SimpleQueue[tuple[list[Block], _Reply] | None]) -> None:
    for group, reply in iter(work.get, None):
        try:
            reply.put([_hash(block) for block in group])
        except BaseException as error:  # or the caller would wait for ever
            reply.put(error)


def _received(reply: _Reply) -> list[Hashed]:
    result = reply.get()
    if isinstance(result, BaseException):
        raise result
    return result
