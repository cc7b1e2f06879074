"""The entry point. A plain `check` starts at once, and all else goes to click."""

import atexit
import gc
import io
import os
import sys
from typing import NoReturn

from f2seal_cli.check_options import read_plain_check


def _tune_process() -> None:
    atexit.register(gc.freeze)  # at exit, no garbage is worth collecting
    # Once it has freed one large buffer, glibc keeps freed memory for reuse. Otherwise it returns
    # each second of audio to the kernel, and the next is paid for in page faults.
    bytes(16 << 20)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on small matrices, the others only spin


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by a caller that wants only the exit code
            setattr(sys, name, open(os.devnull, "w", errors="ignore"))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _leave(code: int) -> NoReturn:
    """Exit without freeing each object in turn. A plain check has no file to finish."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


def _run() -> int:
    if (plain := read_plain_check(sys.argv[1:])) is None:
        from f2seal_cli.group import run_command

        return run_command()
    from f2seal_cli.check_start import start_check

    _leave(start_check(**plain))


def main() -> None:
    _tune_process()
    _prepare_streams()
    try:
        sys.exit(_run())
    except (Exception, KeyboardInterrupt) as fault:
        # Python would exit 1, which accuses the recording of what is this program's fault.
        from f2seal_cli.faults import report_fault

        sys.exit(report_fault(fault))
