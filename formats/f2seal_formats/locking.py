"""Keeping other sealers out of a file, and noticing other programs that write to it."""

import fcntl
import os
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .errors import WriteError
from .recognise import StrPath

_RECENT_S = 600

_held: dict[tuple[int, Path], "FileLock"] = {}


@dataclass(frozen=True, slots=True)
class FileLock:
    path: Path
    """With symbolic links resolved."""
    status: os.stat_result
    """As it was when the lock was taken."""

    def require_unchanged(self) -> None:
        if _version(self.path.stat()) != _version(self.status):
            raise WriteError(
                "the file changed while it was being sealed; it may still be being recorded. "
                "Nothing was changed."
            )

    def require_no_writer(self) -> None:
        """A recorder may buffer for longer than sealing takes, and then write to a replaced file.

        Only Linux lists open files, and only a recently written file is worth the search.
        """
        if time.time() - self.status.st_mtime > _RECENT_S:
            return
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if any(self._writes_here(link) for link in (process / "fd").iterdir()):
                    raise WriteError(
                        f"process {process.name} has the file open for writing; it may still be "
                        "being recorded. Nothing was changed."
                    )

    def _writes_here(self, link: Path) -> bool:
        try:
            return link.readlink() == self.path and bool(link.lstat().st_mode & stat.S_IWUSR)
        except FileNotFoundError:  # closed since it was listed
            return False


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def lock(path: StrPath) -> Iterator[FileLock]:
    """Wait for other sealers of this file, and keep them waiting until the block ends.

    Hold it from the first read until `write_seal` has returned; that then also refuses a file
    which changed since the lock was taken. A thread may take the same lock again.
    """
    real = Path(os.path.realpath(path))
    key = threading.get_ident(), real
    if key in _held:
        yield _held[key]
        return
    while True:
        descriptor = os.open(real, os.O_RDONLY | os.O_NONBLOCK)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            status = os.fstat(descriptor)
            # The sealer that we waited for may have put a new file under this name.
            if os.path.samestat(status, real.stat()):
                _held[key] = FileLock(real, status)
                yield _held[key]
                return
        finally:
            _held.pop(key, None)
            os.close(descriptor)
