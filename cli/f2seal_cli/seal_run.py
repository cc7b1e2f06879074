"""Running `seal` over its paths: progress, each result in the chosen style, and the summary."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import click

import f2seal
from f2seal import AlreadySealed, Identity, Sealed, Sealing, Skipped
from f2seal_cli.records import Style, csv_line, print_json
from f2seal_cli.screen import inert, print_error
from f2seal_cli.status_line import StatusLine
from f2seal_cli.summary import Summary

_SEALED, _ALREADY, _REFUSED = "sealed", "already sealed", "refused"
_COLUMNS = ("path", "outcome", "seal_path", "seal_id", "speaker", "message")


def seal_paths(
    paths: Sequence[str],
    identity: Identity,
    style: Style,
    show: Callable[[str, Sealed], None],
    **options: Any,
) -> bool:
    """Whether every recording now has a seal. `options` go to `f2seal.seal_all`."""
    status, summary = StatusLine(), Summary((_SEALED, _ALREADY, _REFUSED))
    results = f2seal.seal_all(paths, identity, progress=status.report, **options)
    if style is Style.CSV:
        click.echo(csv_line(_COLUMNS))
    for result in status.above(results):
        if isinstance(result, Skipped):
            summary.skip(result)
            continue
        outcome = _outcome(result)
        summary.count(outcome, inert(result.outcome) if outcome == _REFUSED else None)
        if style is Style.JSON:
            print_json(dict(zip(_COLUMNS, _row(result), strict=True)))
        elif style is Style.CSV:
            click.echo(csv_line(_row(result)))
        elif isinstance(result.outcome, Sealed):
            show(str(result.path), result.outcome)
        elif outcome == _ALREADY:
            click.echo(inert(result.outcome))
        else:
            print_error(str(result.outcome))
    if len(paths) > 1 or any(map(os.path.isdir, paths)):
        summary.show(err=style is not Style.SCREEN)
    summary.require_recordings("seal")
    return not summary.counts[_REFUSED]


def _outcome(result: Sealing) -> str:
    if isinstance(result.outcome, Sealed):
        return _SEALED
    return _ALREADY if isinstance(result.outcome, AlreadySealed) else _REFUSED


def _row(result: Sealing) -> tuple[str | None, ...]:
    sealed, start = result.outcome, (str(result.path), _outcome(result).replace(" ", "_"))
    if not isinstance(sealed, Sealed):
        return (*start, None, None, None, str(sealed))
    remarks = "; ".join(sealed.remarks) or None
    return (*start, str(sealed.path), sealed.seal_id.hex(), sealed.speaker.status.value, remarks)
