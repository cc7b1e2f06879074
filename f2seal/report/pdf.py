"""The report on paper. The template gets JSON, so no one's text is ever read as markup."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import typst

from f2seal.report.document import Document, Row, Section

MAX_ENTRIES = 120
ROW_CHARACTERS = 16_000  # anyone can countersign, with notes enough for thousands of pages
LEAST_LINE_CHARACTERS = 100

_TEMPLATE = Path(__file__).with_name("report.typ")


def render(document: Document, recording: Path) -> bytes:
    document = replace(document, sections=tuple(map(_abridged, document.sections)))
    content = json.dumps(asdict(document), default=list)
    return typst.compile(_TEMPLATE.read_bytes(), format="pdf", sys_inputs={"document": content})


def _shortened(row: Row) -> Row:
    if sum(map(len, row.lines)) <= ROW_CHARACTERS:
        return row
    most = max(ROW_CHARACTERS // len(row.lines), LEAST_LINE_CHARACTERS)
    lines = (line if len(line) <= most else f"{line[:most]}…" for line in row.lines)
    note = "Lines that end in … are shortened. The HTML report and --json give them whole."
    return replace(row, lines=(note, *lines))


def _abridged(section: Section) -> Section:
    section = replace(section, rows=tuple(map(_shortened, section.rows)))
    timeline = section.timeline
    if timeline is None or len(timeline.entries) <= MAX_ENTRIES:
        return section
    exceptions = [entry for entry in timeline.entries if not entry.routine]
    kept = tuple(exceptions[:MAX_ENTRIES])
    left_out = "the wearer's live speech and the pauses"
    if len(exceptions) > len(kept):
        left_out += f", and the last {len(exceptions) - len(kept):,} of the others"
    note = (
        f"The list gives {len(kept):,} of the {len(timeline.entries):,} stretches drawn. It leaves "
        f"out {left_out}. The HTML report and --json list them all."
    )
    return replace(
        section, paragraphs=(*section.paragraphs, note), timeline=replace(timeline, entries=kept)
    )
