"""Building a take's seal while it is recorded, on a thread that the recording never waits for."""

from collections import deque
from collections.abc import Iterator
from queue import SimpleQueue
from threading import Event, Thread

from f2seal.echo.band import Band, Samples
from f2seal.echo.tracker import track
from f2seal.recorder.glance import Glance, Glancer
from f2seal.sealing.attest import fill_draft
from f2seal.sealing.draft import Draft
from f2seal.sealing.probe_events import ProbeEvents
from f2seal.speaker.findings import SpeakerFinding
from f2seal.speaker.model import SpeakerModel
from f2seal_formats import Block, to_float

GLANCE_EVERY_S = 2
MAX_BACKLOG_S = 120  # beyond this it gives up, so that a slow machine does not run out of memory


class Examiner:
    def __init__(self, draft: Draft, model: SpeakerModel | None, band: Band, nonce: bytes) -> None:
        self.draft = draft
        self.probe_events = ProbeEvents(band)
        self.glance: Glance | None = None
        self.gave_up = False
        self._model, self._band, self._nonce = model, band, nonce
        self._blocks: SimpleQueue[Block | None] = SimpleQueue()
        self._finding: SpeakerFinding | None = None
        self._thread = Thread(target=self._examine, daemon=True)
        self._ready = Event()
        self._thread.start()
        # Loading a model holds the interpreter for longer than a sound card would wait.
        self._ready.wait()

    @property
    def backlog_s(self) -> int:
        return self._blocks.qsize()

    def add(self, block: Block) -> None:
        if self.backlog_s >= MAX_BACKLOG_S:
            self.gave_up = True
        if not self.gave_up:
            self._blocks.put(block)

    def finish(self) -> SpeakerFinding | None:
        """None if it gave up: then the draft is incomplete, and the file must be read again."""
        self._blocks.put(None)
        self._thread.join()
        return None if self.gave_up else self._finding

    def _examine(self) -> None:
        try:
            self._finding = fill_draft(self.draft, self._followed(), self._model, self._nonce)
        except Exception:  # sealing from the file meets it again, and reports it
            self.gave_up = True
        finally:
            self._ready.set()

    def _followed(self) -> Iterator[Block]:
        glancer = Glancer(self._model, self._band, self._nonce) if self._model else None
        waiting: deque[Block] = deque()

        def heard() -> Iterator[Samples]:
            self._ready.set()
            while not self.gave_up and (block := self._blocks.get()):
                waiting.append(block)
                yield to_float(block.data, self.draft.format)

        for samples, lock in track(heard(), self._band, self._nonce):
            self.probe_events.add(lock)
            if glancer:
                glancer.add(samples, lock)
                # A glance is only for the screen, so it gives way to the seal.
                if glancer.blocks % GLANCE_EVERY_S == 0 and not self.backlog_s:
                    self.glance = glancer.glance()
            yield waiting.popleft()
