"""The sound devices that PortAudio sees, and what their names give away."""

import re
from dataclasses import dataclass
from types import ModuleType

from f2seal.errors import F2SealError
from f2seal.recorder.settings import Headset

_BLUETOOTH = re.compile(r"bluetooth|bluez|hands-?free|airpods", re.IGNORECASE)
_LOUDSPEAKERS = re.compile(r"speaker|hdmi|displayport", re.IGNORECASE)
_WORN = re.compile(r"head(set|phone)|ear(phone|pod|bud)", re.IGNORECASE)


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    inputs: int
    outputs: int
    rate_hz: float
    """The rate that it prefers."""

    @property
    def bluetooth(self) -> bool:
        return bool(_BLUETOOTH.search(self.name))

    @property
    def loudspeakers(self) -> bool:
        return bool(_LOUDSPEAKERS.search(self.name)) and not _WORN.search(self.name)


def portaudio() -> ModuleType:
    """Importing sounddevice starts PortAudio, so it is left until a device is wanted."""
    try:
        import sounddevice
    except OSError as error:
        raise F2SealError(
            f"the PortAudio library cannot be loaded ({error}). On Debian or Ubuntu, run: "
            "sudo apt install libportaudio2"
        ) from error
    module: ModuleType = sounddevice
    return module


def list_devices() -> list[Device]:
    return [
        Device(
            found["index"],
            found["name"],
            found["max_input_channels"],
            found["max_output_channels"],
            found["default_samplerate"],
        )
        for found in portaudio().query_devices()
    ]


def find_devices(headset: Headset) -> tuple[Device, Device]:
    """The microphone and the earphones. It refuses earphones that are named as loudspeakers."""
    devices = list_devices()
    default_in, default_out = portaudio().default.device
    microphone = _match([d for d in devices if d.inputs], headset.device, default_in, "microphone")
    earphones = _match(
        [d for d in devices if d.outputs],
        headset.output or headset.device,
        default_out,
        "earphones",
        advice=" Name them with --output.",
    )
    if earphones.loudspeakers:
        raise F2SealError(
            f'"{earphones.name}" seems to be loudspeakers, and the probe is only ever played in a '
            "headset. Name the earphones with --output. `f2seal doctor --list` shows the devices."
        )
    return microphone, earphones


def _match(
    devices: list[Device], wanted: str | None, default: int, role: str, advice: str = ""
) -> Device:
    if wanted is None:
        found = [device for device in devices if device.number == default]
    else:
        exact = [device for device in devices if wanted in (device.name, str(device.number))]
        by_part = [device for device in devices if wanted.casefold() in device.name.casefold()]
        found = exact[:1] or ([] if wanted.isdecimal() else by_part)
    if len(found) == 1:
        return found[0]
    if found:
        names = ", ".join(f'{device.number} "{device.name}"' for device in found)
        raise F2SealError(f'"{wanted}" fits several devices: {names}. Give one\'s number.')
    named = "" if wanted is None else f' named "{wanted}"'
    raise F2SealError(
        f"found no {role}{named}. Is the headset plugged in?{advice} "
        "`f2seal doctor --list` shows the devices."
    )
