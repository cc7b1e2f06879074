"""Getting the passphrase: from F2SEAL_PASSPHRASE, or by asking, but only in a terminal."""

import os
import sys

import click

import f2seal


def unlock_identity() -> f2seal.Identity:
    return f2seal.load_identity(passphrase=ask_passphrase)


def ask_passphrase() -> str:
    return _ask("Passphrase", new=False)


def ask_new_passphrase() -> str:
    return _ask("Passphrase for the new key", new=True)


def ask_changed_passphrase() -> str:
    return _ask("New passphrase", new=True, variable="F2SEAL_NEW_PASSPHRASE")


def _ask(prompt: str, *, new: bool, variable: str = "F2SEAL_PASSPHRASE") -> str:
    if (given := os.environ.get(variable)) is not None:
        return given
    if not (sys.stdin and sys.stdin.isatty()):
        other = ", or use --no-passphrase" if new else ""
        raise f2seal.F2SealError(
            f"there is no terminal to ask for the passphrase. Set {variable}{other}."
        )
    return str(click.prompt(prompt, hide_input=True, confirmation_prompt=new, err=True))
