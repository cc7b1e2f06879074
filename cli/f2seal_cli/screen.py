"""Writing to a terminal. Names, notes and file names are other people's text, and stay text."""

import os
import sys

from f2seal import F2SealError
from f2seal.wording.text import inert as inert
from f2seal.wording.text import quoted as quoted
from f2seal_formats import FormatError

_MARGIN = 11


def echo(line: str = "", *, err: bool = False) -> None:
    """As `click.echo`, which is imported only for a stream that may need its repairs."""
    stream = sys.stderr if err else sys.stdout
    if os.name == "posix" and getattr(stream, "encoding", None) == "utf-8":
        stream.write(f"{line}\n")
        stream.flush()
    else:
        import click

        click.echo(line, err=err)


def print_error(message: str) -> None:
    echo(f"f2seal: {inert(message)}", err=True)


def describe_error(error: BaseException) -> str:
    if isinstance(error, (F2SealError, FormatError)):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"unexpected {type(error).__name__}: {error}."


def print_row(label: str, *lines: str) -> None:
    """A labelled answer, with any further lines beneath it."""
    if sys.stdout.isatty():
        import shutil
        import textwrap

        # Left to the terminal, a long note could wrap to the margin and pass for a verdict.
        width = max(shutil.get_terminal_size().columns - _MARGIN, 20)
        lines = tuple(part for line in lines for part in textwrap.wrap(line, width))
    for index, line in enumerate(lines):
        echo(f"  {'' if index else label}".ljust(_MARGIN) + line)
