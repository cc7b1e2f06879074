"""Writing generated sound, such as the probe, to a new WAV or FLAC file."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from f2seal.errors import F2SealError
from f2seal.exporting.lowpass import to_canonical
from f2seal.probe import Probe
from f2seal.recorder.growing import container_of
from f2seal.recorder.settings import FADE_S, Ear, Headset
from f2seal_formats import MAX_SECONDS, AudioFormat, atomic_write, usual_mask, write_audio


def write_probe(
    path: str | os.PathLike[str],
    seconds: float,
    *,
    headset: Headset | None = None,
    probe: Probe | None = None,
) -> None:
    """The plain probe in one ear of a stereo file, faded in and out. Default: the headset's."""
    if not 0 < seconds <= MAX_SECONDS:
        raise F2SealError(f"a probe file lasts more than 0 s, and at most {MAX_SECONDS} s.")
    headset = headset or Headset()
    probe = probe or headset.probe
    rate_hz = probe.rate_hz
    frames = round(seconds * rate_hz)

    def blocks() -> Iterator[NDArray[np.floating]]:
        for first in range(0, frames, rate_hz):
            at = np.arange(first, min(first + rate_hz, frames))
            fade = np.minimum(np.minimum(at, frames - 1 - at) / (FADE_S * rate_hz), 1)
            block = np.zeros((len(at), len(Ear)))
            block[:, headset.ear.channel] = probe.signal(first, len(at)) * fade * headset.amplitude
            yield block

    write_sound(path, blocks(), rate_hz=rate_hz, channels=len(Ear))


def write_sound(
    path: str | os.PathLike[str],
    blocks: Iterable[NDArray[np.floating]],
    *,
    rate_hz: int,
    channels: int = 1,
) -> None:
    """24 bits, in the container that the name asks for. It never overwrites."""
    container = container_of(Path(path))
    format = AudioFormat(rate_hz, channels, usual_mask(channels), "s24", None)
    with atomic_write(path) as file:
        write_audio(file, container, format, (to_canonical(block, "s24") for block in blocks))
