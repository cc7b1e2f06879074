"""Running `check` over its paths: progress, each result in the chosen style, and the summary."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import click

import f2seal
from f2seal import Finding, Skipped, Verdict
from f2seal_cli import wording
from f2seal_cli.finding_screen import show_finding
from f2seal_cli.records import Style, csv_line, print_json
from f2seal_cli.screen import inert
from f2seal_cli.status_line import StatusLine
from f2seal_cli.summary import Summary

_COLUMNS = (
    "path,verdict,audio,signer,signer_name,fingerprint,time,time_at,speaker,score,problems,message"
)


def check_paths(paths: Sequence[str], style: Style, **options: Any) -> Iterator[Finding]:
    """Print each finding and pass it on. `options` go to `f2seal.check_all`."""
    many = len(paths) > 1 or any(map(os.path.isdir, paths))
    status, summary = StatusLine(), Summary(verdict.value for verdict in reversed(Verdict))
    if style is Style.CSV:
        click.echo(_COLUMNS)
    for result in status.above(f2seal.check_all(paths, progress=status.report, **options)):
        if isinstance(result, Skipped):
            summary.skip(result)
            continue
        if style is Style.JSON:
            print_json(result.to_json())
        elif style is Style.CSV:
            click.echo(csv_line(_row(result)))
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
