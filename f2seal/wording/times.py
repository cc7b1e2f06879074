"""Moments and places in a recording, as people read them."""

from datetime import datetime


def format_moment(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M:%S} UTC"


def format_time(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    lead = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{lead}:{tenths / 10:04.1f}"


def format_stretch(start_s: float, end_s: float) -> str:
    start, end = format_time(start_s), format_time(end_s)
    return f"at {start}" if start == end else f"{start} to {end}"
