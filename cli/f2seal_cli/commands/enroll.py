"""f2seal enroll"""

import click

import f2seal
import f2seal_models
from f2seal_cli.passphrase import unlock_identity
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import inert, print_row, quoted


@click.command("enroll")
@click.argument("captures", metavar="CAPTURE...", nargs=-1, required=True)
@click.option(
    "--engine",
    type=click.Choice(list(f2seal_models.ENGINES)),
    default=f2seal_models.DEFAULT_ENGINE,
    show_default=True,
)
@click.option("--wearer", metavar="NAME", help="Enrol a guest, not yourself.")
def command(captures: tuple[str, ...], engine: str, wearer: str | None) -> None:
    """Learn how a wearer's face moves with their speech, and make a new registration.

    Give one capture for each wearing of the headset: four, with one to five minutes of talking
    in all. Seals made before still check against the registration that they were made under.
    """
    identity = unlock_identity()
    name = identity.name if wearer is None else f2seal.require_name(wearer)
    with progress_bar() as progress:
        model = f2seal_models.enroll(captures, wearer=name, engine=engine, progress=progress)
    show_enrolled(f2seal.register(identity, model), model)


def show_enrolled(registration: f2seal.Registration, model: f2seal.SpeakerModel) -> None:
    click.echo(f"Enrolled {quoted(model.wearer)}")
    print_row("Signer", quoted(registration.name), f"Fingerprint {registration.fingerprint}")
    print_row(
        "Errors",
        "On wearings held out of training:",
        *(f"  {inert(rate.name)}: {rate.errors} of {rate.trials}" for rate in model.rates),
        "Another person's face cannot be tried at enrolment. `f2seal evaluate` can try it.",
    )
    guest = "" if model.wearer == registration.name else " --wearer NAME"
    print_row("Next", f"f2seal registration OUT.f2reg{guest}   write the file that checkers need")
