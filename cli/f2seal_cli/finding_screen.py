"""The screen of `check`: the answer, the four answers behind it, and a timeline."""

import click

from f2seal import Finding, Verdict
from f2seal.wording.answers import answers, headline
from f2seal.wording.timeline import Moment
from f2seal.wording.timeline import audio_moments as audio_moments
from f2seal.wording.timeline import span_moments as span_moments
from f2seal_cli.screen import inert, print_row
from f2seal_cli.times import format_stretch

_COLOURS = {
    Verdict.VERIFIED: "green",
    Verdict.PARTIAL: "cyan",
    Verdict.UNPROVEN: "yellow",
    Verdict.FAILED: "red",
    Verdict.ERROR: "magenta",
}


def show_finding(finding: Finding, *, brief: bool = False) -> None:
    """With `brief`, a verified file gets its first line alone."""
    error = finding.verdict is Verdict.ERROR
    click.echo(f"{_verdict(finding)} {inert(finding.path)}: {headline(finding)}", err=error)
    if error or (brief and finding.verdict is Verdict.VERIFIED):
        return
    _show_answers(finding)
    for other in finding.other_seals:
        click.echo(f"\n  Another seal on this file: {_verdict(other)}, {headline(other)}")
        _show_answers(other)
    if brief:
        click.echo()


def show_timeline(moments: list[Moment]) -> None:
    rows = [(format_stretch(start, end), words) for start, end, words in sorted(moments)]
    width = max((len(when) for when, _ in rows), default=0)
    print_row("Timeline", *(f"{when:<{width}}  {words}" for when, words in rows))


def _verdict(finding: Finding) -> str:
    return click.style(finding.verdict.upper(), fg=_COLOURS[finding.verdict], bold=True)


def _show_answers(finding: Finding) -> None:
    click.echo()
    for label, lines in answers(finding).items():
        print_row(label, *lines)
    if moments := audio_moments(finding) + span_moments(finding.speaker.spans):
        click.echo()
        show_timeline(moments)
