"""The entries of the trust store, for a screen and as JSON."""

import click

from f2seal import RevokedKey, Root, Signer, Trust
from f2seal_cli.screen import print_row, quoted
from f2seal_cli.times import format_moment

Entry = Signer | Root | RevokedKey


def show_entry(entry: Entry, trust: Trust, *, own: bool = False) -> None:
    if isinstance(entry, Root):
        click.echo(f"Timestamp root {quoted(entry.name)}")
        print_row("", f"Fingerprint {entry.fingerprint}")
    elif isinstance(entry, RevokedKey):
        click.echo(f"Revoked key of {quoted(entry.name)}")
        print_row("", f"Key {entry.fingerprint}", _doubt(entry))
    else:
        click.echo(f"Signer {quoted(entry.name)}{' (you)' if own else ''}")
        print_row("", f"Fingerprint {entry.fingerprint}")
        if entry.wearer is not None:
            print_row("Wearer", quoted(entry.wearer))
        if revoked := trust.revocation(entry.public_key):
            print_row("Revoked", _doubt(revoked))
        if namesakes := trust.namesakes(entry.name, entry.public_key):
            print_row("Beware", "Another key has this name, or one that looks like it:", *namesakes)


def entry_to_json(entry: Entry, trust: Trust, *, own: bool = False) -> dict[str, object]:
    common = {"name": entry.name, "fingerprint": entry.fingerprint}
    if isinstance(entry, Root):
        return {"kind": "root", **common}
    if isinstance(entry, RevokedKey):
        at = entry.doubted_from
        return {"kind": "revocation", **common, "from": at and f"{at:%Y-%m-%dT%H:%M:%SZ}"}
    return {
        "kind": "signer",
        **common,
        "wearer": entry.wearer,
        "own": own,
        "revoked": trust.revocation(entry.public_key) is not None,
        "namesakes": trust.namesakes(entry.name, entry.public_key),
    }


def _doubt(key: RevokedKey) -> str:
    if key.doubted_from is None:
        return "Every seal under this key is unproven."
    return f"Only seals stamped before {format_moment(key.doubted_from)} stay valid."
