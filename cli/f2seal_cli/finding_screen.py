"""The screen of `check`: the answer, the four answers behind it, and a timeline."""

from collections.abc import Iterable

import click

from f2seal import AudioStatus, Code, Finding, Place, Span, Verdict
from f2seal_cli import wording
from f2seal_cli.screen import inert, print_row, quoted
from f2seal_cli.times import format_stretch

_COLOURS = {
    Verdict.VERIFIED: "green",
    Verdict.PARTIAL: "cyan",
    Verdict.UNPROVEN: "yellow",
    Verdict.FAILED: "red",
    Verdict.ERROR: "magenta",
}
_SAID_IN_THE_ANSWERS = {
    Code.AUDIO_ALTERED,
    Code.AUDIO_EXCERPT,
    Code.AUDIO_DERIVED,
    Code.SPEAKER_NOT_ATTESTED,
}
_PLACES: dict[Place, list[str]] = {
    Place.EMBEDDED: [],
    Place.SIDECAR: ["From the sidecar beside the file."],
    Place.GIVEN: ["The one given with --seal. Any seal of the file's own was not examined."],
}
_Moment = tuple[float, float, str]


def show_finding(finding: Finding, *, brief: bool = False) -> None:
    """With `brief`, a verified file gets its first line alone."""
    error = finding.verdict is Verdict.ERROR
    click.echo(f"{_verdict(finding)} {inert(finding.path)}: {wording.headline(finding)}", err=error)
    if error or (brief and finding.verdict is Verdict.VERIFIED):
        return
    _show_answers(finding)
    for other in finding.other_seals:
        click.echo(f"\n  Another seal on this file: {_verdict(other)}, {wording.headline(other)}")
        _show_answers(other)
    if brief:
        click.echo()


def span_moments(spans: Iterable[Span]) -> list[_Moment]:
    sealed_only = " (as sealed; not recomputed)"
    return [
        (s.start_s, s.end_s, wording.SPANS[s.finding] + ("" if s.recomputed else sealed_only))
        for s in spans
    ]


def show_timeline(moments: list[_Moment]) -> None:
    rows = [(format_stretch(start, end), words) for start, end, words in sorted(moments)]
    width = max((len(when) for when, _ in rows), default=0)
    print_row("Timeline", *(f"{when:<{width}}  {words}" for when, words in rows))


def _verdict(finding: Finding) -> str:
    return click.style(finding.verdict.upper(), fg=_COLOURS[finding.verdict], bold=True)


def _show_answers(finding: Finding) -> None:
    click.echo()
    print_row("Audio", wording.audio_answer(finding))
    print_row("Signer", *wording.signer_answer(finding))
    print_row("Time", *wording.time_answer(finding.time))
    print_row("Speaker", *wording.speaker_answer(finding))
    if finding.seal:
        print_row("Seal", *_PLACES[finding.seal.place])
        print_row("Notes", *(f"The signer wrote: {quoted(note)}" for note in finding.seal.notes))
        print_row("Events", *map(wording.event_words, finding.seal.events))
    print_row("Custody", *wording.custody_answer(finding.countersignatures))
    problems = [inert(p.message) for p in finding.problems if p.code not in _SAID_IN_THE_ANSWERS]
    print_row("Beware", *problems)
    if moments := audio_moments(finding) + span_moments(finding.speaker.spans):
        click.echo()
        show_timeline(moments)


def audio_moments(finding: Finding) -> list[_Moment]:
    audio = finding.audio
    moments = [(c.start_s, c.end_s, wording.change_words(c)) for c in audio.changes]
    if audio.changes and not finding.speaker.spans:
        state = "from the master" if audio.status is AudioStatus.DERIVED else "intact"
        for stretch in audio.proven:
            sealed = format_stretch(stretch.sealed_start_s, stretch.sealed_end_s)
            moments.append((stretch.start_s, stretch.end_s, f"{state} (sealed {sealed})"))
    return moments
