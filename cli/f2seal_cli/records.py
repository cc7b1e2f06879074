"""Results for other programs: lines of JSON, or CSV that a spreadsheet will not run."""

from collections.abc import Iterable
from enum import Enum, auto

from f2seal_cli.screen import echo, inert


class Style(Enum):
    SCREEN = auto()
    JSON = auto()
    CSV = auto()

    @classmethod
    def chosen(cls, *, as_json: bool, as_csv: bool) -> "Style":
        if as_json and as_csv:
            import click

            raise click.UsageError("Choose one of --json and --csv.")
        return cls.JSON if as_json else cls.CSV if as_csv else cls.SCREEN


def print_json(record: object) -> None:
    import json

    echo(json.dumps(record))


def csv_line(cells: Iterable[object]) -> str:
    return ",".join(map(_cell, cells))


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = inert(value)
    if text.lstrip()[:1] in tuple("=+-@＝＋－＠"):  # a spreadsheet would take it for a formula
        text = f"'{text}"
    # Semicolons too: where they separate cells, a name could otherwise start a cell of its own.
    return '"' + text.replace('"', '""') + '"' if any(c in text for c in ',;"') else text
