"""f2seal evaluate"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

import f2seal
import f2seal_models
from f2seal_cli.headset_options import chosen_headset, start_option
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import inert, print_row
from f2seal_models import Case, Evaluation, Outcome, Subject
from f2seal_models.evaluation.det import draw_det
from f2seal_models.evaluation.trials import TRIAL_OPTIONS, captures_in

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_PICTURES = (".png", ".svg", ".pdf")
_BRIEF_TRAINING = (
    "This trains the {preset} preset of {engine} for {train_seconds} s. To measure another, enrol "
    "it and give FOLDER and --registration."
)


@click.command("evaluate")
@click.argument("folder", type=_FOLDER, required=False)
@click.option("--registration", metavar="FILE", help="With FOLDER: test this, and enrol nothing.")
@start_option
@click.option(
    "--corpus", type=_FOLDER, help="Simulate from these speakers' speech and face tracks."
)
@click.option("--people", type=click.IntRange(1), help="To simulate.  [default: 3]")
@click.option(
    "--clips", type=click.IntRange(1), help="Per person and case.  [default: 40; 15 with --papers]"
)
@click.option("--seconds", type=click.IntRange(2, 300), help="Per clip.  [default: 5]")
@click.option(
    "--engine",
    "engines",
    type=click.Choice(list(f2seal_models.ENGINES)),
    multiple=True,
    help="With --papers, any number of them.  [default: compact; all with --papers]",
)
@click.option("--papers", is_flag=True, help="Simulate the papers' tables, for each engine.")
@click.option(
    "--backgrounds", type=_FOLDER, help="With --papers: sounds of noise, and of music (music*)."
)
@click.option(
    "--det",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the errors at every threshold, as a new .png, .svg or .pdf.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def command(
    folder: Path | None,
    registration: str | None,
    start_khz: int | None,
    corpus: Path | None,
    people: int | None,
    clips: int | None,
    seconds: int | None,
    engines: tuple[str, ...],
    papers: bool,
    backgrounds: Path | None,
    det: Path | None,
    as_json: bool,
) -> None:
    """Measure how often honest speech and each attack are shown live.

    FOLDER holds one wearer's captures, in folders named enroll, honest, replay, dub, hybrid and
    impostor; the attacks are optional. Without FOLDER, the wearers are simulated.
    """
    if folder and (corpus or people or clips):
        raise click.UsageError("--corpus, --people and --clips simulate, and take no FOLDER.")
    if registration and (engines or not folder):
        raise click.UsageError("--registration goes with FOLDER, and has an engine of its own.")
    if papers and (folder or seconds):
        raise click.UsageError(
            "--papers simulates clips of its own: it takes no FOLDER or --seconds."
        )
    if not papers and (backgrounds or len(engines) > 1):
        raise click.UsageError("--backgrounds, and more than one --engine, go with --papers.")
    if det and (det.suffix.lower() not in _PICTURES or det.exists() or not det.parent.is_dir()):
        raise click.UsageError("--det needs a new .png, .svg or .pdf, in a folder that exists.")
    if det and folder and not any(captures_in(folder / c) for c in Case if c is not Case.HONEST):
        raise click.UsageError("--det needs captures of at least one attack.")
    model = f2seal.Registration.load(registration).model if registration else None
    if registration and not model:
        raise f2seal.F2SealError(f"{registration}: no wearer is enrolled in it.")
    engine = model.engine if model else (*engines, f2seal_models.DEFAULT_ENGINE)[0]
    recorded = folder and not (model or (folder / Subject.MARKER).exists())
    by_headset = recorded and not f2seal_models.ENGINES[engine].by_phone
    if start_khz and not by_headset:
        raise click.UsageError("--start-khz is for enrolling from a FOLDER of headset captures.")
    seconds, people = seconds or 5, people or 3
    if not model and not papers and (options := TRIAL_OPTIONS.get(engine)):
        click.echo(_BRIEF_TRAINING.format(engine=engine, **options), err=True)

    with progress_bar() as progress:
        result: Evaluation | Outcome
        if papers:
            result = f2seal_models.compare_engines(
                corpus,
                people=range(people),
                engines=engines or tuple(f2seal_models.ENGINES),
                clips=clips or 15,
                backgrounds=backgrounds,
                progress=progress,
            )
        elif folder:
            probe = chosen_headset(start_khz=start_khz).probe if by_headset else None
            result = f2seal_models.evaluate_folder(
                folder, model=model, engine=engine, probe=probe, seconds=seconds, progress=progress
            )
        else:
            result = f2seal_models.evaluate_simulated(
                corpus,
                people=range(people),
                engine=engine,
                clips=clips or 40,
                seconds=seconds,
                progress=progress,
            )
    if isinstance(result, Outcome):
        _show_comparison(result, as_json)
        trials, simulated = result.trials, True
    else:
        _show(result, as_json)
        trials, simulated = {engine: list(result.trials)}, result.simulated
    if det:
        draw_det(det, trials, simulated=simulated, seconds=seconds)


def _show(evaluation: Evaluation, as_json: bool) -> None:
    if as_json:
        summary = {"simulated": evaluation.simulated, "wearers": evaluation.wearers}
        results = {"rows": evaluation.rows, "refusals": evaluation.refusals}
        click.echo(json.dumps(summary | results, default=asdict))
        return
    source = "SIMULATED captures" if evaluation.simulated else "Captures"
    count = len(evaluation.wearers)
    click.echo(f"{source} of {count} wearer{'s' * (count > 1)}. Percentages, with 95% intervals.\n")
    table = [["Case", "Clips", "Live", "Any span live", "Any not live", "Equal error rate"]]
    for row in evaluation.rows:
        rates = (str(r or "") for r in (row.live, row.any_live, row.not_live, row.equal_error))
        table.append([f"{row.case}, {row.seconds} s", str(row.live.trials), *rates])
    _show_table(table)
    print_row("Live", "The true-accept rate if honest; the false-accept rate for an attack.")
    _show_refusals(evaluation.refusals)
    if not evaluation.simulated:
        print_row(
            "Beware",
            "Clips of one wearing err together: few wearings make the intervals too narrow.",
        )


def _show_comparison(outcome: Outcome, as_json: bool) -> None:
    rows = f2seal_models.compared_rows(outcome)
    if as_json:
        summary = {"simulated": True, "rows": rows, "refusals": outcome.refusals}
        click.echo(json.dumps(summary, default=asdict))
        return
    click.echo("Each engine on SIMULATED captures. Percentages, with 95% intervals.\n")
    table = [["Condition", "Measure", *outcome.trials, "The paper, on real people"]]
    for row in rows:
        rates = (str(rate or "") for rate in row.engines.values())
        table.append([row.condition, row.measure, *rates, row.paper])
    _show_table(table)
    print_row("Clips", "5 s long unless stated, each a new wearing.")
    for engine in outcome.trials.keys() & TRIAL_OPTIONS.keys():
        preset = TRIAL_OPTIONS[engine]["preset"]
        print_row("Beware", f"{engine} is its {preset} preset, trained only briefly.")
    _show_refusals(outcome.refusals)


def _show_refusals(refusals: Sequence[str]) -> None:
    for refusal in refusals:
        print_row("Left out", inert(refusal))


def _show_table(table: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        click.echo("  ".join(map(str.ljust, cells, widths)).rstrip())
    click.echo()
