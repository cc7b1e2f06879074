"""--registration, for every command that checks, and the options that `check` declares with it."""

from collections.abc import Callable
from typing import TypeVar

import click

from f2seal_cli.check_options import REGISTRATION, Option

_Command = TypeVar("_Command", bound=Callable[..., object])


def with_options(*options: Option) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = click.option(
                option.flag,
                option.name,
                metavar=option.metavar,
                is_flag=None if option.metavar else True,  # False would make the value optional
                multiple=option.repeats,
                help=option.help,
            )(command)
        return command

    return decorate


registration_option = with_options(REGISTRATION)
