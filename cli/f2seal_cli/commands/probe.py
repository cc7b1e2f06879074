"""f2seal probe"""

import click

import f2seal
from f2seal_cli.headset_options import chosen_headset, ear_option, start_option
from f2seal_cli.screen import inert, print_row
from f2seal_cli.times import format_time, parse_time


@click.command("probe")
@click.argument("out", metavar="OUT.wav")
@click.option("--seconds", default="600", metavar="N", show_default=True, help="How long it plays.")
@ear_option
@start_option
@click.option("--phone", is_flag=True, help="The 16-24 kHz probe of the vocallock engine.")
def command(out: str, seconds: str, ear: str | None, start_khz: int | None, phone: bool) -> None:
    """Write the plain probe, to play in the headset while any recorder takes its microphone."""
    length_s = parse_time(seconds)
    if phone:
        if start_khz:
            raise click.UsageError("--start-khz is for a headset. A phone's probe starts at 16.")
        _write_for_a_phone(out, length_s, f2seal.Ear(ear or f2seal.Ear.RIGHT))
        return
    headset = chosen_headset(ear=ear, start_khz=start_khz)
    f2seal.write_probe(out, length_s, headset=headset)
    how = f"{headset.ear} ear, from {headset.start_hz / 1000:g} kHz, at {headset.level_db:.0f} dB"
    click.echo(f"Wrote {inert(out)} ({format_time(length_s)}, {how})")
    print_row("Play", "In the headset, never through loudspeakers. Start at a low volume.")
    print_row("Record", "Its microphone, as WAV or FLAC at 48 or 96 kHz, with no voice processing.")


def _write_for_a_phone(out: str, length_s: float, channel: f2seal.Ear) -> None:
    # One channel only: a phone in stereo would play it from the earpiece too.
    setting = f2seal.Headset(ear=channel)
    f2seal.write_probe(out, length_s, headset=setting, probe=f2seal.PHONE_PROBE)
    how = f"{channel} channel, 16 to 24 kHz, at {setting.level_db:.0f} dB"
    click.echo(f"Wrote {inert(out)} ({format_time(length_s)}, {how})")
    print_row("Play", "From the phone's bottom edge, 4 to 8 cm before the lips. Start quietly.")
    print_row("Record", "On that phone, as WAV or FLAC at 48 or 96 kHz, with no voice processing.")
