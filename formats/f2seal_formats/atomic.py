"""Files that appear whole or not at all."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .recognise import StrPath
from .temporary import temporary_beside


@contextmanager
def atomic_write(
    path: StrPath, *, overwrite: bool = False, mode: int = 0o666
) -> Iterator[BinaryIO]:
    """Give a temporary file that is synced and takes the name `path` if the block ends well.

    `mode` is reduced by the umask. The file's `name` is its temporary path. With `overwrite`, a
    symbolic link is followed; without, anything at `path` raises `FileExistsError`.
    """
    path = Path(os.path.realpath(path) if overwrite else path)
    if not overwrite:
        _refuse_existing(path)
    temporary = temporary_beside(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        with open(temporary, "x+b", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            # A lock and a rename, because memory cards have no hard links to claim a name with.
            fcntl.flock(folder, fcntl.LOCK_EX)
            _refuse_existing(path)
        temporary.replace(path)
        os.fsync(folder)
    finally:
        os.close(folder)
        if temporary.exists():
            temporary.unlink()


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
