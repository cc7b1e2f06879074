"""A report's content, apart from its layout. Every string is plain text."""

from dataclasses import dataclass, field

from f2seal.verdict import Verdict


@dataclass(frozen=True)
class Row:
    label: str
    lines: tuple[str, ...]
    fixed_width: bool = False


@dataclass(frozen=True)
class Tick:
    share: float  # of the way across
    label: str


@dataclass(frozen=True)
class Lane:
    """All the stretches with one finding. Each mark is its start and end, as shares."""

    label: str
    colour: str
    total: str
    marks: tuple[tuple[float, float], ...]
    widened: bool
    """Whether a mark that would be too thin to see is drawn wider."""


@dataclass(frozen=True)
class Entry:
    start_s: float
    when: str
    words: str
    routine: bool


@dataclass(frozen=True)
class Timeline:
    duration_s: float
    ticks: tuple[Tick, ...]
    lanes: tuple[Lane, ...]
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Picture:
    label: str
    png: bytes = field(repr=False)


@dataclass(frozen=True)
class Figure:
    start_s: float
    caption: str
    pictures: tuple[Picture, ...]


@dataclass(frozen=True)
class Section:
    """Its parts are laid out in this order. A table's first row is its head."""

    title: str
    paragraphs: tuple[str, ...] = ()
    command: str = ""
    rows: tuple[Row, ...] = ()
    timeline: Timeline | None = None
    figures: tuple[Figure, ...] = ()
    table: tuple[tuple[str, ...], ...] = ()
    points: tuple[str, ...] = ()
    blanks: tuple[str, ...] = ()
    """Lines to fill in by hand. A section that has them gets a page of its own."""


@dataclass(frozen=True)
class Document:
    title: str
    file_name: str
    verdict: Verdict
    colour: str
    headline: str
    meaning: str
    footer: str
    sections: tuple[Section, ...]
