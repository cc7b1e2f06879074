"""The sound that a page carries: small enough to open, and made quickly even for a long file."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

from f2seal.echo.band import Samples
from f2seal.speaker.features import finite
from f2seal_formats import Audio, DamagedError, FormatError, open_audio, to_float

MAX_BYTES = 64 << 20
_QUALITIES = ((16_000, "PCM_16", 2), (8_000, "ULAW", 1))  # least rate, subtype, bytes a sample
_MEDIA_TYPES = {"mp3": "audio/mpeg", "ogg": "audio/ogg", "mp4": "audio/mp4"}
_REACH = 8  # of the low-pass filter, in output samples either side
_ROW = 16  # output samples per row of the matrix product


@dataclass(frozen=True)
class Sound:
    media_type: str
    data: bytes = field(repr=False)
    caption: str


def sound_of(path: Path) -> Sound | None:
    """None if the file is too long, or is not audio that can be read."""
    with suppress(FormatError), open_audio(path) as audio:
        if audio.lossless:
            return _listening_copy(audio)
        if audio.container in _MEDIA_TYPES and path.stat().st_size <= MAX_BYTES:
            caption = "The player holds the file that was checked, as it is."
            return Sound(_MEDIA_TYPES[audio.container], path.read_bytes(), caption)
    return None


def _listening_copy(audio: Audio) -> Sound | None:
    rate_hz = audio.format.rate_hz
    frames = audio.format.frames or sum(map(len, _mono(audio)))
    for least_hz, subtype, width in _QUALITIES:
        step = next(n for n in range(max(rate_hz // least_hz, 1), 0, -1) if rate_hz % n == 0)
        if frames // step * width > MAX_BYTES:
            continue
        encoded = io.BytesIO()
        with soundfile.SoundFile(encoded, "w", rate_hz // step, 1, subtype, format="WAV") as file:
            for block in _decimated(_mono(audio), step):
                file.write(block.clip(-1, 1))
        caption = (
            f"The player holds a copy for listening, in mono at {rate_hz // step:,} Hz. "
            "It is not the evidence, and it cannot be checked."
        )
        return Sound("audio/wav", encoded.getvalue(), caption)
    return None


def _mono(audio: Audio) -> Iterator[Samples]:
    mix = np.full(audio.format.channels, 1 / audio.format.channels, np.float32)
    with suppress(DamagedError):  # the finding says so, and what comes before can still be heard
        for block in audio.blocks():
            samples = finite(to_float(block.data, audio.format))
            yield samples[:, 0] if len(mix) == 1 else samples @ mix


def _decimated(blocks: Iterable[Samples], step: int) -> Iterator[Samples]:
    """Every `step`th sample, low-passed first so that the probe does not fold into the speech."""
    if step == 1:
        yield from blocks
        return
    reach, hop = _REACH * step, _ROW * step
    taps = np.sinc(0.85 * np.arange(-reach, reach + 1) / step) * np.kaiser(2 * reach + 1, 8)
    rows = [np.pad(taps / taps.sum(), (at, hop - at - 1)) for at in range(0, hop, step)]
    matrix = np.array(rows, np.float32).T
    waiting = np.zeros(reach, np.float32)

    def filtered(samples: Samples) -> Samples:
        windows = sliding_window_view(samples, len(matrix))[::hop]
        return np.asarray(np.ascontiguousarray(windows) @ matrix).ravel()

    for block in blocks:
        waiting = np.concatenate([waiting, block])
        if len(waiting) >= len(matrix):
            yield (made := filtered(waiting))
            waiting = waiting[len(made) * step :]
    yield filtered(np.pad(waiting, (0, len(matrix))))[: -(-(len(waiting) - reach) // step)]
