"""Times as people type and read them: seconds, or [h:]m:ss."""

import re
from datetime import UTC, datetime

import click

from f2seal.wording.times import format_moment as format_moment
from f2seal.wording.times import format_stretch as format_stretch
from f2seal.wording.times import format_time as format_time

_TIME = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,6}):)?(\d{1,9}(?:\.\d*)?|\.\d+)", re.ASCII)


def parse_time(text: str) -> float:
    if match := _TIME.fullmatch(text.strip()):
        hours, minutes, seconds = (float(part or 0) for part in match.groups())
        if not (match[2] and seconds >= 60) and not (match[1] and minutes >= 60):
            return hours * 3600 + minutes * 60 + seconds
    raise click.BadParameter(f"{text!r} is not a time. Write seconds (75.5) or [h:]m:ss (1:15.5).")


def parse_stretch(text: str) -> tuple[float, float]:
    start, dash, end = text.partition("-")
    if not dash:
        raise click.BadParameter(f"{text!r} is not a stretch. Write START-END, as in 1:05-1:20.")
    return parse_time(start), parse_time(end)


def parse_moment(text: str) -> datetime:
    """An ISO 8601 date or date and time, in UTC unless it has an offset."""
    try:
        at = datetime.fromisoformat(text.strip().removesuffix(" UTC"))
        at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
        if at.timestamp() >= 0:
            return at
    except (ValueError, OverflowError):
        pass
    raise click.BadParameter(f"{text!r} is not a date. Write 2027-01-31 or 2027-01-31T14:00Z.")
