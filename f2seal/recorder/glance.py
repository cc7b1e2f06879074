"""A provisional finding on the last few seconds. Only the full examination is ever sealed."""

from collections import deque
from dataclasses import dataclass

from f2seal.echo.band import Band, Samples
from f2seal.echo.tracker import Lock
from f2seal.speaker.features import with_speech
from f2seal.speaker.findings import SpanFinding, SpeakerStatus
from f2seal.speaker.front_end import load_front_end
from f2seal.speaker.model import SpeakerModel
from f2seal.speaker.spans import judge

SEGMENT_S = 5  # F²Key §11
_CONTEXT_S = 2


@dataclass(frozen=True)
class Glance:
    start_s: float
    end_s: float
    finding: SpanFinding
    score: float | None


class Glancer:
    def __init__(self, model: SpeakerModel, band: Band, nonce: bytes | None) -> None:
        from f2seal.speaker.networks import load_networks

        self._model, self._band, self._nonce = model, band, nonce
        self._networks = load_networks(model, SEGMENT_S + _CONTEXT_S)
        self._window: deque[tuple[Samples, Lock]] = deque(maxlen=SEGMENT_S + _CONTEXT_S)
        self.blocks = 0

    def add(self, samples: Samples, lock: Lock) -> None:
        self._window.append((samples, lock))
        self.blocks += 1

    def glance(self) -> Glance:
        """Of the last `SEGMENT_S` blocks."""
        front_end = load_front_end(self._model.front_end)
        evidence = front_end.derive(self._window, self._band, self._nonce)
        heard = (samples for samples, _ in self._window)
        features = with_speech(evidence, heard, self._band, front_end)
        scores = [block.score for block in self._networks.score(features)][-SEGMENT_S:]
        found = judge(scores, model=self._model, duration_s=len(scores))
        spoken = {span.finding for span in found.spans} - {SpanFinding.SILENCE}
        if found.status is SpeakerStatus.LIVE:
            finding = SpanFinding.LIVE
        elif SpanFinding.NOT_LIVE in spoken:
            finding = SpanFinding.NOT_LIVE
        else:
            finding = SpanFinding.INCONCLUSIVE if spoken else SpanFinding.SILENCE
        return Glance(self.blocks - len(scores), self.blocks, finding, found.score)
