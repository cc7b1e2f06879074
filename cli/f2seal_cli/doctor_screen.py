"""The screens of `doctor`: the devices, what to do during the test, and what to change."""

from collections.abc import Sequence
from typing import Self

import click
from rich.console import Console
from rich.live import Live
from rich.text import Text

from f2seal import Device, Diagnosis, Fault, Headset, Quality, Trial
from f2seal_cli.screen import inert, print_row, quoted

_ADVICE = {
    Fault.SILENCE: (
        "The microphone gives pure silence. Unmute it, and allow this terminal to use it "
        "(macOS: System Settings, Privacy & Security, Microphone)."
    ),
    Fault.LOUDSPEAKERS: (
        "The probe seems to come from loudspeakers, so it was stopped. Plug the headset in and put "
        "it on, or name its earphones with --output."
    ),
    Fault.BLUETOOTH: (
        "This is a Bluetooth headset, and their microphones cannot carry the probe. Use a cable."
    ),
    Fault.NARROWBAND: (
        "The microphone passes nothing as high as the probe. Bluetooth and voice processing both "
        "do that. Use a cable, set the device to 48 kHz, and turn off its enhancements."
    ),
    Fault.NO_PROBE: (
        "The probe is not heard, even at its highest level. Check that the earphones are not "
        "muted, prop the ear pad open towards the mouth with spacers, and turn off echo "
        "cancellation and noise suppression."
    ),
    Fault.FAINT_PROBE: (
        "The probe is too faint: {value:.0f} dB above the noise. Widen the gap at the ear pad and "
        "bring the microphone nearer to the lips, before you raise the system's volume."
    ),
    Fault.VOICE_PROCESSING: (
        "The probe was heard at first and then removed, as voice processing does. Turn off echo "
        "cancellation, noise suppression and voice isolation for this microphone."
    ),
    Fault.DRIFT: (
        "The earphones and the microphone keep different time ({value:+.0f} ppm). Plug both into "
        "one sound card."
    ),
    Fault.CLIPPING: "Your voice clips. Turn the microphone down, or move it out of your breath.",
    Fault.DROPOUTS: (
        "The device lost sound during the test. Close other programs, turn off any noise gate, "
        "and try another USB port."
    ),
    Fault.WEAK_BAND: (
        "Little comes through near {value:,.0f} Hz, so findings will be less sure. Turn off any "
        "equaliser; a headset that reaches 20 kHz does better."
    ),
    Fault.AUTOMATIC_GAIN: (
        "The gain moves by {value:.0f} dB, as automatic gain control does. It works, but it works "
        "better with that turned off."
    ),
    Fault.NO_VOICE: (
        "No voice was heard, so clipping and automatic gain were not tested. If you did talk, "
        "turn the microphone up."
    ),
}


class Coach:
    """Tells the wearer, on standard error, when to keep quiet and when to talk."""

    def __init__(self, microphone: Device) -> None:
        self._line = Live(console=Console(stderr=True), auto_refresh=False, transient=True)
        self._talking = False
        click.echo(f"\nTesting {quoted(microphone.name)}. Wear it, and keep quiet.", err=True)
        click.echo("If you hear a whine, press Ctrl-C, and try --start-khz 16.", err=True)

    def tell(self, trial: Trial) -> None:
        if trial.talk_s is None:
            self._show(f"Trying {trial.level_db:.0f} dB in the {trial.ear} ear")
            return
        if not self._talking:
            self._talking = True
            self._line.console.print(Text("Now count aloud, in your usual voice.", "bold"))
        self._show(f"{trial.talk_s} s left")

    def _show(self, text: str) -> None:
        self._line.update(Text(f"  {text}"), refresh=True)

    def __enter__(self) -> Self:
        self._line.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._line.stop()


def show_devices(devices: Sequence[Device]) -> None:
    click.echo("Sound devices" if devices else "There are no sound devices.")
    for device in devices:
        roles = ["microphone"] * bool(device.inputs) + ["output"] * bool(device.outputs)
        roles += ["Bluetooth"] * device.bluetooth + ["loudspeakers"] * device.loudspeakers
        print_row(str(device.number), f"{inert(device.name)} ({', '.join(roles)})")


def show_diagnosis(diagnosis: Diagnosis, *, asked: Headset) -> None:
    headset = diagnosis.headset
    answer, colour = ("READY", "green") if diagnosis.usable else ("NOT READY", "red")
    click.echo(f"\n{click.style(answer, fg=colour, bold=True)} {quoted(diagnosis.microphone.name)}")
    if diagnosis.snr_db is not None:
        band = f"{headset.start_hz / 1000:g} to {headset.probe.high_hz / 1000:g} kHz"
        print_row(
            "Probe", f"{band}, {headset.ear} ear, at {headset.level_db:.0f} dB of full scale."
        )
        if headset.ear is not asked.ear:
            print_row("", f"The {asked.ear} ear was not heard. Wear the boom on the {asked.ear}.")
        quality = Quality.of(diagnosis.snr_db).capitalize()
        print_row("Echo", f"{quality}: {diagnosis.snr_db:.0f} dB above the noise.")
        parts = (f"{hz / 1000:.1f} kHz {round(db)}" for hz, db in diagnosis.response_db)
        print_row("Band", ", ".join(parts) + " dB")
        print_row("Voice", f"Peaks at {round(diagnosis.peak_db)} dB of full scale.")
        print_row("Gain", f"Moves by {diagnosis.gain_swing_db:.1f} dB.")
        print_row("Clocks", f"{abs(diagnosis.drift_ppm or 0):.0f} ppm apart.")
    for symptom in diagnosis.symptoms:
        label = "Beware" if symptom.tolerable else "Change"
        print_row(label, _ADVICE[symptom.fault].format(value=symptom.value))
