"""f2seal simulate"""

from pathlib import Path

import click

from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import inert, print_row
from f2seal_cli.times import parse_time
from f2seal_models import Case, Subject

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("simulate")
@click.argument("out", type=click.Path(path_type=Path))
@click.option(
    "--speaker", type=_FOLDER, help="Utterances with face tracks. Default: a synthetic talker."
)
@click.option("--other", type=_FOLDER, help="With --speaker: an impostor's utterances.")
@click.option("--person", type=click.IntRange(0), default=0, help="Which face and headset.")
@click.option(
    "--case", type=click.Choice([c.value for c in Case]), help="For one capture. Default: honest."
)
@click.option(
    "--seconds", default="20", metavar="N", show_default=True, help="Of each test capture."
)
@click.option("--take", type=click.IntRange(0), default=0, help="For one capture: which wearing.")
@click.option("--takes", type=click.IntRange(1), default=3, help="For a folder: captures per case.")
@click.option("--phone", is_flag=True, help="A phone held near the mouth, for vocallock.")
def command(
    out: Path,
    speaker: Path | None,
    other: Path | None,
    person: int,
    case: str | None,
    seconds: str,
    take: int,
    takes: int,
    phone: bool,
) -> None:
    """Make simulated captures, honest or attacks.

    OUT.wav or OUT.flac is one capture. Any other OUT is a new folder, with four wearings to enrol
    from, or three holdings of a phone, and captures of every case. Test captures never use the
    speech of those.
    """
    single, length_s = out.suffix.lower() in (".wav", ".flac"), parse_time(seconds)
    if case and not single:
        raise click.UsageError("--case is for one capture. A folder holds every case.")
    if other and not speaker:
        raise click.UsageError("--other needs --speaker.")
    subject = Subject.read(person, speaker, other) if speaker else Subject.built_in(person)
    if phone:
        subject = subject.holding_a_phone()
    if single:
        subject.write_capture(out, Case(case or Case.HONEST), length_s, take)
        click.echo(f"Wrote {inert(out)} (simulated, {case or Case.HONEST})")
        return
    with progress_bar() as progress:
        subject.write_folder(out, seconds=length_s, takes=takes, progress=progress)
    click.echo(f"Wrote simulated captures in {inert(out)}")
    print_row("Folders", ", ".join(["enroll", *subject.cases]))
