"""f2seal seal"""

import click

import f2seal
from f2seal_cli.finding_screen import show_timeline, span_moments
from f2seal_cli.passphrase import unlock_identity
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import inert, print_error, print_row, quoted
from f2seal_cli.times import format_time
from f2seal_cli.wording import speaker_sentence

_SOME_LIVE = (f2seal.SpeakerStatus.LIVE, f2seal.SpeakerStatus.PARTLY_LIVE)


@click.command("seal")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("-o", "--output", "out", metavar="OUT", help="Write a sealed copy.")
@click.option("--sidecar", is_flag=True, help="Write PATH.f2seal, and leave PATH as it is.")
@click.option("--in-place", is_flag=True, help="Put the seal into the file (the default).")
@click.option("--again", is_flag=True, help="Add a seal to a sealed file, keeping the earlier one.")
@click.option("--note", "notes", metavar="TEXT", multiple=True, help="Sign this text too.")
@click.option("--wearer", metavar="NAME", help="The enrolled guest who wore the headset.")
def command(
    paths: tuple[str, ...],
    out: str | None,
    sidecar: bool,
    in_place: bool,
    again: bool,
    notes: tuple[str, ...],
    wearer: str | None,
) -> None:
    """Seal recordings with your key. The audio and its tags are not changed."""
    if (out is not None) + sidecar + in_place > 1:
        raise click.UsageError("Choose one of -o, --sidecar and --in-place.")
    if out is not None and len(paths) > 1:
        raise click.UsageError("-o takes one recording.")
    identity = unlock_identity()
    refused = False
    for path in paths:
        try:
            with progress_bar() as progress:
                sealed = f2seal.seal(
                    path,
                    identity,
                    out=out,
                    sidecar=sidecar,
                    again=again,
                    notes=notes,
                    wearer=wearer,
                    progress=progress,
                )
        except f2seal.F2SealError as error:
            if isinstance(error, f2seal.AlreadySealed) and out is None:
                click.echo(inert(error))
            else:
                print_error(str(error))
                refused = True
        else:
            show_sealed(path, sealed)
    if refused:
        raise click.exceptions.Exit(2)


def show_sealed(path: str, sealed: f2seal.Sealed) -> None:
    registration = sealed.registration
    length = "its bytes" if sealed.duration_s is None else format_time(sealed.duration_s)
    click.echo(f"Sealed {inert(path)} ({length}) as {quoted(registration.name)}")
    if not sealed.path.samefile(path):
        print_row("Wrote", inert(sealed.path))
    print_row("Speaker", speaker_sentence(sealed.speaker.status, registration.wearer))
    remarks = [f"{inert(remark[:1].upper() + remark[1:])}." for remark in sealed.remarks]
    if sealed.duration_s is None:
        remarks.append("It is not audio that f2seal reads, so even a retag will break the seal.")
    if registration.model and sealed.speaker.status not in _SOME_LIVE:
        remarks.append("No speech is shown live, so it will be unproven without --no-speaker.")
    print_row("Beware", *remarks)
    if sealed.speaker.status is not f2seal.SpeakerStatus.LIVE:
        show_timeline(span_moments(sealed.speaker.spans))
