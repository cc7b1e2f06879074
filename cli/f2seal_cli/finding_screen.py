"""The screen of `check`: the answer, the four answers behind it, and a timeline."""

import sys

from f2seal import Finding, Verdict
from f2seal.wording.answers import answers, headline
from f2seal.wording.timeline import Moment
from f2seal.wording.timeline import audio_moments as audio_moments
from f2seal.wording.timeline import span_moments as span_moments
from f2seal.wording.times import format_stretch
from f2seal_cli.screen import echo, inert, print_row

_ANSI_COLOURS = {
    Verdict.VERIFIED: 32,  # green
    Verdict.PARTIAL: 36,  # cyan
    Verdict.UNPROVEN: 33,  # yellow
    Verdict.FAILED: 31,  # red
    Verdict.ERROR: 35,  # magenta
}


def show_finding(finding: Finding, *, brief: bool = False) -> None:
    """With `brief`, a verified file gets its first line alone."""
    error = finding.verdict is Verdict.ERROR
    echo(f"{_verdict(finding, err=error)} {inert(finding.path)}: {headline(finding)}", err=error)
    if error or (brief and finding.verdict is Verdict.VERIFIED):
        return
    _show_answers(finding)
    for other in finding.other_seals:
        echo(f"\n  Another seal on this file: {_verdict(other)}, {headline(other)}")
        _show_answers(other)
    if brief:
        echo()


def show_timeline(moments: list[Moment]) -> None:
    rows = [(format_stretch(start, end), words) for start, end, words in sorted(moments)]
    width = max((len(when) for when, _ in rows), default=0)
    print_row("Timeline", *(f"{when:<{width}}  {words}" for when, words in rows))


def _verdict(finding: Finding, *, err: bool = False) -> str:
    """Bold and coloured, on a terminal."""
    stream, word = sys.stderr if err else sys.stdout, finding.verdict.upper()
    if not stream.isatty():
        return word
    return f"\x1b[{_ANSI_COLOURS[finding.verdict]}m\x1b[1m{word}\x1b[0m"


def _show_answers(finding: Finding) -> None:
    echo()
    for label, lines in answers(finding).items():
        print_row(label, *lines)
    if moments := audio_moments(finding) + span_moments(finding.speaker.spans):
        echo()
        show_timeline(moments)
