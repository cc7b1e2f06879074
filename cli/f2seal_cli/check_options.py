"""The options of `check` that can be read without click, and their reader.

Importing click and what it needs takes a quarter of the time of a short check. The click command
is built from the same table, and gets every command line that is not plain: help, the other
options, and all mistakes.
"""

import os
from collections.abc import Sequence
from typing import Any

from f2seal_formats import frozen


@frozen
class Option:
    flag: str
    name: str
    help: str
    metavar: str | None = None
    """None for a switch."""
    repeats: bool = False


REGISTRATION = Option(
    "--registration",
    "registrations",
    "Trust this registration. May be repeated.",
    "FILE",
    repeats=True,
)
PLAIN_OPTIONS = (
    REGISTRATION,
    Option("--tsa-root", "roots", "Trust this timestamp root too.", "FILE", repeats=True),
    Option("--seal", "seal", "Use the seal in this sidecar or recording instead.", "FILE"),
    Option("--no-speaker", "no_speaker", "Skip the speaker and the replay detector."),
    Option("--json", "as_json", "Print one line of JSON per file."),
)


def read_plain_check(arguments: Sequence[str]) -> dict[str, Any] | None:
    """The parameters that click would find, or None if the command line is for click to read."""
    words = iter(arguments)
    if next(words, None) != "check" or os.name == "nt":  # there, click expands wildcards
        return None
    options = {option.flag: option for option in PLAIN_OPTIONS}
    paths = []
    given: dict[str, Any] = {}
    for each in PLAIN_OPTIONS:
        given[each.name] = () if each.repeats else None if each.metavar else False
    for word in words:
        option = options.get(word)
        if not word.startswith("-"):
            paths.append(word)
        elif option is None:
            return None
        elif option.metavar is None:
            given[option.name] = True
        elif (value := next(words, "-")).startswith("-"):
            return None
        else:
            given[option.name] = (*given[option.name], value) if option.repeats else value
    return given | {"paths": tuple(paths)} if paths else None
