"""f2seal calibrate"""

import click

import f2seal
from f2seal.wording.replay import held_out_lines
from f2seal_cli.passphrase import unlock_identity
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import print_row, quoted


class _PathLists(click.Command):
    """Lets a shell's pattern follow --genuine or --replayed. Click gives an option one value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread, option = list[str](), ""
        for word in args:
            if word.startswith("-"):
                option = word
            elif option in ("--genuine", "--replayed") and spread[-1] != option:
                spread.append(option)
            spread.append(word)
        return super().parse_args(ctx, spread)


@click.command("calibrate", cls=_PathLists)
@click.option(
    "--genuine",
    metavar="PATH...",
    multiple=True,
    help="Speech recorded directly: files or folders.",
)
@click.option(
    "--replayed",
    metavar="PATH...",
    multiple=True,
    help="Speech recorded from a loudspeaker.",
)
@click.option("--wearer", metavar="NAME", help="For an enrolled guest's registration.")
@click.option("--remove", is_flag=True, help="Make a registration without a detector instead.")
def command(
    genuine: tuple[str, ...], replayed: tuple[str, ...], wearer: str | None, remove: bool
) -> None:
    """Teach the replay detector your own recordings, and make a new registration.

    Give at least four recordings and 30 s of speech of each kind, made with the same microphone
    in the same rooms. It needs no probe. Checks of later seals then say whether the speech
    resembles a replay: that is advice, and never changes a verdict. Any speaker model is kept.
    """
    if (genuine or replayed) if remove else not (genuine and replayed):
        raise click.UsageError("Give both --genuine and --replayed, or else --remove.")
    current = f2seal.current_registration(wearer=wearer)
    if remove and current.detector is None:
        raise f2seal.F2SealError("the registration has no replay detector. Nothing was changed.")
    identity = unlock_identity()
    detector = None if remove else _calibrate(genuine, replayed)
    registration = f2seal.register_detector(identity, detector, wearer=wearer)

    click.echo(f"{'Removed' if remove else 'Calibrated'} the replay detector")
    print_row("Signer", quoted(registration.name), f"Fingerprint {registration.fingerprint}")
    if detector:
        print_row(
            "Errors",
            "On recordings held out of training, in pieces of up to 2 s:",
            *held_out_lines(detector.held_out),
            "With another microphone, loudspeaker or room, expect more.",
        )
    guest = "" if wearer is None else " --wearer NAME"
    print_row("Next", f"f2seal registration OUT.f2reg{guest}   write the file that checkers need")


def _calibrate(genuine: tuple[str, ...], replayed: tuple[str, ...]) -> "f2seal.ReplayDetector":
    import f2seal_models  # --remove does not need the train extra

    with progress_bar() as progress:
        return f2seal_models.calibrate(genuine=genuine, replayed=replayed, progress=progress)
