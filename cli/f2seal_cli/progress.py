"""Progress on standard error, for work that prints nothing until it ends."""

from collections.abc import Iterator
from contextlib import contextmanager

from f2seal import Progress
from f2seal_cli.status_line import StatusLine


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Gives `report(stage, done, total)`. The bar is gone when the block ends."""
    status = StatusLine()
    try:
        yield status.report
    finally:
        status.clear()
