"""f2seal export"""

import click

import f2seal
from f2seal_cli.finding_screen import audio_moments, show_timeline
from f2seal_cli.passphrase import unlock_identity
from f2seal_cli.progress import progress_bar
from f2seal_cli.screen import inert, print_row
from f2seal_cli.times import parse_stretch, parse_time
from f2seal_cli.wording import headline


@click.command("export")
@click.argument("path", metavar="FILE")
@click.option(
    "-o", "--output", "out", metavar="OUT", required=True, help=".wav, .flac, .mp3, .ogg or .opus"
)
@click.option("--from", "start_s", type=parse_time, metavar="T", help="Withhold all before this.")
@click.option("--to", "end_s", type=parse_time, metavar="T", help="Withhold all after this.")
@click.option(
    "--mute", type=parse_stretch, metavar="T-T", multiple=True, help="Silence this stretch."
)
@click.option("--no-probe", is_flag=True, help="Take the ultrasound out. Needs your key.")
@click.option("--no-evidence", is_flag=True, help="Take the record of the face out too.")
@click.option(
    "--registration",
    "registrations",
    metavar="FILE",
    multiple=True,
    help="Trust this registration when checking FILE.",
)
def command(
    path: str,
    out: str,
    start_s: float | None,
    end_s: float | None,
    mute: tuple[tuple[float, float], ...],
    no_probe: bool,
    no_evidence: bool,
    registrations: tuple[str, ...],
) -> None:
    """Convert, cut or redact a sealed recording, so that the copy can still be checked.

    Times are seconds or [h:]m:ss, and are rounded to whole seconds so as to release less.
    """
    with progress_bar() as progress:
        exported = f2seal.export(
            path,
            out,
            start_s=start_s,
            end_s=end_s,
            mute=mute,
            probe=not no_probe,
            evidence=not no_evidence,
            identity=unlock_identity,
            registrations=registrations,
            progress=progress,
        )
    finding = exported.finding
    click.echo(f"Wrote {inert(out)}")
    print_row("Verdict", f"{finding.verdict.upper()}: {headline(finding)}")
    print_row("Beware", *_privacy(exported))
    show_timeline(audio_moments(finding))


def _privacy(exported: f2seal.Exported) -> list[str]:
    lines = []
    if exported.holds_ultrasound:
        holds = "It" if exported.holds_evidence else "If the probe was playing, it"
        lines.append(f"{holds} still holds the ultrasound. --no-probe takes that out.")
    if exported.holds_evidence:
        lines.append("Its seal holds a record of the face's movement. --no-evidence omits that.")
    finding = exported.finding
    every = (finding, *finding.other_seals)
    if any(each.audio.changes for each in every) and any(map(_has_notes, every)):
        lines.append("The signed notes are still in it, whatever they say of what was withheld.")
    if finding.audio.status is f2seal.AudioStatus.DERIVED and not finding.time.stamps:
        lines.append("It has a seal of its own, with no timestamp. `f2seal stamp` adds one.")
    return lines


def _has_notes(finding: f2seal.Finding) -> bool:
    signed = (finding.seal, *finding.countersignatures)
    return any(each and each.notes for each in signed)
