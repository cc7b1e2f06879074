"""What `audit` prints: what differs, what is still wrong, and the counts."""

import json
from collections.abc import Iterable
from functools import partial
from itertools import islice

import click

from f2seal import AuditReport, Difference, LoggedCheck, Verdict
from f2seal_cli.records import Style, csv_line, print_json
from f2seal_cli.screen import inert, quoted
from f2seal_cli.summary import counted
from f2seal_cli.times import format_stretch

_HEADINGS = {
    Difference.MISSING: "Missing",
    Difference.FAILING: "Newly failing",
    Difference.STRIPPED: "Stripped of a seal",
    Difference.RESEALED: "Sealed anew",
    Difference.CHANGED: "Changed",
    Difference.MOVED: "Moved",
    Difference.RESTORED: "Restored",
    Difference.NEW: "New",
}
_NEW_SHOWN = 20  # a first audit finds every file new
_EDITS_SHOWN = 5
_FOUND = ("verdict", "audio", "signer", "signer_name", "fingerprint", "time", "speaker")
_DETAILS = ("problems", "message", "edits", "seals", "size", "sha256", "md5")
_COLUMNS = ("path", "run", "at", "differences", "moved_from", *_FOUND, *_DETAILS)


def show_audit(report: AuditReport, *, err: bool) -> None:
    echo = partial(click.echo, err=err)
    differences, tally = report.differences(), report.tally
    if report.resumed:
        echo(f"Resumed the audit that began {report.runs[-1].started}.\n")
    if len(report.runs) > 1:
        echo(f"This also covers {counted(len(report.runs) - 1, 'audit')} never reported.\n")
    for difference, heading in _HEADINGS.items():
        number = differences[difference]
        shown = min(number, _NEW_SHOWN) if difference is Difference.NEW else number
        checks = islice(report.differing(difference), shown)
        _section(f"{heading} ({number:,})", (_line(check, difference) for check in checks), err)
        if number > shown:
            echo(f"  and {number - shown:,} more; --history --csv lists them")
        if number:
            echo()
    told = partial(_told_above, report)
    others = (_standing_line(check) for check in report.unverified() if not told(check))
    links = (inert(path) for (path,) in tally.links)
    for heading, lines in (("Also not verified", others), ("Links that were not followed", links)):
        if _section(heading, lines, err):
            echo()

    text = f"Checked {counted(report.checked(), 'recording')}."
    if tally.not_audio:
        text += f" Skipped {counted(tally.not_audio, 'file')} with no audio."
    if tally.postponed:
        text += f" Time ran out with {counted(tally.postponed, 'file')} left for the next audit."
    echo(text)
    echo(_standing(report))
    changes = ", ".join(
        f"{differences[d]:,} {_HEADINGS[d].lower()}" for d in _HEADINGS if differences[d]
    )
    echo(f"{_answer(report, differences)}{': ' if changes else ''}{changes}.")


def _answer(report: AuditReport, differences: Iterable[Difference]) -> str:
    if any(difference.alarming for difference in differences):
        return click.style("LOSS OR CHANGE", fg="red", bold=True)
    standing = report.standing()
    if any(standing[name] for name in (Verdict.FAILED, Verdict.ERROR, Difference.MISSING)):
        return "Earlier losses stand, and there is no further loss or change"
    return "No loss or change"


def show_history(report: AuditReport, *, err: bool) -> None:
    for run in report.runs:
        end = f"to {run.finished}" if run.finished else "unfinished"
        click.echo(
            f"Audit {run.id}  {inert(run.started)} {inert(end)}  {inert(run.folder)}", err=err
        )
    click.echo(f"{counted(report.checked(), 'check')} logged. {_standing(report)}", err=err)


def write_records(report: AuditReport, style: Style) -> None:
    if style is Style.SCREEN:
        return
    if style is Style.CSV:
        click.echo(csv_line(_COLUMNS))
    for check in report.checks():
        found = (getattr(check.found, name) for name in (*_FOUND, *_DETAILS))
        differences = " ".join(check.differences)
        row = (check.path, check.run, check.found.at, differences, check.moved_from, *found)
        if style is Style.CSV:
            click.echo(csv_line(row))
            continue
        record = dict(zip(_COLUMNS, row, strict=True))
        record.update(
            differences=check.differences,
            problems=check.found.problems.split(),
            seals=check.found.seals.split(),
            edits=json.loads(check.found.edits or "[]"),
            md5=check.found.md5 or None,
        )
        print_json(record)


def _section(heading: str, lines: Iterable[str], err: bool) -> bool:
    shown = False
    for line in lines:
        click.echo(f"  {line}" if shown else f"{heading}:\n  {line}", err=err)
        shown = True
    return shown


def _told_above(report: AuditReport, check: LoggedCheck) -> bool:
    explained = {Difference.MISSING, Difference.FAILING, Difference.STRIPPED}
    return check.run >= report.first_run and not explained.isdisjoint(check.differences)


def _line(check: LoggedCheck, difference: Difference) -> str:
    found, path = check.found, inert(check.path)
    match difference:
        case Difference.MISSING | Difference.FAILING:
            return f"{path}: {_why(check)}"
        case Difference.RESEALED:
            signer = quoted(found.signer_name) if found.signer_name else "an untrusted signer"
            return f"{path}: now {found.verdict}, sealed by {signer}"
        case Difference.CHANGED if found.sha256:
            return f"{path}: its bytes differ from those at the last audit"
        case Difference.CHANGED:
            return (
                f"{path}: the same seal, but other parts of the audio, or a timestamp or "
                f"countersignature less (audio {found.audio}, time {found.time})"
            )
        case Difference.MOVED:
            return f"{inert(check.moved_from)} -> {path}"
    return path


def _standing_line(check: LoggedCheck) -> str:
    return f"{inert(check.found.verdict).upper():<8}  {inert(check.path)}: {_why(check)}"


def _why(check: LoggedCheck) -> str:
    edits = json.loads(check.found.edits or "[]")
    where = [f"{e['kind']} {format_stretch(e['start'], e['end'])}" for e in edits[:_EDITS_SHOWN]]
    if len(edits) > _EDITS_SHOWN:
        where.append(f"and {len(edits) - _EDITS_SHOWN:,} more")
    return inert(check.found.message + (f" ({', '.join(where)})" if where else ""))


def _standing(report: AuditReport) -> str:
    standing = report.standing()
    order = [*reversed(Verdict), Difference.MISSING]
    parts = ", ".join(f"{standing[name]:,} {name}" for name in order if standing[name])
    return f"The log holds {counted(standing.total(), 'recording')}{': ' if parts else ''}{parts}."
