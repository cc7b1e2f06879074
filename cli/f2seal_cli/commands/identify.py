"""f2seal identify"""

import json

import click

import f2seal
from f2seal import SpeakerStatus
from f2seal.speaker.findings import FACE_BLIND, FACE_BLIND_ENGINES
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import inert, print_row, quoted

EXIT_NOBODY, EXIT_NOT_SHOWN_LIVE = 3, 4


@click.command("identify")
@click.argument("path", metavar="FILE")
@click.option(
    "--registration",
    "registrations",
    metavar="FILE",
    multiple=True,
    required=True,
    help="One of the people to choose from. Repeat it.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def command(path: str, registrations: tuple[str, ...], as_json: bool) -> None:
    """Name which of several enrolled people speaks in a capture, or none of them.

    FILE holds one speaker and the probe. No seal is checked: `f2seal check` does that.

    Exits 0 if someone is named and spoke live, 4 if the speech is like theirs but not all shown
    live, 3 if nobody is named, and 2 on an error.
    """
    with progress_bar() as progress:
        found = f2seal.identify(path, registrations, progress=progress)
    if as_json:
        click.echo(json.dumps(found.to_json()))
    else:
        click.echo(f"{inert(path)}: {_answer(found)}")
        print_row("Scores", *(_line(c) for c in found.candidates if c.score is not None))
        if found.named and found.named.engine in FACE_BLIND_ENGINES:
            print_row("Beware", FACE_BLIND.format(engine=found.named.engine))
    if found.named is None:
        raise click.exceptions.Exit(EXIT_NOBODY)
    if found.named.speaker is not SpeakerStatus.LIVE:
        raise click.exceptions.Exit(EXIT_NOT_SHOWN_LIVE)


def _answer(found: f2seal.Identification) -> str:
    if found.named and found.named.speaker is SpeakerStatus.LIVE:
        return f"{quoted(found.named.wearer)}, speaking live"
    if found.named:
        return (
            f"most like {quoted(found.named.wearer)}, but not all shown live: it may be too short "
            "or noisy, someone else, or a recording of them"
        )
    best = found.candidates[0]
    if best.score is None:
        return "nobody is named: it lacks their probe, or holds too little speech"
    if best.score < 0:
        return "none of them"
    if best.speaker is SpeakerStatus.NOT_LIVE:
        return "none of them speaking live"
    return "nobody is named: none stands out enough from the rest"


def _line(candidate: f2seal.Candidate) -> str:
    return f"{candidate.score:+6.1f}  {quoted(candidate.wearer)}, {candidate.fingerprint}"
