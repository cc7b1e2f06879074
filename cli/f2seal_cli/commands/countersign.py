"""f2seal countersign"""

import click

import f2seal
from f2seal_cli import wording
from f2seal_cli.c2pa_options import c2pa_options, chosen_content_signer
from f2seal_cli.passphrase import unlock_identity
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import inert, print_error, print_row, quoted
from f2seal_cli.tsa_options import chosen_authority, tsa_options


@click.command("countersign")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("--note", "notes", metavar="TEXT", multiple=True, help="Sign this text too.")
@tsa_options
@c2pa_options
def command(
    paths: tuple[str, ...],
    notes: tuple[str, ...],
    tsa: str | None,
    no_tsa: bool,
    c2pa: bool,
    c2pa_cert: str | None,
    c2pa_key: str | None,
) -> None:
    """Sign that you held a sealed recording, as a link in its chain of custody.

    A recording that fails its check is refused. The speaker is not examined.
    """
    authority = chosen_authority(tsa, no_tsa)
    identity = unlock_identity()
    signer = chosen_content_signer(c2pa, c2pa_cert, c2pa_key, lambda: identity)
    refused = False
    for path in paths:
        try:
            with progress_bar() as progress:
                done = f2seal.countersign(
                    path, identity, notes=notes, tsa=authority, c2pa=signer, progress=progress
                )
        except f2seal.F2SealError as error:
            print_error(str(error))
            refused = True
        else:
            click.echo(f"Countersigned {inert(path)} as {quoted(identity.name)}")
            _show(done)
    if refused:
        raise click.exceptions.Exit(2)


def _show(done: f2seal.Countersigned) -> None:
    print_row("Seal", wording.headline(done.finding))
    for finding in (done.finding, *done.finding.other_seals):
        print_row("Custody", *wording.custody_answer(finding.countersignatures))
    if done.unstamped:
        print_row(
            "Beware", f"It has no timestamp: {inert(done.unstamped)} `f2seal stamp` adds one later."
        )
