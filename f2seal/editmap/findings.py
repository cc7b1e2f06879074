"""Stretches and changes, each placed in the file that was checked and in the sealed recording."""

from enum import StrEnum

from f2seal_formats import frozen


class ChangeKind(StrEnum):
    CHANGED = "changed"
    REMOVED = "removed"
    INSERTED = "inserted"
    MOVED = "moved"
    FORMAT = "format"
    WITHHELD = "withheld"


@frozen
class Stretch:
    start_s: float
    end_s: float
    sealed_start_s: float
    sealed_end_s: float


@frozen
class Change(Stretch):
    kind: ChangeKind
