"""Cutting a stream into seconds, reading each, and stopping a probe that fills the room."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from f2seal.echo.band import Band, Samples
from f2seal.errors import F2SealError
from f2seal.recorder.dropouts import Dropouts
from f2seal.recorder.glance import Glance
from f2seal.recorder.meter import Meter, Quality, Reading
from f2seal.recorder.stream import Stream
from f2seal.wire.statement import Event

PATIENCE_S = 3  # a condition that lasts this long is a concern


class Concern(StrEnum):
    """What the wearer should know now, most urgent first."""

    SILENCE = "silence"
    DISK_LOW = "disk_low"
    LOUDSPEAKERS = "loudspeakers"
    NO_PROBE = "no_probe"
    FAINT_PROBE = "faint_probe"
    CLIPPING = "clipping"
    DROPOUT = "dropout"
    NOT_SCORING = "not_scoring"


@dataclass(frozen=True)
class Status:
    elapsed_s: float
    reading: Reading | None
    concerns: tuple[Concern, ...] = ()
    glance: Glance | None = None
    backlog_s: int = 0
    """Sound that is on the disk and waits to be examined."""


Watch = Callable[[Status], None]


def unwatched(status: Status) -> None:
    """The watch of a caller that shows nothing."""


class Listener:
    def __init__(
        self, stream: Stream, on_dropout: Callable[[Event], None] = lambda event: None
    ) -> None:
        self.band = Band(stream.probe, stream.probe.rate_hz)
        self.frames = 0
        self.sounded = False
        self.loudspeakers = False
        self.dropouts = 0
        self._stream, self._on_dropout = stream, on_dropout
        self._meter = Meter(self.band, stream.nonce)
        self._dropouts = Dropouts(self.band.rate_hz)
        self._dropout_s = float("-inf")
        self._readings: deque[Reading] = deque(maxlen=PATIENCE_S)

    def pieces(self, seconds: float | None) -> Iterator[Samples]:
        """The sound as soon as it comes, float32 (frames,). No piece straddles two seconds."""
        rate_hz = self.band.rate_hz
        limit = None if seconds is None else max(round(seconds * rate_hz), 1)
        second: list[Samples] = []
        for chunk in self._stream.chunks():
            for dropout in self._dropouts.before(chunk):
                self._dropout_s = self.frames / rate_hz
                self.dropouts += 1
                self._on_dropout(dropout)
            samples = chunk.samples[: None if limit is None else limit - self.frames]
            self.sounded = self.sounded or bool(samples.any())
            for piece in filter(len, np.split(samples, [rate_hz - self.frames % rate_hz])):
                self.frames += len(piece)
                second.append(piece)
                if self.frames % rate_hz == 0:
                    self._read(np.concatenate(second))
                    second.clear()
                yield piece
            if self.frames == limit:
                self._stream.stop.set()
                return

    def blocks(self, seconds: float | None, watch: Watch) -> Iterator[Samples]:
        """One-second blocks, float32 (frames, 1). Loudspeakers end them with an error."""
        second: list[Samples] = []
        for piece in self.pieces(seconds):
            second.append(piece)
            if self.loudspeakers:
                raise F2SealError(
                    "the probe seems to come from loudspeakers, so it was stopped. Use a headset."
                )
            watch(self.status())
            if self.frames % self.band.rate_hz == 0:
                yield np.concatenate(second)[:, None]
                second.clear()
        if second:
            yield np.concatenate(second)[:, None]

    def readings(self) -> Iterator[tuple[int, Reading]]:
        """Each second's first frame and its reading."""
        rate_hz = self.band.rate_hz
        for _ in self.pieces(None):
            if self.frames % rate_hz == 0:
                yield self.frames - rate_hz, self._readings[-1]

    def _read(self, samples: Samples) -> None:
        self._readings.append(self._meter.read(samples, self.frames - len(samples)))
        if self._lasting(lambda reading: bool(reading.echo and reading.echo.from_loudspeakers)):
            self.loudspeakers = True
            self._stream.play(None)

    def _lasting(self, holds: Callable[[Reading], bool]) -> bool:
        readings = tuple(self._readings)
        return len(readings) == PATIENCE_S and all(map(holds, readings))

    def status(self) -> Status:
        """It may be called from any thread."""
        elapsed_s, readings = self.frames / self.band.rate_hz, tuple(self._readings)
        silent = self._lasting(lambda reading: reading.peak_db == float("-inf"))
        unheard = self._lasting(lambda reading: reading.echo is None)
        present = {
            Concern.SILENCE: silent,
            Concern.LOUDSPEAKERS: self.loudspeakers,
            Concern.NO_PROBE: unheard and not silent and not self.loudspeakers,
            Concern.FAINT_PROBE: not unheard
            and self._lasting(lambda r: r.quality in (Quality.FAINT, Quality.UNHEARD)),
            Concern.CLIPPING: any(reading.clipped for reading in readings),
            Concern.DROPOUT: elapsed_s - self._dropout_s < PATIENCE_S,
        }
        concerns = tuple(concern for concern, holds in present.items() if holds)
        return Status(elapsed_s, readings[-1] if readings else None, concerns)
