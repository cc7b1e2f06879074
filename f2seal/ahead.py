"""Hashing a WAV on a second core while this process still loads the checker and reads the seal.

It takes a process: a thread would wait for the interpreter's lock after every block. This module
runs before the rest is imported, so it imports little.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO, NoReturn

from f2seal.cores import usable_cores
from f2seal_formats import Audio, FormatError, open_audio

_WORTH_A_PROCESS_BYTES = 4 << 20
_MAX_RUNS = 256  # so that one byte names a run
_DIGEST_BYTES = 32


class HeadStart:
    """An open recording, whose blocks a helper process has begun to hash.

    The blocks are cut into runs, and the runs' numbers wait in a pipe. Each process takes the next
    when it is free, so the two finish together and read the file nearly in order.
    """

    def __init__(self, path: str, audio: Audio, resources: ExitStack) -> None:
        self.path, self.audio = path, audio
        blocks = range(-(-(audio.format.frames or 0) // audio.format.rate_hz))
        step = -(-len(blocks) // _MAX_RUNS)
        self._runs = [blocks[start : start + step] for start in blocks[::step]]
        self._unclaimed, numbers = _pipe(resources, buffering=0)
        numbers.write(bytes(range(len(self._runs))))
        numbers.close()
        self._from_helper, to_parent = _pipe(resources, buffering=-1)
        self._helper = os.fork()
        if not self._helper:
            self._help(to_parent)
        resources.callback(self._dismiss_helper)
        to_parent.close()

    def digests(self) -> Iterator[bytes]:
        """Each block's SHA-256, in order. Only the first call gives any.

        They end early if the helper dies or a block cannot be read.
        """
        if self._from_helper.closed:
            return
        with self._from_helper, suppress(EOFError, FormatError, OSError):
            given = 0
            for number in self._claims():
                own = list(map(self._digest, self._runs[number]))
                yield from self._received(self._runs[given:number])
                yield from own
                given = number + 1
            yield from self._received(self._runs[given:])

    def _claims(self) -> Iterator[int]:
        while number := self._unclaimed.read(1):
            yield number[0]

    def _digest(self, index: int) -> bytes:
        rate_hz = self.audio.format.rate_hz
        return hashlib.sha256(self.audio.read_frames(index * rate_hz, rate_hz)).digest()

    def _received(self, runs: list[range]) -> Iterator[bytes]:
        for _ in range(sum(map(len, runs))):
            digest = self._from_helper.read(_DIGEST_BYTES)
            if len(digest) < _DIGEST_BYTES:
                raise EOFError
            yield digest

    def _help(self, to_parent: BinaryIO) -> NoReturn:
        try:
            self._from_helper.close()  # so that a write fails once the parent is done, or dead
            for number in self._claims():
                for index in self._runs[number]:
                    os.write(to_parent.fileno(), self._digest(index))
        finally:
            os._exit(0)

    def _dismiss_helper(self) -> None:
        self._from_helper.close()
        with suppress(ChildProcessError):  # where SIGCHLD is ignored
            os.waitpid(self._helper, 0)


@contextmanager
def head_start(path: str | os.PathLike[str]) -> Iterator[HeadStart | None]:
    """For `check(path, speaker=False, ahead=...)`. It forks, so not for a program with threads.

    Gives None where there is nothing to gain, and for a file that `check` has to refuse.
    """
    with ExitStack() as resources:
        ahead = None
        with suppress(FormatError, OSError):
            large = os.stat(path).st_size >= _WORTH_A_PROCESS_BYTES  # noqa: PTH116
            if large and hasattr(os, "fork") and usable_cores() > 1:
                audio = resources.enter_context(open_audio(path))
                if audio.lossless and audio.data_chunk():
                    ahead = HeadStart(os.fspath(path), audio, resources)
        if ahead is None:
            resources.close()
        yield ahead


def _pipe(resources: ExitStack, *, buffering: int) -> tuple[BinaryIO, BinaryIO]:
    out, into = os.pipe()
    return (
        resources.enter_context(os.fdopen(out, "rb", buffering)),
        resources.enter_context(os.fdopen(into, "wb", buffering)),
    )
