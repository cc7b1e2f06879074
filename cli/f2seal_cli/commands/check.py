"""f2seal check"""

from typing import Any

import click

from f2seal_cli.check_options import PLAIN_OPTIONS
from f2seal_cli.check_start import start_check
from f2seal_cli.trust_options import with_options


@click.command("check")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@with_options(*PLAIN_OPTIONS)
@click.option("--csv", "as_csv", is_flag=True, help="Print one row of CSV per file.")
@click.option("--report", metavar="OUT.pdf|OUT.html", help="Also write a report on the one file.")
@click.option("--jobs", metavar="N", type=click.IntRange(1), help="Processes (default: all cores).")
def command(paths: tuple[str, ...], report: str | None, **options: Any) -> None:
    """Check recordings: the audio, the signer, the time and the speaker.

    A PATH may be a folder.

    Exits 0 if verified, 1 if failed, 2 on an error, 3 if unproven and 4 if partial.
    A report that cannot be written exits 2, whatever the verdict.
    """
    if report is not None and len(paths) > 1:
        raise click.UsageError("A report is on one recording. Name only one.")
    raise click.exceptions.Exit(start_check(paths, report=report, **options))
