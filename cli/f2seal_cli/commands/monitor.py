"""f2seal monitor"""

from contextlib import closing

import click

import f2seal
from f2seal_cli.headset_options import (
    chosen_headset,
    device_options,
    ear_option,
    warn_of_another_start,
)
from f2seal_cli.live_screen import FINDING_COLOURS, clock, live_screen
from f2seal_cli.records import print_json
from f2seal_cli.screen import quoted
from f2seal_cli.stopping import at_a_terminal, stopped_by_signals
from f2seal_cli.times import parse_time
from f2seal_cli.wording import SPANS


@click.command("monitor")
@device_options
@click.option("--seconds", metavar="N", help="Stop after this long: seconds, or [h:]m:ss.")
@ear_option
@click.option("--wearer", metavar="NAME", help="The enrolled guest who wears the headset.")
@click.option(
    "--warn-after",
    metavar="N",
    type=click.IntRange(1),
    default=3,
    show_default=True,
    help="Segments in a row that are not the wearer's.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per segment.")
def command(
    device: str | None,
    output: str | None,
    seconds: str | None,
    ear: str | None,
    wearer: str | None,
    warn_after: int,
    as_json: bool,
) -> None:
    """Say of every five seconds whether the wearer spoke them live. No audio is saved."""
    length_s = None if seconds is None else parse_time(seconds)
    registration = f2seal.current_registration(wearer=wearer)
    headset = chosen_headset(device, output, ear)
    with stopped_by_signals() as stop:
        segments = f2seal.monitor(
            registration,
            headset=headset,
            seconds=length_s,
            warn_after=warn_after,
            stop=stop,
            watch=lambda status: screen.show(status),
        )
        warn_of_another_start(headset, registration)
        keys = "Enter or Ctrl-C" if at_a_terminal() else "Ctrl-C"
        name = quoted(registration.wearer or "")
        click.echo(f"Listening for {name}. Nothing is saved. {keys} ends it.", err=True)
        with live_screen(stop) as screen, closing(segments):
            for segment in segments:
                with screen.cleared():
                    (_print_json if as_json else _show)(segment)


def _show(segment: f2seal.Segment) -> None:
    glance = segment.glance
    finding = click.style(SPANS[glance.finding], fg=FINDING_COLOURS.get(glance.finding))
    click.echo(f"{clock(glance.start_s)} to {clock(glance.end_s)}  {finding}")
    if segment.warning and glance.finding is f2seal.SpanFinding.NOT_LIVE:
        warning = f"WARNING: {segment.denials} segments in a row were not the wearer speaking."
        click.secho(warning, fg="red", bold=True)


def _print_json(segment: f2seal.Segment) -> None:
    glance = segment.glance
    print_json(
        {
            "start": glance.start_s,
            "end": glance.end_s,
            "finding": glance.finding.value,
            "score": glance.score,
            "denials": segment.denials,
            "warning": segment.warning,
            "concerns": [concern.value for concern in segment.concerns],
        }
    )
