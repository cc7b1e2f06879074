"""f2seal registration"""

import click

import f2seal
from f2seal_cli.screen import inert, print_row, quoted


@click.command("registration")
@click.argument("out", metavar="OUT.f2reg")
@click.option("--wearer", metavar="NAME", help="Write an enrolled guest's registration.")
@click.option("--fingerprint", metavar="TEXT", help="Write this earlier registration instead.")
def command(out: str, wearer: str | None, fingerprint: str | None) -> None:
    """Write your current registration, to hand to checkers. It holds no private key."""
    if wearer is not None and fingerprint is not None:
        raise click.UsageError("Choose one of --wearer and --fingerprint.")
    registration = (
        f2seal.current_registration(wearer=wearer) if fingerprint is None else _own(fingerprint)
    )
    registration.save(out)
    click.echo(f"Wrote {inert(out)}")
    print_row("Signer", quoted(registration.name), f"Fingerprint {registration.fingerprint}")
    if registration.wearer is None:
        print_row("Wearer", "None enrolled. Seals under it show nothing about who spoke.")
    else:
        print_row("Wearer", quoted(registration.wearer))
    if registration.detector is not None:
        print_row("Replay", "It holds a replay detector.")
    print_row("Next", "Give it to checkers, and tell them the fingerprint by another route.")


def _own(fingerprint: str) -> f2seal.Registration:
    trust = f2seal.Trust()
    for signer in trust.own_signers():
        trusted = signer.fingerprint == fingerprint.lower() and trust.lookup(signer.registration_id)
        if trusted:
            return trusted.registration
    raise f2seal.F2SealError(f"you have no registration {fingerprint}. See `f2seal trust list`.")
