"""A progress bar on standard error, shown only in a terminal and only once work proves long."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from f2seal import Progress
from f2seal_cli.screen import inert

if TYPE_CHECKING:
    import rich.progress

_PATIENCE_S = 0.5


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Gives `report(stage, done, total)`. The bar is gone when the block ends."""
    shown_from = time.monotonic() + _PATIENCE_S if sys.stderr.isatty() else float("inf")
    bar: rich.progress.Progress | None = None
    current = None

    def report(stage: str, done: float, total: float | None) -> None:
        nonlocal bar, current
        if time.monotonic() < shown_from:
            return
        if bar is None:
            bar = resources.enter_context(_new_bar())
        if stage != current:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(inert(stage), total=total, completed=int(done))
            current = stage
        bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as resources:
        yield report


def _new_bar() -> "rich.progress.Progress":
    from rich import console, progress

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
