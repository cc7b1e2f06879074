"""Progress and time left on one line of a terminal, below the results as they are printed."""

import sys
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import TypeVar

from f2seal_cli.screen import inert

Result = TypeVar("Result")

_PATIENCE_S = 0.5
_REDRAW_S = 0.1
_BAR_CELLS = 20


class StatusLine:
    """It has no thread of its own, so worker processes can be forked while it shows."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._due = self._shown_from = time.monotonic() + _PATIENCE_S
        self._stage, self._since, self._drawn = "", 0.0, False

    def report(self, stage: str, done: float, total: float | None) -> None:
        if not self._terminal:
            return
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._since = stage, now
        if now >= (self._due if self._drawn else self._shown_from):
            import shutil

            text = f"{inert(stage)}  {_how_far(done, total, now - self._since)}"
            self._write(text[: shutil.get_terminal_size().columns - 1])
            self._due = now + _REDRAW_S

    def clear(self) -> None:
        if self._drawn:
            self._write("")

    def above(self, results: Generator[Result, None, None]) -> Iterator[Result]:
        """The results, with the line out of the way while each is printed."""
        try:
            with closing(results):
                for result in results:
                    self.clear()
                    yield result
        finally:
            self.clear()

    def _write(self, text: str) -> None:
        sys.stderr.write(f"\r{text}\x1b[K")
        sys.stderr.flush()
        self._drawn = bool(text)


def _how_far(done: float, total: float | None, elapsed_s: float) -> str:
    if not total:
        return f"{done:,.0f}"
    share = min(done / total, 1)
    bar = f"[{'#' * int(share * _BAR_CELLS):.<{_BAR_CELLS}}] {int(share * 100)}%"
    if not share:
        return bar
    minutes, seconds = divmod(round(elapsed_s * (1 - share) / share), 60)
    return f"{bar}  {minutes // 60}:{minutes % 60:02}:{seconds:02} left"
