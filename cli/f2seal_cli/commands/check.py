"""f2seal check"""

import click

import f2seal
from f2seal import Verdict
from f2seal_cli.check_run import check_paths
from f2seal_cli.records import Style
from f2seal_cli.screen import inert
from f2seal_cli.trust_options import registration_option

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
@registration_option
@click.option(
    "--tsa-root", "roots", metavar="FILE", multiple=True, help="Trust this timestamp root too."
)
@click.option("--seal", metavar="FILE", help="Use the seal in this sidecar or recording instead.")
@click.option("--no-speaker", is_flag=True, help="Skip the speaker and the replay detector.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per file.")
@click.option("--csv", "as_csv", is_flag=True, help="Print one row of CSV per file.")
@click.option("--report", metavar="OUT.pdf|OUT.html", help="Also write a report on the one file.")
@click.option("--jobs", metavar="N", type=click.IntRange(1), help="Processes (default: all cores).")
def command(
    paths: tuple[str, ...],
    registrations: tuple[str, ...],
    roots: tuple[str, ...],
    seal: str | None,
    no_speaker: bool,
    as_json: bool,
    as_csv: bool,
    report: str | None,
    jobs: int | None,
) -> None:
    """Check recordings: the audio, the signer, the time and the speaker.

    A PATH may be a folder.

    Exits 0 if verified, 1 if failed, 2 on an error, 3 if unproven and 4 if partial.
    A report that cannot be written exits 2, whatever the verdict.
    """
    style = Style.chosen(as_json=as_json, as_csv=as_csv)
    trust = f2seal.Trust(registrations, roots=roots)
    pending = None
    if report is not None:
        if len(paths) > 1:
            raise click.UsageError("A report is on one recording. Name only one.")
        pending = f2seal.PendingReport(
            paths[0],
            report,
            registrations=registrations,
            roots=roots,
            seal=seal,
            speaker=not no_speaker,
        )
    findings = check_paths(
        paths, style, jobs=jobs, registrations=trust, seal=seal, speaker=not no_speaker
    )
    verdicts = set()
    for finding in findings:
        verdicts.add(finding.verdict)
        if pending:
            pending.write(finding)
            click.echo(f"Wrote the report {inert(report)}", err=True)
    raise click.exceptions.Exit(next(EXIT_CODES[v] for v in EXIT_CODES if v in verdicts))
