"""f2seal trust"""

import re
from datetime import datetime
from pathlib import Path

import click

import f2seal
from f2seal import F2SealError, Registration, Revocation, RevokedKey, Root, Signer, TrustStore
from f2seal_cli.passphrase import ask_passphrase
from f2seal_cli.records import print_json
from f2seal_cli.screen import inert, print_row, quoted
from f2seal_cli.times import parse_moment
from f2seal_cli.trust_screen import Entry, entry_to_json, show_entry

_FINGERPRINT_DIGITS = 32
_LEAST_DIGITS = 8


@click.group("trust")
def command() -> None:
    """Choose the signers and timestamp authorities that you trust."""


@command.command("add", short_help="Trust a registration or a timestamp root.")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("--fingerprint", metavar="TEXT", help="Add it only if this is its fingerprint.")
def add(paths: tuple[str, ...], fingerprint: str | None) -> None:
    """Trust a signer's registration, or a timestamp authority's root certificate."""
    found = [item for path in paths for item in _addable(path)]
    if fingerprint is not None:
        _require_fingerprint(found, _digits(fingerprint))
    store = TrustStore()
    store.add(*(item for item in found if isinstance(item, Registration)))
    for item in found:
        if isinstance(item, Root):
            store.add_root(item)
    click.echo("Now trusted:\n")
    for item in found:
        show_entry(item if isinstance(item, Root) else Signer.of(item), f2seal.Trust())
    if fingerprint is None:
        click.echo("\nAnyone can use any name. Confirm the fingerprint by a route that you trust.")


@command.command("list", short_help="Show whom you trust, and the revoked keys.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per entry.")
def list_(as_json: bool) -> None:
    """Show the signers and timestamp roots that you trust, and the keys that are revoked."""
    trust = f2seal.Trust()
    own = trust.own_signers()
    entries = list(dict.fromkeys([*own, *_stored()]))
    for entry in entries:
        if as_json:
            print_json(entry_to_json(entry, trust, own=entry in own))
        else:
            show_entry(entry, trust, own=entry in own)
    if not entries and not as_json:
        click.echo("You trust no one yet. `f2seal trust add FILE` takes a registration or a root.")


@command.command("remove")
@click.argument("which", metavar="FINGERPRINT|NAME|FILE")
@click.option("--revocation", is_flag=True, help="Undo a revocation, and believe the key again.")
def remove(which: str, revocation: bool) -> None:
    """Stop trusting a registration or a timestamp root."""
    own = [] if revocation else f2seal.Trust().own_signers()
    stored = [entry for entry in _stored() if isinstance(entry, RevokedKey) == revocation]
    entry = _the_one(which, [*own, *stored])
    if entry in own:
        raise F2SealError("your own registrations are always trusted, unless you revoke your key.")
    TrustStore().remove(entry)
    what = "the revocation of " if revocation else ""
    click.echo(f"Removed {what}{quoted(entry.name)} ({entry.fingerprint})")


@command.command("revoke")
@click.argument("which", metavar="[FILE|FINGERPRINT|NAME]", required=False)
@click.option(
    "--from",
    "doubted_from",
    type=parse_moment,
    metavar="DATE",
    help="Keep seals stamped before this (UTC). Without it, all are doubted.",
)
@click.option("-o", "--output", "out", metavar="OUT.f2rev", help="Write your own key's revocation.")
def revoke(which: str | None, doubted_from: datetime | None, out: str | None) -> None:
    """Doubt a key, and so all its registrations.

    Give the revocation that its owner sent, or name a signer whom you trusted. With -o, write
    the revocation of your own key, to hand to checkers.
    """
    if out is not None and which is None and doubted_from is None:
        f2seal.own_revocation(passphrase=ask_passphrase).save(out)
        click.echo(f"Wrote {inert(out)}")
        print_row(
            "Next",
            "It takes effect where it is imported. Keep it private until then.",
            f"To import it, here too: f2seal trust revoke {inert(out)} --from DATE",
        )
        return
    if which is None or out is not None:
        raise click.UsageError("Name what to revoke, or use -o alone to write your own revocation.")
    trust = f2seal.Trust()
    signers = [*trust.own_signers(), *TrustStore().signers()]
    target = f2seal.read_trust_file(which) if Path(which).is_file() else _the_one(which, signers)
    if not isinstance(target, (Revocation, Registration, Signer)):
        raise F2SealError(f"{which} is a timestamp root. Use `f2seal trust remove`.")
    covered = [
        signer for signer in dict.fromkeys(signers) if signer.public_key == target.public_key
    ]
    key = RevokedKey(target.public_key, (covered[0] if covered else target).name, doubted_from)
    TrustStore().revoke(key)
    show_entry(key, trust)
    none = "None of the registrations that you trust now, but any that you add later."
    print_row("Covers", *([f"Fingerprint {signer.fingerprint}" for signer in covered] or [none]))


def _stored() -> list[Entry]:
    store = TrustStore()
    signers = sorted(store.signers(), key=lambda signer: signer.name.casefold())
    return [*signers, *store.roots(), *store.revoked_keys()]


def _addable(path: str) -> list[Registration] | list[Root]:
    found = f2seal.read_trust_file(path)
    if isinstance(found, Revocation):
        raise F2SealError(f"{path} is a revocation. Import it with `f2seal trust revoke`.")
    return [found] if isinstance(found, Registration) else found


def _require_fingerprint(found: list[Registration | Root], digits: str) -> None:
    if len(digits) < _FINGERPRINT_DIGITS or not re.fullmatch("[0-9a-f]+", digits):
        raise click.BadParameter("give all 32 digits.", param_hint="--fingerprint")
    for item in found:
        if not item.id.hex().startswith(digits):
            raise F2SealError(
                f"its fingerprint is {item.fingerprint}, not the one given. Nothing was added."
            )


def _digits(fingerprint: str) -> str:
    return re.sub(r"[\s:-]", "", fingerprint).lower()


def _fingerprints_in(path: str) -> list[str]:
    found = f2seal.read_trust_file(path)
    if isinstance(found, Revocation):
        return [f2seal.fingerprint_of(found.public_key)]
    return (
        [found.fingerprint] if isinstance(found, Registration) else [r.fingerprint for r in found]
    )


def _the_one(which: str, entries: list[Entry] | list[Signer]) -> Entry:
    """The entry that a fingerprint or its start, an exact name, or the entry's own file means."""
    texts = _fingerprints_in(which) if Path(which).is_file() else [which]
    wanted = tuple(digits for digits in map(_digits, texts) if len(digits) >= _LEAST_DIGITS)
    matches = [e for e in dict.fromkeys(entries) if _digits(e.fingerprint).startswith(wanted)]
    # Fingerprints first, so that a signer cannot stand in for another by taking one as a name.
    matches = matches or [entry for entry in dict.fromkeys(entries) if entry.name == which]
    if not matches:
        missing = "" if Path(which).is_file() else ", and there is no such file"
        raise F2SealError(f"nothing in `f2seal trust list` matches {which}{missing}.")
    if len(matches) > 1:
        choices = ", ".join(entry.fingerprint for entry in matches)
        raise F2SealError(f"{which} could mean any of {choices}. Give one fingerprint.")
    return matches[0]
