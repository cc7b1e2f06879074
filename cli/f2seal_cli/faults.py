"""What stops a command: its line on the screen, and an exit code that accuses no recording."""

import os
import sys

from f2seal import F2SealError
from f2seal_cli.screen import describe_error, print_error
from f2seal_formats import FormatError

EXIT_ERROR = 2
EXIT_INTERRUPTED = 130

FORESEEN = (KeyboardInterrupt, EOFError, ModuleNotFoundError, F2SealError, FormatError, OSError)
EXTRAS = {
    "c2pa": {"c2pa"},
    "cluster": {"dask", "distributed"},
    "report": {"jinja2", "markupsafe", "PIL", "typst"},
    "record": {"sounddevice"},
    "train": {"matplotlib", "scipy", "sklearn", "torch"},
}


def report_fault(fault: BaseException) -> int:
    """Tell of it, and give the exit code. With F2SEAL_DEBUG, one that is not foreseen is raised."""
    if isinstance(fault, (KeyboardInterrupt, EOFError)):
        print_error("interrupted.")
        return EXIT_INTERRUPTED
    if isinstance(fault, BrokenPipeError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    elif isinstance(fault, ModuleNotFoundError):
        print_error(_missing_module(fault))
    elif isinstance(fault, FORESEEN):
        print_error(describe_error(fault))
    elif os.environ.get("F2SEAL_DEBUG"):
        raise fault
    else:
        print_error(f"{describe_error(fault)} Set F2SEAL_DEBUG=1 to see where.")
    return EXIT_ERROR


def _missing_module(error: ModuleNotFoundError) -> str:
    package = (error.name or "").partition(".")[0]
    for extra, packages in EXTRAS.items():
        if package in packages:
            return (
                f"this command needs {package}, which comes with the '{extra}' extra. "
                f"In f2seal's source folder, run: pip install '.[{extra}]'"
            )
    return f"{error}. In f2seal's source folder, run: pip install ."
