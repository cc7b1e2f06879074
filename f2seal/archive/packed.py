"""A list that holds a row for each of a million files in a few megabytes."""

import marshal
import zlib
from collections.abc import Iterator
from typing import Any

_ROWS_PER_PAGE = 1024

Row = tuple[Any, ...]


class PackedRows:
    """Append-only rows of plain text and numbers. Sorted paths compress about tenfold."""

    def __init__(self) -> None:
        self._pages: list[bytes] = []
        self._open: list[Row] = []

    def append(self, row: Row) -> None:
        self._open.append(row)
        if len(self._open) == _ROWS_PER_PAGE:
            self._pages.append(zlib.compress(marshal.dumps(self._open), 1))
            self._open = []

    def __len__(self) -> int:
        return len(self._pages) * _ROWS_PER_PAGE + len(self._open)

    def __iter__(self) -> Iterator[Row]:
        for page in self._pages:
            yield from marshal.loads(zlib.decompress(page))
        yield from self._open
