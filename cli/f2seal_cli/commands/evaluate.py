"""f2seal evaluate"""

import json
from dataclasses import asdict
from pathlib import Path

import click

import f2seal
import f2seal_models
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import print_row
from f2seal_models import Estimate, Evaluation

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("evaluate")
@click.argument("folder", type=_FOLDER, required=False)
@click.option("--registration", metavar="FILE", help="With FOLDER: test this, and enrol nothing.")
@click.option(
    "--corpus", type=_FOLDER, help="Simulate from these speakers' speech and face tracks."
)
@click.option("--people", type=click.IntRange(1), default=3, show_default=True, help="To simulate.")
@click.option(
    "--clips", type=click.IntRange(1), default=40, show_default=True, help="Per person and case."
)
@click.option(
    "--seconds", type=click.IntRange(2, 300), default=5, show_default=True, help="Per clip."
)
@click.option(
    "--engine", type=click.Choice(list(f2seal_models.ENGINES)), default=f2seal_models.DEFAULT_ENGINE
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def command(
    folder: Path | None,
    registration: str | None,
    corpus: Path | None,
    people: int,
    clips: int,
    seconds: int,
    engine: str,
    as_json: bool,
) -> None:
    """Measure how often honest speech and each attack are shown live.

    FOLDER holds one wearer's captures, in folders named enroll, honest, replay, dub, hybrid and
    impostor; the attacks are optional. Without FOLDER, the wearers are simulated.
    """
    if (folder and corpus) or (registration and not folder):
        raise click.UsageError("--registration goes with FOLDER, and --corpus without it.")
    model = f2seal.Registration.load(registration).model if registration else None
    if registration and not model:
        raise f2seal.F2SealError(f"{registration}: no wearer is enrolled in it.")
    with progress_bar() as progress:
        if folder:
            evaluation = f2seal_models.evaluate_folder(
                folder, model=model, engine=engine, seconds=seconds, progress=progress
            )
        else:
            evaluation = f2seal_models.evaluate_simulated(
                corpus,
                people=range(people),
                engine=engine,
                clips=clips,
                seconds=seconds,
                progress=progress,
            )
    if as_json:
        click.echo(json.dumps(asdict(evaluation)))
    else:
        _show(evaluation)


def _show(evaluation: Evaluation) -> None:
    source = "SIMULATED captures" if evaluation.simulated else "Captures"
    count = len(evaluation.wearers)
    click.echo(f"{source} of {count} wearer{'s' * (count > 1)}. Percentages, with 95% intervals.\n")
    table = [["Case", "Clips", "Live", "Any span live", "Any not live", "Equal error rate"]]
    for row in evaluation.rows:
        rates = map(_percent, (row.live, row.any_live, row.not_live, row.equal_error))
        table.append([f"{row.case}, {row.seconds} s", str(row.live.trials), *rates])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        click.echo("  ".join(map(str.ljust, cells, widths)).rstrip())
    click.echo()
    print_row("Live", "The true-accept rate if honest; the false-accept rate for an attack.")
    if not evaluation.simulated:
        print_row(
            "Beware",
            "Clips of one wearing err together: few wearings make the intervals too narrow.",
        )


def _percent(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    return f"{100 * estimate.value:.1f} ({100 * estimate.low:.1f}-{100 * estimate.high:.1f})"
