"""f2seal demo"""

from itertools import count
from pathlib import Path

import click

import f2seal
from f2seal_cli.finding_screen import show_finding
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import inert, print_row
from f2seal_models import demo


@click.command("demo")
@click.argument("folder", type=click.Path(path_type=Path), required=False)
def command(folder: Path | None) -> None:
    """Enrol a simulated talker, then seal and check an honest take, an edit and a dub.

    Everything goes into a new FOLDER (default: f2seal-demo). Your own key is not touched.
    """
    names = (Path("f2seal-demo" + (f"-{number}" if number > 1 else "")) for number in count(1))
    folder = folder or next(name for name in names if not name.exists())
    click.echo("Enrolling a simulated talker from four wearings of a simulated headset.")
    with progress_bar() as progress:
        scenes = list(demo.run_demo(folder, progress))
    for number, scene in enumerate(scenes, 1):
        click.secho(f"\n{number}. {scene.story}\n", bold=True)
        show_finding(scene.finding)
    click.echo()
    print_row("Picture", inert(folder / demo.PICTURE))
    print_row(
        "Try", f"In {inert(folder)}: f2seal check honest.wav --registration {demo.REGISTRATION}"
    )
    for number, scene in enumerate(scenes, 1):
        if scene.finding.verdict is not scene.expected:
            raise f2seal.F2SealError(f"scene {number} should have been {scene.expected}.")
