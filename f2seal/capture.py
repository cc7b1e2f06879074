"""A capture, sealed or not, opened for its echo. No seal is checked."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from f2seal.echo.band import Samples
from f2seal.errors import F2SealError
from f2seal.progress import Progress, reported_blocks
from f2seal.recording import Recording, StrPath, errors_naming, open_recording
from f2seal.wire.cbor import Malformed, Unsupported
from f2seal.wire.stream import read_seals
from f2seal_formats import to_float


@dataclass(frozen=True)
class Capture:
    blocks: Iterator[Samples]  # of one second
    rate_hz: int
    nonce: bytes | None


@contextmanager
def open_capture(path: StrPath, stage: str, progress: Progress) -> Iterator[Capture]:
    """Whatever goes wrong while it is open is an F2SealError that names it."""
    with errors_naming(path), open_recording(path) as recording:
        audio = recording.audio
        if not audio.lossless:
            raise F2SealError("the echo needs WAV, AIFF or FLAC, as recorded.")
        blocks = (to_float(b.data, audio.format) for b in reported_blocks(audio, stage, progress))
        yield Capture(blocks, audio.format.rate_hz, _nonce(recording))


def _nonce(recording: Recording) -> bytes | None:
    """The code that `record` gave the probe. With a wrong one, the probe is simply not found."""
    for stream in recording.streams.values():
        with suppress(Malformed, Unsupported):
            for seal in read_seals(stream):
                if nonce := seal.verify_signature().statement.nonce:
                    return nonce
    return None
