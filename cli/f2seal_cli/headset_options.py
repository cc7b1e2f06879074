"""The options that choose a headset, laid over what `doctor` saved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import click

import f2seal
from f2seal_cli.screen import print_error

_Command = TypeVar("_Command", bound=Callable[..., None])

ear_option = click.option(
    "--ear",
    type=click.Choice(["left", "right"]),
    help="The ear opposite the microphone's boom (default: as saved, or right).",
)
start_option = click.option(
    "--start-khz",
    type=click.Choice([15, 16]),
    help="Where the probe starts; 16 for ears that hear it (default: as saved, or 15).",
)


def device_options(command: _Command) -> _Command:
    device = click.option("--device", metavar="NAME", help="Part of its name, or its number.")
    output = click.option("--output", metavar="NAME", help="Earphones that are a device apart.")
    return device(output(command))


def chosen_headset(
    device: str | None = None,
    output: str | None = None,
    ear: str | None = None,
    start_khz: int | None = None,
) -> f2seal.Headset:
    saved = f2seal.Headset.saved()
    given: dict[str, Any] = {
        "output": output,
        "ear": ear,
        "start_hz": start_khz and start_khz * 1000,
    }
    if device and (device.isdecimal() or device.casefold() not in (saved.device or "").casefold()):
        # A level that was right for one headset may be too loud in another.
        level_db = min(saved.level_db, f2seal.Headset().level_db)
        saved = replace(saved, device=device, output=None, level_db=level_db)
    return replace(saved, **{name: value for name, value in given.items() if value is not None})


def warn_of_another_start(headset: f2seal.Headset, registration: f2seal.Registration) -> None:
    if registration.model and registration.model.probe.low_hz < headset.start_hz:
        print_error(
            f"the probe will start at {registration.model.probe.low_hz / 1000:g} kHz, as it did "
            f"at enrolment. To start at {headset.start_hz / 1000:g} kHz, run `f2seal enroll` again."
        )
