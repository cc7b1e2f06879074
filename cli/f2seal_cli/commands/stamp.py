"""f2seal stamp"""

import click

import f2seal
from f2seal_cli.c2pa_options import c2pa_options, chosen_content_signer
from f2seal_cli.passphrase import unlock_identity
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import inert, print_error
from f2seal_cli.tsa_options import chosen_authority, show_new_stamp


@click.command("stamp")
@click.argument("paths", metavar="FILE...", nargs=-1)
@click.option("--tsa", metavar="URL", help="The RFC 3161 authority (default: the saved one).")
@click.option("--save", is_flag=True, help="Save that authority, for every seal from now on.")
@click.option("--forget", is_flag=True, help="Forget the saved authority.")
@c2pa_options
def command(
    paths: tuple[str, ...],
    tsa: str | None,
    save: bool,
    forget: bool,
    c2pa: bool,
    c2pa_cert: str | None,
    c2pa_key: str | None,
) -> None:
    """Add a timestamp to sealed recordings, or renew one. It needs no key.

    The authority is sent a hash, and nothing of the recording.
    """
    if forget:
        if paths or tsa or save:
            raise click.UsageError("--forget goes alone.")
        f2seal.save_tsa(None)
        click.echo("No timestamp authority is saved now.")
        return
    if not paths and not save:
        raise click.UsageError("Name a sealed recording, or use --tsa URL --save.")
    authority = chosen_authority(tsa)
    if authority is None:
        raise click.UsageError("No timestamp authority is saved. Name one with --tsa URL.")
    if save:
        f2seal.save_tsa(authority.url)
        click.echo(f"Saved {inert(authority.url)} as your timestamp authority.")
    signer = chosen_content_signer(c2pa, c2pa_cert, c2pa_key, unlock_identity)
    refused = False
    for path in paths:
        try:
            with progress_bar() as progress:
                finding = f2seal.stamp(path, authority, c2pa=signer, progress=progress)
        except f2seal.F2SealError as error:
            unchanged = " Nothing was changed." * isinstance(error, f2seal.TimestampError)
            print_error(f"{error}{unchanged}")
            refused = True
        else:
            click.echo(f"Stamped {inert(path)}")
            show_new_stamp(finding.time)
    if refused:
        raise click.exceptions.Exit(2)
