"""What stops a command: its line on the screen, and an exit code that accuses no recording."""

import os
import sys
from contextlib import suppress

from f2seal import F2SealError
from f2seal_cli.screen import describe_error, print_error
from f2seal_formats import FormatError

EXIT_ERROR = 2
EXIT_INTERRUPTED = 130

_INTERRUPTS = (KeyboardInterrupt, EOFError)
FORESEEN = (*_INTERRUPTS, ModuleNotFoundError, F2SealError, FormatError, OSError)
EXTRAS = {
    "c2pa": {"c2pa"},
    "cluster": {"dask", "distributed"},
    "report": {"jinja2", "markupsafe", "PIL", "typst"},
    "record": {"sounddevice"},
    "train": {"matplotlib", "scipy", "sklearn", "torch"},
}


def report_fault(fault: BaseException) -> int:
    """Tell of it, and give the exit code. With F2SEAL_DEBUG, one that is not foreseen is raised."""
    if os.environ.get("F2SEAL_DEBUG") and not isinstance(fault, FORESEEN):
        raise fault
    if not isinstance(fault, BrokenPipeError):
        with suppress(OSError):  # the fault may be that nothing can be written
            print_error(_describe(fault))
    _drop_unwritable_output()
    return EXIT_INTERRUPTED if isinstance(fault, _INTERRUPTS) else EXIT_ERROR


def _describe(fault: BaseException) -> str:
    if isinstance(fault, _INTERRUPTS):
        return "interrupted."
    if isinstance(fault, ModuleNotFoundError):
        return _missing_module(fault)
    if isinstance(fault, FORESEEN):
        return describe_error(fault)
    return f"{describe_error(fault)} Set F2SEAL_DEBUG=1 to see where."


def _drop_unwritable_output() -> None:
    """Otherwise Python tries it again at exit, and changes the exit code to 120."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _missing_module(error: ModuleNotFoundError) -> str:
    package = (error.name or "").partition(".")[0]
    for extra, packages in EXTRAS.items():
        if package in packages:
            return (
                f"this command needs {package}, which comes with the '{extra}' extra. "
                f"In f2seal's source folder, run: pip install '.[{extra}]'"
            )
    return f"{error}. In f2seal's source folder, run: pip install ."
