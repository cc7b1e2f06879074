"""f2seal inspect"""

import json

import click

import f2seal
from f2seal_cli.screen import inert


@click.command("inspect")
@click.argument("path", metavar="FILE")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per seal.")
@click.option("--extract", metavar="OUT", help="Copy the seal into a new file.")
@click.option("--attach", metavar="SEAL", help="Embed the seal of this sidecar or recording.")
@click.option(
    "--parts", metavar="DIR", help="Write the signed bytes, signature and key for openssl."
)
def command(
    path: str, as_json: bool, extract: str | None, attach: str | None, parts: str | None
) -> None:
    """Show what a seal claims, without checking it; or extract it, or attach it again."""
    if as_json + sum(option is not None for option in (extract, attach, parts)) > 1:
        raise click.UsageError("Choose one of --json, --extract, --attach and --parts.")
    if extract is not None:
        f2seal.extract_seal(path, extract)
        click.echo(f"Wrote {inert(extract)}")
    elif attach is not None:
        f2seal.attach_seal(path, attach)
        click.echo(f"Attached the seal to {inert(path)}")
    elif parts is not None:
        for written in f2seal.write_signed_parts(path, parts):
            click.echo(f"Wrote {inert(written)}")
    elif as_json:
        for seal in f2seal.inspect(path):
            click.echo(json.dumps({"path": path, "place": seal.place, "unverified": seal.claims}))
    else:
        _show(path, f2seal.inspect(path))


def _show(path: str, seals: list[f2seal.UnverifiedClaims]) -> None:
    click.echo(f"NOT CHECKED {inert(path)}: anyone could have written this. Use `f2seal check`.")
    for number, seal in enumerate(seals, 1):
        click.echo(f"\n  Seal {number} of {len(seals)} ({seal.place}), unverified")
        for name, value in seal.claims.items():
            if value not in (None, []):
                text = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
                click.echo(f"    {name.replace('_', ' '):<16}{inert(text)}")
