"""Listing what lies under folders, in an order that depends on the names alone."""

# Paths stay strings here: pathlib would double the cost of listing a large archive.
# ruff: noqa: PTH112, PTH118, PTH202, PTH208

import os
import stat
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import StrEnum

from f2seal.recording import SIDECAR_SUFFIX, StrPath, reason
from f2seal_formats import frozen, is_temporary

_SIDECAR = os.fsencode(SIDECAR_SUFFIX)


class Kind(StrEnum):
    NAMED = "named"  # by the user, so never skipped
    FILE = "file"
    FILE_LINK = "file_link"
    FOLDER_LINK = "folder_link"  # not followed: it may loop, or lead out of the archive
    ORPHAN = "orphan"  # only its sidecar is there
    UNREADABLE = "unreadable"  # it may be a folder, with recordings in it


@frozen
class Entry:
    path: str
    kind: Kind
    size: int = 0
    reason: str = ""


def walk(paths: Iterable[StrPath]) -> Iterator[Entry]:
    """The paths in the order given, each folder depth first by the bytes of its names.

    Sidecars and unfinished writes are left out.
    """
    for path in (os.fspath(path) for path in paths):
        if not os.path.isdir(path):
            yield Entry(path, Kind.NAMED, _size(path))
            continue
        # A stack, not recursion: folders may nest deeper than Python's calls.
        levels = [_children(path)]
        while levels:
            child = next(levels[-1], None)
            if child is None:
                levels.pop()
            elif isinstance(child, Entry):
                yield child
            else:
                levels.append(_children(child))


def _children(folder: str) -> Iterator[Entry | str]:
    """An entry for each file, and the path of each folder."""
    try:
        names = os.listdir(os.fsencode(folder))
    except OSError as error:
        yield Entry(folder, Kind.UNREADABLE, reason=f"the folder cannot be read: {reason(error)}")
        return
    names.sort()
    for name in names:
        path = os.path.join(folder, os.fsdecode(name))
        if name.endswith(_SIDECAR) and name != _SIDECAR and not os.path.isdir(path):
            recording = name.removesuffix(_SIDECAR)
            if names[bisect_left(names, recording)] != recording:
                yield Entry(path.removesuffix(SIDECAR_SUFFIX), Kind.ORPHAN)
        elif not (name.startswith(b".") and is_temporary(path)):
            yield _describe(path)


def _describe(path: str) -> Entry | str:
    try:
        status = os.lstat(path)
    except OSError as error:
        return Entry(path, Kind.UNREADABLE, reason=reason(error))
    if stat.S_ISDIR(status.st_mode):
        return path
    if not stat.S_ISLNK(status.st_mode):
        return Entry(path, Kind.FILE, status.st_size)
    if os.path.isdir(path):
        return Entry(path, Kind.FOLDER_LINK)
    return Entry(path, Kind.FILE_LINK, _size(path))


def _size(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0
