"""f2seal check"""

import json

import click

import f2seal
from f2seal import Verdict
from f2seal_cli.finding_screen import show_finding
from f2seal_cli.progress import progress_bar

# With several files, the first of these that occurs decides.
EXIT_CODES = {
    Verdict.FAILED: 1,
    Verdict.ERROR: 2,
    Verdict.UNPROVEN: 3,
    Verdict.PARTIAL: 4,
    Verdict.VERIFIED: 0,
}


@click.command("check")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--registration",
    "registrations",
    metavar="FILE",
    multiple=True,
    help="Trust this registration. May be repeated.",
)
@click.option("--seal", metavar="FILE", help="Use the seal in this sidecar or recording instead.")
@click.option("--no-speaker", is_flag=True, help="Leave the speaker out of the verdict.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per file.")
def command(
    paths: tuple[str, ...],
    registrations: tuple[str, ...],
    seal: str | None,
    no_speaker: bool,
    as_json: bool,
) -> None:
    """Check recordings: the audio, the signer, the time and the speaker.

    Exits 0 if verified, 1 if failed, 2 on an error, 3 if unproven and 4 if partial.
    """
    trust = f2seal.Trust(registrations)
    verdicts = set()
    for path in paths:
        with progress_bar() as progress:
            finding = f2seal.check(
                path, registrations=trust, seal=seal, speaker=not no_speaker, progress=progress
            )
        verdicts.add(finding.verdict)
        if as_json:
            click.echo(json.dumps(finding.to_json()))
        else:
            show_finding(finding, brief=len(paths) > 1)
    raise click.exceptions.Exit(next(EXIT_CODES[v] for v in EXIT_CODES if v in verdicts))
