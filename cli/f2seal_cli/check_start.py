"""Starting `check`, however its command line was read: the hashing first, the imports meanwhile."""

from contextlib import nullcontext
from typing import Any

import f2seal


def start_check(paths: tuple[str, ...], **options: Any) -> int:
    """Gives the exit code. `options` go to `run_check`."""
    # The speaker is examined on the bytes as they are hashed, and a report notes the state of
    # the file before any are read.
    only_hashed = options["no_speaker"] and options.get("report") is None
    early = only_hashed and len(paths) == 1 and options.get("jobs") != 1
    with f2seal.head_start(paths[0]) if early else nullcontext() as ahead:
        from f2seal_cli.check_run import run_check

        return run_check(paths, ahead=ahead, **options)
