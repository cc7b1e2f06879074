"""f2seal init"""

import click

import f2seal
from f2seal_cli.passphrase import ask_new_passphrase
from f2seal_cli.screen import inert, print_row, quoted


@click.command("init")
@click.option("--name", required=True, metavar="NAME", help="The name that checkers will see.")
@click.option("--no-passphrase", is_flag=True, help="Store the key unencrypted.")
def command(name: str, no_passphrase: bool) -> None:
    """Make your signing key, in F2SEAL_HOME. An existing key is never overwritten."""
    identity = f2seal.create_identity(
        name, passphrase=None if no_passphrase else ask_new_passphrase
    )
    click.echo(f"Made a signing key for {quoted(identity.name)}")
    protection = "not encrypted" if no_passphrase else "encrypted under your passphrase"
    print_row("Key", f"In {inert(identity.home)}, {protection}.")
    print_row(
        "Revoke",
        "If the key is lost or stolen, give checkers revocation.f2rev from that folder.",
        "Keep a copy somewhere private, away from this machine.",
    )
    print_row(
        "Next",
        "f2seal key backup OUT.zip       back up the key",
        "f2seal seal FILE                seal a recording",
        "f2seal enroll CAPTURE...        prove your own speech live",
        "f2seal registration OUT.f2reg   write the file that checkers need",
    )
