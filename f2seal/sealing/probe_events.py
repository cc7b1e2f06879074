"""What the tracker's locks say befell a take: a probe that went unheard, or samples that did."""

from __future__ import annotations

from typing import TYPE_CHECKING

from f2seal.wire.statement import Event, EventKind

if TYPE_CHECKING:
    from f2seal.echo.band import Band
    from f2seal.echo.tracker import Lock

OPENING_S = 2.5  # the device's round trip, and the fade
MIN_LOST_S = 0.5
_SLIP_FRAMES = 4.0  # the direct path is found again to within half a tap
_DRIFT = 200e-6


class ProbeEvents:
    def __init__(self, band: Band) -> None:
        self._band = band
        self._blocks = 0
        self._events: list[Event] = []
        self._end: float | None = None  # the frame after the last sweep heard
        self._lead = 0.0  # frames by which the code ran ahead of the file there

    def add(self, lock: Lock) -> None:
        """The next block's lock."""
        band = self._band
        for stretch in lock.stretches:
            start = self._blocks * band.rate_hz + stretch.start
            self._events += self._unheard_until(start / band.rate_hz)
            if self._end is not None and not stretch.continues:
                # The probe went on playing while the microphone's samples were lost.
                skipped = stretch.sweep * band.period - start - self._lead
                if skipped > _SLIP_FRAMES + _DRIFT * abs(start - self._end):
                    first_s, last_s = sorted(max(at, 0) / band.rate_hz for at in (self._end, start))
                    self._events.append(Event(EventKind.DROPOUT, first_s, last_s))
            self._end = start + stretch.count * stretch.period
            self._lead = (stretch.sweep + stretch.count) * band.period - self._end
        self._blocks += 1

    def until(self, duration_s: float) -> list[Event]:
        return self._events + self._unheard_until(duration_s)

    def _unheard_until(self, end_s: float) -> list[Event]:
        start_s = 0.0 if self._end is None else self._end / self._band.rate_hz
        lost = end_s - start_s > (OPENING_S if self._end is None else MIN_LOST_S)
        return [Event(EventKind.PROBE_LOST, start_s, end_s)] if lost else []
