"""--c2pa and its certificate, for every command that writes into a recording."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import click

import f2seal

_Command = TypeVar("_Command", bound=Callable[..., None])


def c2pa_options(command: _Command) -> _Command:
    flag = click.option("--c2pa", is_flag=True, help="Add or renew Content Credentials.")
    cert = click.option("--c2pa-cert", metavar="FILE", help="Sign them under this certificate.")
    key = click.option("--c2pa-key", metavar="FILE", help="That certificate's private key.")
    return flag(cert(key(command)))


def chosen_content_signer(
    c2pa: bool, cert: str | None, key: str | None, identity: Callable[[], f2seal.Identity]
) -> f2seal.ContentSigner | None:
    if cert is not None:
        return f2seal.ContentSigner.load(cert, key or cert)
    if key is not None:
        raise click.UsageError("--c2pa-key needs --c2pa-cert.")
    return f2seal.ContentSigner.made_for(identity()) if c2pa else None
