"""The command line, as click reads it. A command's module is imported only when it runs."""

from importlib import import_module

import click

from f2seal_cli.faults import EXIT_ERROR, FORESEEN, report_fault
from f2seal_cli.screen import print_error

COMMANDS = {
    "check": "Check recordings against their seals.",
    "record": "Record through the headset, and seal the take.",
    "seal": "Seal recordings.",
    "audit": "Check an archive against its log, and tell what changed.",
    "init": "Make your signing key.",
    "doctor": "Test the headset, and set the probe's level.",
    "enroll": "Learn a wearer's face and voice.",
    "calibrate": "Teach the replay detector your own recordings.",
    "monitor": "Show whether the wearer is speaking, and save nothing.",
    "identify": "Name which of several enrolled people spoke.",
    "registration": "Write your registration, to hand to checkers.",
    "export": "Convert, cut or redact a sealed recording.",
    "trust": "Choose the signers and timestamp authorities that you trust.",
    "stamp": "Add a timestamp to sealed recordings.",
    "countersign": "Sign that you held a sealed recording.",
    "key": "Back up or restore your key, or change its passphrase.",
    "inspect": "Show, extract or attach a seal, without checking it.",
    "probe": "Write the ultrasonic probe, to play while recording.",
    "simulate": "Make captures without a headset.",
    "evaluate": "Measure the speaker examination's error rates.",
    "demo": "See it all work, with no headset.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"f2seal_cli.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        # Click would exit 1 on these, and 1 means that a recording failed its check.
        try:
            return super().invoke(ctx)
        except click.Abort:
            ctx.exit(report_fault(KeyboardInterrupt()))
        except FORESEEN as fault:
            ctx.exit(report_fault(fault))


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="f2seal", message="f2seal %(version)s")
def cli() -> None:
    """Seal a recording with evidence that its speaker spoke it live, and check it offline."""


def run_command() -> int:
    """Run what the process's arguments ask for, and give the exit code."""
    try:
        return cli.main(prog_name="f2seal", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        if isinstance(error, click.UsageError) and error.ctx:
            click.echo(error.ctx.get_usage(), err=True)
        print_error(error.format_message())
    return EXIT_ERROR
