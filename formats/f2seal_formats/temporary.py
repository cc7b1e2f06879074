"""The names of writes in progress."""

import os
from pathlib import Path

from .recognise import StrPath

_PREFIX, _SUFFIX = ".f2seal-", ".tmp"


def temporary_beside(path: Path) -> Path:
    return path.with_name(f"{_PREFIX}{os.urandom(8).hex()}{_SUFFIX}")


def is_temporary(path: StrPath) -> bool:
    """Whether this is a write in progress, or what a killed one left. Folder walks skip these."""
    name = Path(path).name
    return name.startswith(_PREFIX) and name.endswith(_SUFFIX)
