"""--registration, for every command that checks."""

import click

registration_option = click.option(
    "--registration",
    "registrations",
    metavar="FILE",
    multiple=True,
    help="Trust this registration. May be repeated.",
)
