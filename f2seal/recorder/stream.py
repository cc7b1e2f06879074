"""The duplex stream: the probe goes out to one ear, and the microphone comes in."""

import atexit
import time
from collections.abc import Iterator
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, Self

import numpy as np

from f2seal.echo.band import Samples
from f2seal.errors import F2SealError
from f2seal.probe import Probe
from f2seal.recorder.devices import find_devices, portaudio
from f2seal.recorder.settings import FADE_S, Headset

CHUNK_FRAMES = 2048  # not a whole number of sweeps, so that a lost chunk shows in the echo
BUFFER_S = 0.25  # for how long the callback may be kept waiting without loss
STALL_S = 5.0
_POLL_S = 0.1
_CLOSE_S = 2.0

_abandoned: list[Any] = []  # PortAudio may still call back into these


class DeviceLost(F2SealError):
    """The device stopped delivering sound."""


@dataclass(frozen=True)
class Chunk:
    samples: Samples  # (frames,), from -1 to 1
    first_frame: int
    arrived_s: float  # on the monotonic clock
    after_loss: bool  # the driver admits that it dropped sound just before


class Stream:
    """Plays from `__enter__` until `stop` is set. The callback never waits for anything."""

    def __init__(
        self, headset: Headset, probe: Probe, nonce: bytes | None, stop: Event | None = None
    ) -> None:
        self.probe, self.nonce = probe, nonce
        self.stop = stop or Event()
        self.microphone, self.earphones = find_devices(headset)
        self._chunks: SimpleQueue[Chunk | None] = SimpleQueue()
        self._frames = 0
        self._ended = self._lost = False
        self._gains = self._wanted = np.zeros(min(self.earphones.outputs, 2), np.float32)
        self.play(headset)

    def play(self, headset: Headset | None) -> int:
        """Fade to another level or ear, or to silence. Returns the frame from which it fades."""
        wanted = np.zeros_like(self._wanted)
        if headset is not None:
            wanted[headset.ear.channel % len(wanted)] = headset.amplitude
        self._wanted = wanted
        return self._frames + CHUNK_FRAMES

    def __enter__(self) -> Self:
        sounddevice = portaudio()
        try:
            self._stream = sounddevice.Stream(
                samplerate=self.probe.rate_hz,
                blocksize=CHUNK_FRAMES,
                device=(self.microphone.number, self.earphones.number),
                channels=(1, len(self._gains)),
                dtype="float32",
                latency=BUFFER_S,
                callback=self._exchange,
            )
            self._stream.start()
        except sounddevice.PortAudioError as error:
            raise F2SealError(
                f'"{self.microphone.name}" cannot play and record at {self.probe.rate_hz} Hz '
                f"({error.args[0]}). Close other programs that use it. A Bluetooth headset "
                "cannot carry the probe: use a wired one."
            ) from error
        return self

    def _exchange(self, heard: Samples, played: Samples, frames: int, _: Any, status: Any) -> None:
        stopping = self.stop.is_set()
        wanted = self._wanted * (not stopping)
        rise = wanted * np.float32(frames / (FADE_S * self.probe.rate_hz))
        gains = np.minimum(self._gains + rise, wanted)
        sweeps = self.probe.signal(self._frames, frames, nonce=self.nonce)
        played[:] = sweeps[:, None] * np.linspace(self._gains, gains, frames, endpoint=False)
        self._gains = gains
        if not self._ended:
            samples = np.clip(np.nan_to_num(heard[:, 0]), -1, 1)
            lost = bool(status.input_overflow or (status.input_underflow and self._frames))
            self._chunks.put(Chunk(samples, self._frames, time.monotonic(), lost))
            if stopping:
                self._ended = True
                self._chunks.put(None)
        self._frames += frames

    def chunks(self) -> Iterator[Chunk]:
        """All that was heard until `stop`. A lost device raises no flag, so silence is timed."""
        idle_s = 0.0  # counted, not read off a clock: a suspended process has not lost its device
        while True:
            try:
                chunk = self._chunks.get(timeout=_POLL_S)
            except Empty:
                idle_s += _POLL_S
                self._lost = idle_s >= (4 * BUFFER_S if self.stop.is_set() else STALL_S)
                if self._lost and self.stop.is_set():
                    return
                if self._lost:
                    raise DeviceLost(
                        f'"{self.microphone.name}" stopped delivering sound. Was it unplugged?'
                    ) from None
                continue
            if chunk is None:
                return
            idle_s = 0.0
            yield chunk

    def __exit__(self, *error: object) -> None:
        """Closing a lost device can hang or abort the process, so that one is left open."""
        self.stop.set()
        closing = Thread(target=self._close, daemon=True)
        if not self._lost:
            closing.start()
            closing.join(_CLOSE_S)
        if self._lost or closing.is_alive():
            _abandoned.append(self._stream)
            atexit.unregister(portaudio()._exit_handler)

    def _close(self) -> None:
        self._stream.stop()
        self._stream.close()
