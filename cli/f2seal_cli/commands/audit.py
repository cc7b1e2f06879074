"""f2seal audit"""

import logging
import os
import re
from contextlib import AbstractContextManager, ExitStack
from datetime import timedelta
from pathlib import Path

import click

import f2seal
from f2seal import AuditReport, F2SealError, Verdict
from f2seal_cli.audit_screen import show_audit, show_history, write_records
from f2seal_cli.check_run import EXIT_CODES
from f2seal_cli.records import Style
from f2seal_cli.status_line import StatusLine
from f2seal_cli.trust_options import registration_option
from f2seal_formats import atomic_write

_UNITS_S = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LONGEST = timedelta(days=36_500)


def _period(_: click.Context, __: click.Parameter, text: str | None) -> timedelta | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,8}(?:\.\d+)?)([smhdw])", text.strip(), re.ASCII)
    if not match:
        raise click.BadParameter(f"{text!r} is not a period. Write 45s, 90m, 8h, 30d or 2w.")
    return min(timedelta(seconds=float(match[1]) * _UNITS_S[match[2]]), _LONGEST)


@click.command("audit")
@click.argument("folder", metavar="DIR", required=False)
@click.option("--log", metavar="FILE", required=True, help="The archive's log. Made if absent.")
@registration_option
@click.option("--no-speaker", is_flag=True, help="Leave the speaker out of the verdicts.")
@click.option(
    "--older-than",
    metavar="PERIOD",
    callback=_period,
    help="Pass over unchanged files that were checked within this period, such as 30d.",
)
@click.option(
    "--stop-after",
    metavar="PERIOD",
    callback=_period,
    help="Stop after this long, such as 8h. The next audit starts with what was left.",
)
@click.option("--md5", is_flag=True, help="Log the FADGI audio-only MD5 too.")
@click.option("--jobs", metavar="N", type=click.IntRange(1), help="Processes (default: all cores).")
@click.option("--cluster", metavar="ADDRESS", help="Check on this Dask scheduler's workers.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per check.")
@click.option("--csv", "as_csv", is_flag=True, help="Print one row of CSV per check.")
@click.option("--premis", metavar="OUT.xml", help="Write the checks as PREMIS 3 events.")
@click.option("--history", is_flag=True, help="Check nothing: show or export the whole log.")
def command(
    folder: str | None,
    log: str,
    registrations: tuple[str, ...],
    no_speaker: bool,
    older_than: timedelta | None,
    stop_after: timedelta | None,
    md5: bool,
    jobs: int | None,
    cluster: str | None,
    as_json: bool,
    as_csv: bool,
    premis: str | None,
    history: bool,
) -> None:
    """Check an archive, log every check, and tell what differs from the last audit.

    An audit that was cut short resumes. Exits 1 on any loss or change, and otherwise as check
    would for the whole archive.
    """
    style = Style.chosen(as_json=as_json, as_csv=as_csv)
    if cluster and jobs:
        raise click.UsageError("Choose one of --jobs and --cluster.")
    if premis and Path(premis).resolve() == Path(log).resolve():
        raise click.UsageError("--premis and --log name the same file.")
    if cluster and not os.environ.get("F2SEAL_DEBUG"):
        logging.disable()  # Dask logs a traceback for every connection that it retries
    status = StatusLine()
    opened: AbstractContextManager[AuditReport]
    if history:
        opened = f2seal.audit_history(log)
    elif folder is None:
        raise click.UsageError("Missing argument 'DIR'.")
    else:
        opened = f2seal.audit(
            folder,
            log=log,
            registrations=registrations,
            speaker=not no_speaker,
            md5=md5,
            older_than=older_than,
            stop_after=stop_after,
            jobs=jobs,
            cluster=cluster,
            progress=status.report,
        )
    with ExitStack() as resources, ExitStack() as export:
        resources.callback(status.clear)
        # Opened first, so that a bad name is refused before a night's work and not after it.
        xml = export.enter_context(atomic_write(premis)) if premis else None
        report = resources.enter_context(opened)
        status.clear()
        if xml:
            f2seal.write_premis(report, xml)
            export.close()
        write_records(report, style)
        if history:
            show_history(report, err=style is not Style.SCREEN)
            return
        if (code := _exit_code(report)) is not None:
            show_audit(report, err=style is not Style.SCREEN)
    if code is None:
        raise F2SealError("found no recordings to audit.")
    raise click.exceptions.Exit(code)


def _exit_code(report: AuditReport) -> int | None:
    if any(difference.alarming for difference in report.differences()):
        return EXIT_CODES[Verdict.FAILED]
    standing = report.standing()
    standing[Verdict.UNPROVEN] += report.tally.unknown
    return next((code for verdict, code in EXIT_CODES.items() if standing[verdict]), None)
