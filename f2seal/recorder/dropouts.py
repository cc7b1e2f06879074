"""Sound that a device lost: by its own admission, by the clock, or as a run of zeros."""

from collections.abc import Iterator

from f2seal.echo.tracker import MAX_DRIFT
from f2seal.recorder.stream import BUFFER_S, Chunk
from f2seal.wire.statement import Event, EventKind

LATE_S = 2 * BUFFER_S
CATCH_UP_S = 2.0  # sound that was only late has arrived by then


class Dropouts:
    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._usual_lag_s = float("inf")  # of the frame count behind the monotonic clock
        self._late: Chunk | None = None
        self._sounded = False
        self._zeros_from_s: float | None = None

    def before(self, chunk: Chunk) -> Iterator[Event]:
        """The dropouts that `chunk` brings to light."""
        at_s = chunk.first_frame / self._rate_hz
        if chunk.after_loss:
            yield Event(EventKind.DROPOUT, at_s, at_s)
        yield from self._by_the_clock(chunk, at_s)
        if chunk.samples.any():
            if self._zeros_from_s is not None:
                yield Event(EventKind.DROPOUT, self._zeros_from_s, at_s)
            self._sounded, self._zeros_from_s = True, None
        elif self._sounded and self._zeros_from_s is None:
            self._zeros_from_s = at_s

    def _by_the_clock(self, chunk: Chunk, at_s: float) -> Iterator[Event]:
        lag_s = chunk.arrived_s - at_s
        drift_s = MAX_DRIFT * len(chunk.samples) / self._rate_hz
        self._usual_lag_s = min(self._usual_lag_s + drift_s, lag_s)
        if lag_s < self._usual_lag_s + LATE_S:
            self._late = None
        elif self._late is None:
            self._late = chunk
        elif chunk.arrived_s - self._late.arrived_s > CATCH_UP_S:
            lost_at_s = self._late.first_frame / self._rate_hz
            self._usual_lag_s, self._late = lag_s, None
            yield Event(EventKind.DROPOUT, lost_at_s, lost_at_s)
