"""Writing to a terminal. Names, notes and file names are other people's text, and stay text."""

import shutil
import sys
import textwrap
import unicodedata

import click

from f2seal import F2SealError
from f2seal_formats import FormatError

_MARGIN = 11
_HIDDEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}  # control, format (bidi too), surrogate, line breaks
_JOINERS = "\u200c\u200d"  # ordinary spelling in Persian and Indic scripts


def inert(text: object) -> str:
    """One line, with whatever a terminal would obey written out as an escape."""
    return "".join(
        char.encode("unicode_escape").decode()
        if unicodedata.category(char) in _HIDDEN and char not in _JOINERS
        else char
        for char in str(text)
    )


def quoted(text: str) -> str:
    """Someone's own words, marked so that they cannot pass for f2seal's."""
    return '"' + inert(text).replace('"', '\\"') + '"'


def print_error(message: str) -> None:
    click.echo(f"f2seal: {inert(message)}", err=True)


def describe_error(error: Exception) -> str:
    if isinstance(error, (F2SealError, FormatError)):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"unexpected {type(error).__name__}: {error}."


def print_row(label: str, *lines: str) -> None:
    """A labelled answer, with any further lines beneath it."""
    if sys.stdout.isatty():
        # Left to the terminal, a long note could wrap to the margin and pass for a verdict.
        width = max(shutil.get_terminal_size().columns - _MARGIN, 20)
        lines = tuple(part for line in lines for part in textwrap.wrap(line, width))
    for index, line in enumerate(lines):
        click.echo(f"  {'' if index else label}".ljust(_MARGIN) + line)
