"""The report as one web page, which loads nothing and runs no script but its own."""

import base64
import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from f2seal.report.document import Document
from f2seal.report.listening import sound_of


def render(document: Document, recording: Path) -> bytes:
    loader = jinja2.PackageLoader("f2seal.report", ".")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["base64"] = _base64
    script = Path(__file__).with_name("player.js").read_text("utf-8")
    page = templates.get_template("report.html").render(
        document=document,
        sound=sound_of(recording),
        script=Markup(script),
        script_digest=hashlib.sha256(script.encode()).digest(),
    )
    return page.encode()


def _base64(data: bytes) -> Markup:
    return Markup(base64.b64encode(data).decode())
