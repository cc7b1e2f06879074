"""f2seal key"""

import click

import f2seal
from f2seal_cli.passphrase import ask_changed_passphrase, unlock_identity
from f2seal_cli.screen import inert, print_row, quoted


@click.group("key")
def command() -> None:
    """Back up or restore your key, or change its passphrase."""


@command.command("backup")
@click.argument("out", metavar="OUT.zip")
def backup(out: str) -> None:
    """Write your key, registrations and trust store to one new file."""
    key_file = f2seal.back_up(out)
    click.echo(f"Wrote {inert(out)}")
    if key_file.encrypted:
        print_row("Key", "Encrypted under your passphrase, which a restored copy will need too.")
    else:
        print_row("Beware", "The key in it is not encrypted: whoever has the file can seal as you.")
    print_row("Next", "Keep it away from this machine. Back up again after each enrolment.")


@command.command("restore", short_help="Restore a backup into F2SEAL_HOME.")
@click.argument("path", metavar="BACKUP.zip")
def restore(path: str) -> None:
    """Restore a backup into F2SEAL_HOME. An existing key is never overwritten."""
    click.echo(f"Restored the key of {quoted(f2seal.restore(path).name)}")


@command.command("passphrase")
@click.option("--no-passphrase", is_flag=True, help="Store the key unencrypted.")
def passphrase(no_passphrase: bool) -> None:
    """Change the key's passphrase. A script sets F2SEAL_PASSPHRASE and F2SEAL_NEW_PASSPHRASE."""
    f2seal.change_passphrase(unlock_identity(), None if no_passphrase else ask_changed_passphrase)
    click.echo("The key is no longer encrypted." if no_passphrase else "Changed the passphrase.")
    print_row("Beware", "Earlier backups are as they were. If one was exposed, revoke the key.")
