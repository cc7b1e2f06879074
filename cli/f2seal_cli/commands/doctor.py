"""f2seal doctor"""

from dataclasses import replace

import click

import f2seal
from f2seal_cli.doctor_screen import Coach, show_devices, show_diagnosis
from f2seal_cli.headset_options import chosen_headset, device_options, ear_option, start_option
from f2seal_cli.screen import inert, print_row


@click.command("doctor")
@device_options
@ear_option
@start_option
@click.option("--list", "list_only", is_flag=True, help="List the devices, and play nothing.")
def command(
    device: str | None, output: str | None, ear: str | None, start_khz: int | None, list_only: bool
) -> None:
    """List the sound devices, test the headset, and save the lowest probe level that works.

    Put the headset on first. It exits 0 if the headset is fit to record with, and 1 if not.
    """
    show_devices(f2seal.list_devices())
    if list_only:
        return
    saved, headset = f2seal.Headset.saved(), chosen_headset(device, output, ear, start_khz)
    microphone, _ = f2seal.find_devices(headset)
    with Coach(microphone) as coach:
        diagnosis = f2seal.examine_headset(headset, either_ear=ear is None, watch=coach.tell)
    show_diagnosis(diagnosis, asked=headset)
    if not diagnosis.usable:
        print_row("Next", "Put that right, and run `f2seal doctor` again. Nothing was saved.")
        raise click.exceptions.Exit(1)
    # By name, since a device's number changes as others come and go.
    found = replace(
        diagnosis.headset, device=diagnosis.microphone.name, output=diagnosis.earphones.name
    )
    path = found.save()
    print_row("Saved", f"In {inert(path)}. Leave the system's volume where it is now.")
    if saved.device and (saved.ear, saved.start_hz) != (found.ear, found.start_hz):
        print_row("Next", "The probe has changed, so enrol again: `f2seal enroll --afresh`.")
    else:
        print_row("Next", "`f2seal enroll`, once; then `f2seal record OUT.wav`.")
