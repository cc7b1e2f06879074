"""Live mode (F²Key §11): a finding on each segment as it is spoken, and no audio kept."""

import os
from collections.abc import Generator
from dataclasses import dataclass
from threading import Event

from threadpoolctl import threadpool_limits

from f2seal.echo.tracker import track
from f2seal.errors import F2SealError
from f2seal.keys.registration import Registration
from f2seal.recorder.glance import SEGMENT_S, Glance, Glancer
from f2seal.recorder.listener import Concern, Listener, Watch, unwatched
from f2seal.recorder.record import NONCE_BYTES
from f2seal.recorder.settings import Headset
from f2seal.recorder.stream import Stream
from f2seal.speaker.findings import SpanFinding
from f2seal.speaker.model import SpeakerModel

WARN_AFTER = 3


@dataclass(frozen=True)
class Segment:
    glance: Glance
    denials: int
    """Segments that were not the wearer's since the last that was. Silence does not end a run."""
    warning: bool
    concerns: tuple[Concern, ...]


def monitor(
    registration: Registration,
    *,
    headset: Headset | None = None,
    seconds: float | None = None,
    warn_after: int = WARN_AFTER,
    stop: Event | None = None,
    watch: Watch = unwatched,
) -> Generator[Segment, None, None]:
    """One segment for every five seconds, about three seconds after its end."""
    if (model := registration.model) is None:
        raise F2SealError("there is no wearer to listen for. Run `f2seal enroll` first.")
    stream = Stream(headset or Headset.saved(), model.probe, os.urandom(NONCE_BYTES), stop)
    return _segments(stream, model, seconds, warn_after, watch)


def _segments(
    stream: Stream, model: SpeakerModel, seconds: float | None, warn_after: int, watch: Watch
) -> Generator[Segment, None, None]:
    listener = Listener(stream)
    glancer = Glancer(model, listener.band, stream.nonce)
    denials = 0
    with threadpool_limits(1), stream:
        blocks = listener.blocks(seconds, watch)
        for samples, lock in track(blocks, listener.band, stream.nonce):
            glancer.add(samples, lock)
            if glancer.blocks % SEGMENT_S == 0:
                glance = glancer.glance()
                if glance.finding is SpanFinding.LIVE:
                    denials = 0
                denials += glance.finding is SpanFinding.NOT_LIVE
                yield Segment(glance, denials, denials >= warn_after, listener.status().concerns)
