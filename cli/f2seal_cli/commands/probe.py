"""f2seal probe"""

import click

import f2seal
from f2seal_cli.screen import inert, print_row
from f2seal_cli.times import format_time, parse_time


@click.command("probe")
@click.argument("out", metavar="OUT.wav")
@click.option("--seconds", default="600", metavar="N", show_default=True, help="How long it plays.")
@click.option(
    "--ear",
    type=click.Choice(["left", "right"]),
    default="right",
    show_default=True,
    help="The ear opposite the microphone's boom.",
)
def command(out: str, seconds: str, ear: str) -> None:
    """Write the plain probe, to play in the headset while any recorder takes its microphone."""
    length_s = parse_time(seconds)
    f2seal.write_probe(out, length_s, ear=ear)
    click.echo(f"Wrote {inert(out)} ({format_time(length_s)}, {ear} ear)")
    print_row("Play", "In the headset, never through loudspeakers. Start at a low volume.")
    print_row("Record", "Its microphone, as WAV or FLAC at 48 or 96 kHz, with no voice processing.")
