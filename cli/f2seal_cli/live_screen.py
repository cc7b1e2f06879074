"""What is shown while the headset is open: time, level, probe, finding, and what to put right."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event

import click
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from f2seal import Concern, Glance, Quality, Reading, SpanFinding, Status
from f2seal_cli.stopping import enter_pressed, keys_unechoed
from f2seal_cli.wording import SPANS

CONCERNS = {
    Concern.SILENCE: (
        "The microphone gives pure silence. Is it muted, or is this terminal not allowed to use it?"
    ),
    Concern.DISK_LOW: "The disk has room for less than ten minutes more.",
    Concern.LOUDSPEAKERS: (
        "The probe seemed to come from loudspeakers, and was stopped. "
        "Nothing said after that can be shown live."
    ),
    Concern.NO_PROBE: (
        "The probe is not heard, so this speech cannot be shown live. `f2seal doctor` finds why."
    ),
    Concern.FAINT_PROBE: "The probe is faint. Is the gap at the ear pad open towards the mouth?",
    Concern.CLIPPING: "The sound is clipping. Turn the microphone down.",
    Concern.DROPOUT: "The device lost some sound.",
    Concern.NOT_SCORING: "Scoring has stopped, and is tried again at the end. Recording goes on.",
}
FINDING_COLOURS = {SpanFinding.LIVE: "green", SpanFinding.NOT_LIVE: "red"}
_QUALITY_COLOURS = {Quality.GOOD: "green", Quality.FAINT: "yellow", Quality.UNHEARD: "red"}
_SETTLING_S = 2  # what is said during the fade cannot be judged
_METER_CELLS = 20
_METER_RANGE_DB = 60


class LiveScreen:
    """On standard error. Without a terminal, it only says each concern as it arises."""

    def __init__(self, live: Live, stop: Event, unscored: str | None) -> None:
        self._live, self._stop, self._unscored = live, stop, unscored
        self._shown: list[tuple[str, Text]] = []
        self._concerns: tuple[Concern, ...] = ()

    def show(self, status: Status) -> None:
        with suppress(OSError):  # a terminal that went away must not end a take under nohup
            if enter_pressed():
                self._stop.set()
            if not self._live.is_started:
                for concern in status.concerns:
                    if concern not in self._concerns:
                        click.echo(f"{clock(status.elapsed_s)}  {CONCERNS[concern]}", err=True)
                self._concerns = status.concerns
            elif (rows := list(self._rows(status))) != self._shown:
                self._draw(rows)

    def close(self) -> None:
        with suppress(OSError):
            self._live.stop()

    @contextmanager
    def cleared(self) -> Iterator[None]:
        """Room to print a result above it."""
        rows = self._shown
        self._draw([])
        yield
        self._draw(rows)

    def _draw(self, rows: list[tuple[str, Text]]) -> None:
        self._shown = rows
        grid = Table.grid()
        grid.add_column(width=11)
        for label, text in rows:
            grid.add_row(f"  {label}", text)
        self._live.update(grid, refresh=self._live.is_started)

    def _rows(self, status: Status) -> Iterator[tuple[str, Text]]:
        yield "Time", Text(clock(status.elapsed_s), "bold")
        yield "Level", _level(status.reading)
        yield "Probe", _probe(status.reading if status.elapsed_s >= _SETTLING_S else None)
        if status.glance:
            yield "Speaker", _glance(status.glance)
        elif self._unscored:
            yield "Speaker", Text(self._unscored)
        for concern in status.concerns:
            yield "Beware", Text(CONCERNS[concern], "yellow")


@contextmanager
def live_screen(stop: Event, *, unscored: str | None = None) -> Iterator[LiveScreen]:
    """Enter sets `stop`. `unscored` stands for the finding while there is none."""
    live = Live(
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    screen = LiveScreen(live, stop, unscored)
    with keys_unechoed():
        if sys.stderr.isatty() and not live.console.is_dumb_terminal:
            live.start()
        try:
            yield screen
        finally:
            screen.close()


def clock(seconds: float) -> str:
    minutes, whole = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{whole:02}"
        if minutes >= 60
        else f"{minutes}:{whole:02}"
    )


def _level(reading: Reading | None) -> Text:
    peak_db = max(reading.peak_db if reading else float("-inf"), -_METER_RANGE_DB)
    bar = "#" * round((1 + peak_db / _METER_RANGE_DB) * _METER_CELLS)
    figure = f" {peak_db:.0f} dB" if bar else ""
    return Text(f"[{bar:.<{_METER_CELLS}}]{figure}", "red" if reading and reading.clipped else "")


def _probe(reading: Reading | None) -> Text:
    if reading is None:
        return Text("fading in: wait to speak", "yellow")
    figure = f" ({reading.echo.snr_db:.0f} dB above the noise)" if reading.echo else ""
    return Text.assemble((reading.quality.value, _QUALITY_COLOURS.get(reading.quality, "")), figure)


def _glance(glance: Glance) -> Text:
    words = (SPANS[glance.finding], FINDING_COLOURS.get(glance.finding, ""))
    return Text.assemble(words, f" (provisional, {clock(glance.start_s)} to {clock(glance.end_s)})")
