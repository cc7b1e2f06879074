"""Stretches and changes, each placed in the file that was checked and in the sealed recording."""

from dataclasses import dataclass
from enum import StrEnum


class ChangeKind(StrEnum):
    CHANGED = "changed"
    REMOVED = "removed"
    INSERTED = "inserted"
    MOVED = "moved"
    FORMAT = "format"
    WITHHELD = "withheld"


@dataclass(frozen=True)
class Stretch:
    start_s: float
    end_s: float
    sealed_start_s: float
    sealed_end_s: float


@dataclass(frozen=True)
class Change(Stretch):
    kind: ChangeKind
