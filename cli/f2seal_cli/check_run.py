"""Running `check` over its paths: progress, each result in the chosen style, and the summary."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import f2seal
from f2seal import Finding, Skipped, Verdict
from f2seal_cli import wording
from f2seal_cli.finding_screen import show_finding
from f2seal_cli.records import Style, csv_line, print_json
from f2seal_cli.screen import echo, inert
from f2seal_cli.status_line import StatusLine
from f2seal_cli.summary import Summary

# With several files, the first of these that occurs decides.
EXIT_CODES = {
    Verdict.FAILED: 1,
    Verdict.ERROR: 2,
    Verdict.UNPROVEN: 3,
    Verdict.PARTIAL: 4,
    Verdict.VERIFIED: 0,
}
_COLUMNS = (
    "path,verdict,audio,signer,signer_name,fingerprint,time,time_at,speaker,score,problems,message"
)


def run_check(
    paths: tuple[str, ...],
    *,
    registrations: tuple[str, ...],
    roots: tuple[str, ...],
    seal: str | None,
    no_speaker: bool,
    as_json: bool,
    ahead: f2seal.HeadStart | None,
    as_csv: bool = False,
    report: str | None = None,
    jobs: int | None = None,
) -> int:
    """Gives the exit code."""
    style = Style.chosen(as_json=as_json, as_csv=as_csv)
    trust = f2seal.Trust(registrations, roots=roots)
    options: dict[str, Any] = {"seal": seal, "speaker": not no_speaker}
    pending = None
    if report is not None:
        pending = f2seal.PendingReport(
            paths[0], report, registrations=registrations, roots=roots, **options
        )
    verdicts = set()
    findings = _check_paths(paths, style, jobs=jobs, registrations=trust, ahead=ahead, **options)
    for finding in findings:
        verdicts.add(finding.verdict)
        if pending:
            pending.write(finding)
            echo(f"Wrote the report {inert(report)}", err=True)
    return next(code for verdict, code in EXIT_CODES.items() if verdict in verdicts)


def _check_paths(paths: Sequence[str], style: Style, **options: Any) -> Iterator[Finding]:
    """Print each finding and pass it on. `options` go to `f2seal.check_all`."""
    many = len(paths) > 1 or any(map(os.path.isdir, paths))
    status, summary = StatusLine(), Summary(verdict.value for verdict in reversed(Verdict))
    if style is Style.CSV:
        echo(_COLUMNS)
    for result in status.above(f2seal.check_all(paths, progress=status.report, **options)):
        if isinstance(result, Skipped):
            summary.skip(result)
            continue
        if style is Style.JSON:
            print_json(result.to_json())
        elif style is Style.CSV:
            echo(csv_line(_row(result)))
        else:
            show_finding(result, brief=many)
        verdict = result.verdict
        summary.count(verdict.value, None if verdict is Verdict.VERIFIED else _line(result))
        yield result
    if many:
        summary.show(err=style is not Style.SCREEN)
    summary.require_recordings("check")


def _line(finding: Finding) -> str:
    return f"{inert(finding.path)}: {wording.headline(finding)}"


def _row(finding: Finding) -> tuple[object, ...]:
    signer, at, score = finding.signer, finding.time.at, finding.speaker.score
    return (
        str(finding.path),
        finding.verdict,
        finding.audio.status,
        signer.status,
        signer.name,
        signer.fingerprint,
        finding.time.status,
        at and f"{at:%Y-%m-%dT%H:%M:%SZ}",
        finding.speaker.status,
        score and round(score, 3),
        " ".join(problem.code for problem in finding.problems),
        wording.headline(finding),
    )
