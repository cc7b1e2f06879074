"""Recording a take and sealing it. Whatever else fails, the sound reaches the disk first."""

from __future__ import annotations

import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from f2seal.errors import F2SealError
from f2seal.exporting.lowpass import to_canonical
from f2seal.keys.identity import Identity
from f2seal.keys.registration import Registration
from f2seal.keys.trust import Trust
from f2seal.progress import Progress, unreported
from f2seal.recorder.examiner import Examiner
from f2seal.recorder.growing import GrowingFile, container_of
from f2seal.recorder.listener import Concern, Listener, Status, Watch, unwatched
from f2seal.recorder.settings import Headset
from f2seal.recorder.stream import Stream
from f2seal.recording import StrPath, errors_naming, reason, sidecar_of
from f2seal.sealing.draft import Draft, spool
from f2seal.sealing.journal import Journal, Take
from f2seal.sealing.seal import Sealed, require_match, seal
from f2seal.sealing.signing import authority_of, sign_draft, signing_registration
from f2seal.speaker.findings import SpeakerFinding
from f2seal.wire import times
from f2seal.wire.statement import Statement, require_notes
from f2seal_formats import MAX_SECONDS, AudioFormat, Block, FormatError, usual_mask, write_seal

if TYPE_CHECKING:
    from f2seal.timestamps.authority import Authority

NONCE_BYTES = 32
WATCH_EVERY_S = 0.25
DISK_LOW_S = 600


@dataclass(frozen=True)
class Recorded:
    sealed: Sealed
    broke_off: str | None
    """Why the take ended before it was asked to."""
    concerns: tuple[Concern, ...]
    """Those that bear on the take as a whole."""


def record(
    path: StrPath,
    identity: Identity,
    *,
    headset: Headset | None = None,
    seconds: float | None = None,
    wearer: str | None = None,
    notes: Iterable[str] = (),
    tsa: str | Authority | None = None,
    stop: threading.Event | None = None,
    watch: Watch = unwatched,
    progress: Progress = unreported,
) -> Recorded:
    """Record into a new WAV or FLAC file until `stop` is set or `seconds` pass, and seal it.

    `watch` is called four times a second. If it raises, or on Ctrl-C, the take ends and is
    sealed. If the seal cannot be written, the error says so, and `seal` can do it later.
    """
    path = require_new_take(path, seconds)
    headset = headset or Headset.saved(home=identity.home)
    authority, trust = authority_of(tsa), Trust(home=identity.home)
    registration = signing_registration(identity, wearer)
    probe = registration.model.probe if registration.model else headset.probe
    nonce = os.urandom(NONCE_BYTES)
    take = Take(os.path.realpath(path), registration.id, nonce, probe, require_notes(list(notes)))
    format = AudioFormat(probe.rate_hz, 1, usual_mask(1), "s24", None)
    stream = Stream(headset, probe, nonce, stop)

    with ExitStack() as resources:
        resources.enter_context(threadpool_limits(1))  # idle BLAS threads spin
        journal = resources.enter_context(Journal.begin(take, identity.home))
        try:
            with errors_naming(path):
                file = resources.enter_context(GrowingFile(path, format))
        except F2SealError:
            journal.discard()
            raise
        listener = Listener(stream, journal.add_event)
        draft = Draft(format, resources.enter_context(spool()))
        examiner = Examiner(draft, registration.model, listener.band, nonce)
        session = _Session(file, journal, listener, examiner)
        try:
            # It is closed last, after sealing, since closing a device can end the process.
            resources.enter_context(stream)
            broke_off = session.run(stream.stop, seconds or MAX_SECONDS, watch)
        except F2SealError as error:
            broke_off = str(error)
        speaker = examiner.finish()
        if not session.written_frames:
            path.unlink(missing_ok=True)
            journal.discard()
            raise F2SealError(f"{broke_off or 'it was stopped at once.'} Nothing was recorded.")
        if broke_off is None:
            journal.finish()

        try:
            # After a failed write, only the file itself can say what it holds.
            if not file.restore_if_deleted() and speaker and not session.write_failed:
                sealed = session.seal(speaker, registration, identity, authority, trust, progress)
            else:
                file.close()
                journal.close()
                sealed = seal(file.path, identity, tsa=authority, progress=progress)
        except (F2SealError, FormatError, OSError) as error:
            why = broke_off or reason(error).removeprefix(f"{file.path}: ")
            raise F2SealError(
                f"{file.path} holds {session.written_frames / probe.rate_hz:.1f} s and is "
                f"playable, but not sealed: {why} Put that right, then run `f2seal seal` on it."
            ) from error
    whole = {Concern.SILENCE: not listener.sounded, Concern.LOUDSPEAKERS: listener.loudspeakers}
    return Recorded(sealed, broke_off, tuple(concern for concern in whole if whole[concern]))


def require_new_take(path: StrPath, seconds: float | None = None) -> Path:
    """Refuse what `record` would, before anyone is asked for a passphrase."""
    container_of(Path(path))
    if seconds is not None and not 0 < seconds <= MAX_SECONDS:
        raise F2SealError(f"a take lasts more than 0 s, and at most {MAX_SECONDS} s.")
    for taken in filter(os.path.lexists, (path, sidecar_of(path))):
        raise F2SealError(f"{taken} already exists, and is never overwritten. Choose another name.")
    if not Path(path).parent.is_dir():
        raise F2SealError(f"there is no folder {Path(path).parent}.")
    return Path(path)


@dataclass
class _Session:
    file: GrowingFile
    journal: Journal
    listener: Listener
    examiner: Examiner
    written_frames: int = 0
    write_failed: bool = False

    def run(self, stop: threading.Event, seconds: float, watch: Watch) -> str | None:
        """Why it broke off, if it did. A terminal can block, so writing has its own thread."""
        with ThreadPoolExecutor(1) as pool:
            writing: Future[str | None] = pool.submit(self._write, seconds)
            unwatchable = None
            try:
                watch(self._status())
                while wait([writing], WATCH_EVERY_S).not_done:
                    watch(self._status())
            except KeyboardInterrupt:
                pass
            except Exception as error:
                unwatchable = f"its display failed ({reason(error).rstrip('.')})."
            finally:
                stop.set()
        return writing.result() or unwatchable

    def _write(self, seconds: float) -> str | None:
        broke_off = None

        def pieces() -> Iterator[bytes]:
            nonlocal broke_off
            second = bytearray()
            try:
                for samples in self.listener.pieces(seconds):
                    data = to_canonical(samples, "s24")
                    yield data
                    self.written_frames += len(samples)
                    second += data
                    if self.written_frames % self.listener.band.rate_hz == 0:
                        self._hand_on(bytes(second))
                        second.clear()
            except Exception as error:  # the file is finished in good order all the same
                broke_off = reason(error)
            if second:
                self._hand_on(bytes(second))

        try:
            self.file.write(pieces())
        except OSError as error:
            self.write_failed = True
            return f"writing failed ({reason(error).rstrip('.')})."
        return broke_off

    def _hand_on(self, data: bytes) -> None:
        self.journal.add_block(data)
        self.examiner.add(Block(data, len(data) // self.examiner.draft.format.frame_bytes))

    def _status(self) -> Status:
        status, format = self.listener.status(), self.examiner.draft.format
        concerns = set(status.concerns)
        with suppress(OSError):  # the folder may have been renamed
            free = shutil.disk_usage(self.file.path.parent).free
            if free < DISK_LOW_S * format.rate_hz * format.frame_bytes:
                concerns.add(Concern.DISK_LOW)
        if self.examiner.gave_up:
            concerns.add(Concern.NOT_SCORING)
        return replace(
            status,
            concerns=tuple(concern for concern in Concern if concern in concerns),
            glance=None if self.examiner.gave_up else self.examiner.glance,
            backlog_s=self.examiner.backlog_s,
        )

    def seal(
        self,
        speaker: SpeakerFinding,
        registration: Registration,
        identity: Identity,
        authority: Authority | None,
        trust: Trust,
        progress: Progress,
    ) -> Sealed:
        draft, take, path = self.examiner.draft, self.journal.take, self.file.path
        statement = Statement(
            registration_id=registration.id,
            time=times.now(),
            format=draft.format,
            leaf_digests=draft.leaf_digests,
            speaker=speaker.status,
            notes=take.notes,
            nonce=take.nonce,
            events=take.signed_events(self.examiner.probe_events, draft.duration_s),
        )
        with spool() as stream:
            signed = sign_draft(draft, statement, identity, authority, trust, stream)
            if self.file.container == "wav":
                self.file.append_seal(stream)
            else:  # FLAC keeps it before the audio, so the file is written anew
                self.file.close()
                write_seal(path, stream, verify=lambda new: require_match(new, progress=progress))
        self.journal.discard()
        return Sealed(
            path,
            signed.seal_id,
            registration,
            draft.duration_s,
            speaker,
            signed.remarks,
            signed.time,
            c2pa=False,
            events=statement.events,
        )
