"""f2seal enroll"""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import f2seal
import f2seal_models
from f2seal.speaker.findings import FACE_BLIND, FACE_BLIND_ENGINES
from f2seal_cli.guided import record_rounds
from f2seal_cli.headset_options import chosen_headset, device_options, ear_option, start_option
from f2seal_cli.passphrase import unlock_identity
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import inert, print_row, quoted
from f2seal_cli.stopping import at_a_terminal
from f2seal_cli.times import parse_time

ROUNDS = 8
MIN_ROUND_S, MAX_ROUND_S = 12, 600
TRAINING_DEVICE = re.compile(r"cpu|cuda(:\d+)?")
_MOSTLY_UNPROVEN = (
    "Most of the wearer's own clips were not shown live, so many takes will be unproven. The echo "
    "shows this face only faintly: move the microphone nearer the lips, or try the other ear or "
    "another headset, and enrol again."
)


@click.command("enroll")
@click.argument("captures", metavar="[CAPTURE...]", nargs=-1)
@click.option(
    "--engine",
    type=click.Choice(list(f2seal_models.ENGINES)),
    default=f2seal_models.DEFAULT_ENGINE,
    show_default=True,
)
@click.option("--wearer", metavar="NAME", help="Enrol a guest, not yourself.")
@start_option
@device_options
@ear_option
@click.option("--prompts", metavar="FILE", help="Read these sentences, in any language, instead.")
@click.option("--rounds", metavar="N", type=click.IntRange(1, 50), help="Wearings to add [8].")
@click.option("--seconds", metavar="N", help="End a round after this long, if not by Enter [120].")
@click.option("--afresh", is_flag=True, help="Delete the wearings kept from earlier rounds.")
@click.option("--preset", type=click.Choice(["full", "small"]), help="f2key: its size [full].")
@click.option("--epochs", metavar="N", type=float, help="f2key: how long to train [200].")
@click.option("--train-seconds", metavar="N", type=float, help="f2key: or for this long.")
@click.option(
    "--other",
    "others",
    metavar="CAPTURE",
    type=click.Path(exists=True, dir_okay=False),
    multiple=True,
    help="f2key: another person's capture, to pretrain on; repeat it [simulated people].",
)
@click.option("--checkpoint", metavar="FILE", help="f2key: keep training here, and resume from it.")
def command(
    captures: tuple[str, ...],
    engine: str,
    wearer: str | None,
    start_khz: int | None,
    device: str | None,
    output: str | None,
    ear: str | None,
    prompts: str | None,
    rounds: int | None,
    seconds: str | None,
    afresh: bool,
    **training: Any,
) -> None:
    """Learn how a wearer's face moves with their speech, and make a new registration.

    With no CAPTURE, it guides you through eight rounds of reading aloud in the headset. Or give
    one capture for each wearing of the headset: four to eight, with one to five minutes
    of talking in all. Seals made before still check against their own registration.

    The f2key engine trains on a GPU with `--device cuda`.
    """
    options = {name: value for name, value in training.items() if value not in (None, ())}
    if device and TRAINING_DEVICE.fullmatch(device):
        options["device"], device = device, None
    if options and engine != "f2key":
        raise click.UsageError("The options for training, and --device cuda, need --engine f2key.")
    if captures and any((device, output, ear, prompts, rounds, seconds, afresh)):
        raise click.UsageError("With CAPTURE, the options for recording by headset do not apply.")
    if f2seal_models.ENGINES[engine].by_phone and (start_khz or not captures):
        raise click.UsageError(
            f"The {engine} engine learns from three captures that a phone made while it played "
            "`f2seal probe --phone`. Name them, without --start-khz."
        )
    if wearer is not None:
        f2seal.require_name(wearer)
    headset = chosen_headset(device, output, ear, start_khz)
    if captures:
        identity = unlock_identity()
        name = identity.name if wearer is None else wearer
        _enroll(identity, captures, name, engine, headset, options)
        return

    if engine == "f2key":  # now, and not after all the rounds
        from f2seal_models.f2key.options import require_length, training_device

        require_length(options.get("epochs"), options.get("train_seconds"))
        training_device(options.get("device", "cpu"))
    sentences = f2seal.read_prompts(prompts)
    if not MIN_ROUND_S <= (round_s := parse_time(seconds or "120")) <= MAX_ROUND_S:
        raise click.UsageError(f"A round lasts {MIN_ROUND_S} to {MAX_ROUND_S} seconds.")
    if not at_a_terminal():
        raise f2seal.F2SealError(
            "guided enrolment needs a terminal. Without one, name the captures to learn from."
        )
    f2seal.find_devices(headset)
    identity = unlock_identity()
    name = identity.name if wearer is None else wearer
    wearings = f2seal.Wearings(name, headset)
    if afresh:
        wearings.delete()
    click.echo(f"Enrolling {quoted(name)}", err=True)
    record_rounds(wearings, headset, sentences, rounds=rounds or ROUNDS, seconds=round_s)
    click.echo("\nYou can take the headset off.\n", err=True)
    try:
        _enroll(identity, wearings.kept, name, engine, headset, options)
    except f2seal.F2SealError as error:
        more = len(wearings.unused) + 2
        raise f2seal.F2SealError(
            f"{error} The rounds are kept. To add two, repeat this command with --rounds {more} "
            "and without --afresh, which starts again."
        ) from error
    wearings.mark_enrolled()
    print_row("Kept", f"The wearings, to add to later, in {inert(wearings.folder)}")


def _enroll(
    identity: f2seal.Identity,
    captures: Sequence[str | Path],
    wearer: str,
    engine: str,
    headset: f2seal.Headset,
    options: dict[str, Any],
) -> None:
    by_headset = f2seal_models.ENGINES[engine].probe == f2seal.Probe()
    probe = headset.probe if by_headset else None
    if engine == "f2key":
        options = options | {"announce": _announce}
    with progress_bar() as progress:
        model = f2seal_models.enroll(
            captures, wearer=wearer, engine=engine, probe=probe, progress=progress, **options
        )
    show_enrolled(f2seal.register(identity, model), model)


def _announce(forecast: str) -> None:
    over_the_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    click.echo(over_the_bar + forecast, err=True)


def show_enrolled(registration: f2seal.Registration, model: f2seal.SpeakerModel) -> None:
    click.echo(f"Enrolled {quoted(model.wearer)}")
    print_row("Signer", quoted(registration.name), f"Fingerprint {registration.fingerprint}")
    print_row(
        "Errors",
        "On wearings held out of training:",
        *(f"  {inert(rate.name)}: {rate.errors} of {rate.trials}" for rate in model.rates),
        "Another person's face cannot be tried at enrolment. `f2seal evaluate` can try it.",
    )
    if model.engine in FACE_BLIND_ENGINES:
        print_row("Beware", FACE_BLIND.format(engine=model.engine), "Every check will say so.")
    elif (missed := model.rates[0]).errors > missed.trials / 2:
        print_row("Beware", _MOSTLY_UNPROVEN)
    guest = "" if model.wearer == registration.name else " --wearer NAME"
    print_row("Next", f"f2seal registration OUT.f2reg{guest}   write the file that checkers need")
