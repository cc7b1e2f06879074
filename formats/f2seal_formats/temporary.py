"""The names of writes in progress."""

import os
from typing import TYPE_CHECKING

from .recognise import StrPath

if TYPE_CHECKING:
    from pathlib import Path

_PREFIX, _SUFFIX = ".f2seal-", ".tmp"


def temporary_beside(path: "Path") -> "Path":
    return path.with_name(f"{_PREFIX}{os.urandom(8).hex()}{_SUFFIX}")


def is_temporary(path: StrPath) -> bool:
    """Whether this is a write in progress, or what a killed one left. Folder walks skip these."""
    name = os.path.basename(path)  # noqa: PTH119 (pathlib is slow to import)
    return name.startswith(_PREFIX) and name.endswith(_SUFFIX)
