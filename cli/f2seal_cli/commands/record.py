"""f2seal record"""

from contextlib import ExitStack, suppress

import click

import f2seal
from f2seal_cli.commands.seal import show_sealed
from f2seal_cli.headset_options import (
    chosen_headset,
    device_options,
    ear_option,
    warn_of_another_start,
)
from f2seal_cli.live_screen import CONCERNS, live_screen
from f2seal_cli.passphrase import unlock_identity
from f2seal_cli.screen import inert, print_error, print_row, quoted
from f2seal_cli.status_line import StatusLine
from f2seal_cli.stopping import at_a_terminal, stopped_by_signals
from f2seal_cli.times import parse_time
from f2seal_cli.tsa_options import chosen_authority, tsa_options


@click.command("record")
@click.argument("out", metavar="OUT")
@device_options
@click.option("--seconds", metavar="N", help="Stop after this long: seconds, or [h:]m:ss.")
@ear_option
@click.option("--wearer", metavar="NAME", help="The enrolled guest who wears the headset.")
@click.option("--note", "notes", metavar="TEXT", multiple=True, help="Sign this text too.")
@tsa_options
def command(
    out: str,
    device: str | None,
    output: str | None,
    seconds: str | None,
    ear: str | None,
    wearer: str | None,
    notes: tuple[str, ...],
    tsa: str | None,
    no_tsa: bool,
) -> None:
    """Record through the headset into a new WAV or FLAC file, and seal it.

    Enter or Ctrl-C ends the take. After a crash, `f2seal seal OUT` seals what was recorded.
    """
    length_s = None if seconds is None else parse_time(seconds)
    f2seal.require_new_take(out, length_s)
    authority = chosen_authority(tsa, no_tsa)
    registration = f2seal.current_registration(wearer=wearer)
    headset = chosen_headset(device, output, ear)
    microphone, _ = f2seal.find_devices(headset)
    warn_of_another_start(headset, registration)
    identity = unlock_identity()

    unscored = "listening" if registration.model else "not examined: no wearer is enrolled"
    with ExitStack() as resources:
        stop = resources.enter_context(stopped_by_signals())
        keys = "Enter or Ctrl-C" if at_a_terminal() else "Ctrl-C"
        click.echo(
            f"Recording {inert(out)} from {quoted(microphone.name)}. {keys} ends it.", err=True
        )
        screen = resources.enter_context(live_screen(stop, unscored=unscored))
        status = StatusLine()
        resources.callback(status.clear)

        def sealing(stage: str, done: float, total: float | None) -> None:
            screen.close()
            with suppress(OSError):  # a terminal that was closed must not cost the seal
                status.report(stage, done, total)

        recorded = f2seal.record(
            out,
            identity,
            headset=headset,
            seconds=length_s,
            wearer=wearer,
            notes=notes,
            tsa=authority,
            stop=stop,
            watch=screen.show,
            progress=sealing,
        )
    show_sealed(str(recorded.sealed.path), recorded.sealed)
    print_row("Headset", *(CONCERNS[concern] for concern in recorded.concerns))
    if recorded.broke_off:
        print_error(f"the take broke off: {recorded.broke_off} All before that is kept and sealed.")
        raise click.exceptions.Exit(2)
