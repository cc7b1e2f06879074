"""f2seal seal"""

import click

import f2seal
from f2seal.wording.answers import event_words
from f2seal_cli.c2pa_options import c2pa_options, chosen_content_signer
from f2seal_cli.finding_screen import show_timeline, span_moments
from f2seal_cli.passphrase import unlock_identity
from f2seal_cli.records import Style
from f2seal_cli.screen import inert, print_row, quoted
from f2seal_cli.seal_run import seal_paths
from f2seal_cli.times import format_time
from f2seal_cli.tsa_options import chosen_authority, show_new_stamp, tsa_options
from f2seal_cli.wording import speaker_sentence

_SOME_LIVE = (f2seal.SpeakerStatus.LIVE, f2seal.SpeakerStatus.PARTLY_LIVE)


@click.command("seal")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("-o", "--output", "out", metavar="OUT", help="Write a sealed copy.")
@click.option("--sidecar", is_flag=True, help="Write PATH.f2seal, and leave PATH as it is.")
@click.option("--in-place", is_flag=True, help="Put the seal into the file (default for files).")
@click.option("--again", is_flag=True, help="Add a seal to a sealed file, keeping the earlier one.")
@click.option("--note", "notes", metavar="TEXT", multiple=True, help="Sign this text too.")
@click.option("--wearer", metavar="NAME", help="The enrolled guest who wore the headset.")
@tsa_options
@c2pa_options
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per file.")
@click.option("--csv", "as_csv", is_flag=True, help="Print one row of CSV per file.")
@click.option("--jobs", metavar="N", type=click.IntRange(1), help="Processes (default: all cores).")
def command(
    paths: tuple[str, ...],
    out: str | None,
    sidecar: bool,
    in_place: bool,
    again: bool,
    notes: tuple[str, ...],
    wearer: str | None,
    tsa: str | None,
    no_tsa: bool,
    c2pa: bool,
    c2pa_cert: str | None,
    c2pa_key: str | None,
    as_json: bool,
    as_csv: bool,
    jobs: int | None,
) -> None:
    """Seal recordings with your key. The audio and its tags are not changed.

    A PATH may be a folder, with --sidecar or --in-place.
    """
    style = Style.chosen(as_json=as_json, as_csv=as_csv)
    f2seal.require_placement(list(paths), in_place=in_place, sidecar=sidecar, out=out)
    if sidecar and (c2pa or c2pa_cert):
        raise click.UsageError("--c2pa writes into the file, so it cannot go with --sidecar.")
    authority = chosen_authority(tsa, no_tsa)
    identity = unlock_identity()
    all_sealed = seal_paths(
        paths,
        identity,
        style,
        show_sealed,
        jobs=jobs,
        in_place=in_place,
        out=out,
        sidecar=sidecar,
        again=again,
        notes=notes,
        wearer=wearer,
        tsa=authority,
        c2pa=chosen_content_signer(c2pa, c2pa_cert, c2pa_key, lambda: identity),
    )
    if not all_sealed:
        raise click.exceptions.Exit(2)


def show_sealed(path: str, sealed: f2seal.Sealed) -> None:
    registration = sealed.registration
    length = "its bytes" if sealed.duration_s is None else format_time(sealed.duration_s)
    click.echo(f"Sealed {inert(path)} ({length}) as {quoted(registration.name)}")
    if not sealed.path.samefile(path):
        print_row("Wrote", inert(sealed.path))
    show_new_stamp(sealed.time)
    if sealed.c2pa:
        print_row("C2PA", "Content Credentials added. Unlike the seal, they break on a retag.")
    print_row("Speaker", speaker_sentence(sealed.speaker.status, registration.wearer))
    print_row("Events", *map(event_words, sealed.events))
    remarks = [f"{inert(remark[:1].upper() + remark[1:])}." for remark in sealed.remarks]
    if sealed.duration_s is None:
        remarks.append("It is not audio that f2seal reads, so even a retag will break the seal.")
    if registration.model and sealed.speaker.status not in _SOME_LIVE:
        remarks.append("No speech is shown live, so it will be unproven without --no-speaker.")
    print_row("Beware", *remarks)
    if sealed.speaker.status is not f2seal.SpeakerStatus.LIVE:
        show_timeline(span_moments(sealed.speaker.spans))
