"""The sound that a page carries: small enough to open, and made quickly even for a long file."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from f2seal.echo.band import Samples
from f2seal.speaker.features import finite
from f2seal_formats import Audio, DamagedError, FormatError, open_audio, to_float

MAX_BYTES = 64 << 20
_QUALITIES = ((16_000, "PCM_16", 2), (8_000, "ULAW", 1))  # least rate, subtype, bytes a sample
_MEDIA_TYPES = {"mp3": "audio/mpeg", "ogg": "audio/ogg", "mp4": "audio/mp4"}
_REACH = 8  # of the low-pass filter, in output samples either side


@dataclass(frozen=True)
class Sound:
    media_type: str
    data: bytes = field(repr=False)
    caption: str


def sound_of(path: Path) -> Sound | None:
    """None if the file is too long, or is not audio that can be read."""
    with suppress(FormatError), open_audio(path) as audio:
        if audio.lossless:
            with threadpool_limits(1):  # threads spend longer waiting than these products take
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
                file.write((block.clip(-1, 1) * 32767).astype(np.int16))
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
    reach, hop = _REACH * step, 2 * _REACH * step
    taps = np.sinc(0.85 * np.arange(-reach, reach + 1) / step) * np.kaiser(hop + 1, 8)
    # Cut into rows as long as the filter, each output draws on one row and the next. That makes
    # two matrix products, which skip the samples that a convolution would compute and discard.
    shifted = [np.pad(taps / taps.sum(), (at, hop - at - 1)) for at in range(0, hop, step)]
    own, following = np.vsplit(np.column_stack(shifted).astype(np.float32), 2)

    def filtered(samples: Samples) -> Samples:
        rows = samples[: len(samples) // hop * hop].reshape(-1, hop)
        return np.asarray(rows[:-1] @ own + rows[1:] @ following).ravel()

    waiting = np.zeros(reach, np.float32)
    for block in blocks:
        waiting = np.concatenate([waiting, block])
        yield (made := filtered(waiting))
        waiting = waiting[len(made) * step :]
    yield filtered(np.pad(waiting, (0, 2 * hop)))[: -(-(len(waiting) - reach) // step)]
