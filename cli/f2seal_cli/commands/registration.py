"""f2seal registration"""

import click

import f2seal
from f2seal_cli.screen import inert, print_row, quoted


@click.command("registration")
@click.argument("out", metavar="OUT.f2reg")
@click.option("--wearer", metavar="NAME", help="Write an enrolled guest's registration.")
def command(out: str, wearer: str | None) -> None:
    """Write your current registration, to hand to checkers. It holds no private key."""
    registration = f2seal.current_registration(wearer=wearer)
    registration.save(out)
    click.echo(f"Wrote {inert(out)}")
    print_row("Signer", quoted(registration.name), f"Fingerprint {registration.fingerprint}")
    if registration.wearer is None:
        print_row("Wearer", "None enrolled. Seals under it show nothing about who spoke.")
    else:
        print_row("Wearer", quoted(registration.wearer))
    print_row("Next", "Give it to checkers, and tell them the fingerprint by another route.")
