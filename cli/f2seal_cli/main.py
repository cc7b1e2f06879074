"""The entry point. A command's module is imported only when that command runs."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module

import click

from f2seal import F2SealError
from f2seal_cli.screen import describe_error, print_error
from f2seal_formats import FormatError

EXIT_ERROR = 2
EXIT_INTERRUPTED = 130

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
EXTRAS = {
    "c2pa": {"c2pa"},
    "cluster": {"dask", "distributed"},
    "report": {"jinja2", "markupsafe", "PIL", "typst"},
    "record": {"sounddevice"},
    "train": {"matplotlib", "scipy", "sklearn", "torch"},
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
        except (KeyboardInterrupt, EOFError, click.Abort):
            print_error("interrupted.")
            ctx.exit(EXIT_INTERRUPTED)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except ModuleNotFoundError as error:
            print_error(_missing_module(error))
        except (F2SealError, FormatError, OSError) as error:
            print_error(describe_error(error))
        ctx.exit(EXIT_ERROR)


def _missing_module(error: ModuleNotFoundError) -> str:
    package = (error.name or "").partition(".")[0]
    for extra, packages in EXTRAS.items():
        if package in packages:
            return (
                f"this command needs {package}, which comes with the '{extra}' extra. "
                f"In f2seal's source folder, run: pip install '.[{extra}]'"
            )
    return f"{error}. In f2seal's source folder, run: pip install ."


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="f2seal", message="f2seal %(version)s")
def cli() -> None:
    """Seal a recording with evidence that its speaker spoke it live, and check it offline."""


def _tune_process() -> None:
    atexit.register(gc.freeze)  # at exit, no garbage is worth collecting
    # Once it has freed one large buffer, glibc keeps freed memory for reuse. Otherwise it returns
    # each second of audio to the kernel, and the next is paid for in page faults.
    bytes(16 << 20)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on small matrices, the others only spin


def main() -> None:
    _tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(cli.main(prog_name="f2seal", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        if isinstance(error, click.UsageError) and error.ctx:
            click.echo(error.ctx.get_usage(), err=True)
        print_error(error.format_message())
    except Exception as error:
        # Python would exit 1, which accuses the recording of what is this program's fault.
        if os.environ.get("F2SEAL_DEBUG"):
            raise
        print_error(f"{describe_error(error)} Set F2SEAL_DEBUG=1 to see where.")
    sys.exit(EXIT_ERROR)
