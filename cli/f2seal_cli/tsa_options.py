"""--tsa and --no-tsa, for every command that signs."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import click

import f2seal
from f2seal_cli.screen import print_row, quoted
from f2seal_cli.times import format_moment

_Command = TypeVar("_Command", bound=Callable[..., None])


def tsa_options(command: _Command) -> _Command:
    tsa = click.option("--tsa", metavar="URL", help="Get a timestamp from this RFC 3161 authority.")
    no_tsa = click.option("--no-tsa", is_flag=True, help="Do not ask the saved authority.")
    return tsa(no_tsa(command))


def chosen_authority(tsa: str | None, no_tsa: bool = False) -> f2seal.Authority | None:
    """The one named, else the saved one. Call it first, so that a bad address costs no work."""
    if no_tsa and tsa is not None:
        raise click.UsageError("Choose one of --tsa and --no-tsa.")
    url = f2seal.saved_tsa() if tsa is None and not no_tsa else tsa
    return None if url is None else f2seal.Authority(url)


def show_new_stamp(time: f2seal.TimeFinding) -> None:
    if not time.stamps:
        return
    new = time.stamps[-1]
    lines = [f"Stamped {format_moment(new.at)} by {quoted(new.authority)}."]
    if new.root is None:
        lines.append("It counts only for checkers who `f2seal trust add` that authority's root.")
    if time.stamp and time.stamp is not new:
        lines.append(f"The earlier stamp, of {format_moment(time.stamp.at)}, still counts.")
    print_row("Time", *lines)
