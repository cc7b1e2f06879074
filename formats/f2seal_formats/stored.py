"""Audio stored as one run of equal units (PCM frames or ADPCM blocks), as in WAV and AIFF."""

from collections.abc import Iterator

from .audio import Audio, AudioFormat, Block, Note
from .frozen import frozen
from .region import Region
from .samples import Convert, unchanged


@frozen
class Encoding:
    rate_hz: int
    channels: int
    channel_mask: int
    sample_kind: str
    unit_bytes: int
    unit_frames: int = 1
    convert: Convert = unchanged
    decoding: bytes = b""

    def usable_bytes(self, size: int) -> int:
        """Players drop part of a PCM frame, but decode part of an ADPCM block."""
        return size - size % self.unit_bytes if self.unit_frames == 1 else size

    def frames_in(self, size: int) -> int:
        return -(-self.usable_bytes(size) // self.unit_bytes) * self.unit_frames


class StoredAudio(Audio):
    def __init__(
        self,
        container: str,
        encoding: Encoding,
        data: Region,
        seal: Region | None,
        notes: list[Note],
    ) -> None:
        self._encoding = encoding
        self._data = data.part(0, encoding.usable_bytes(data.size))
        self._frames = encoding.frames_in(data.size)
        format = AudioFormat(
            encoding.rate_hz,
            encoding.channels,
            encoding.channel_mask,
            encoding.sample_kind,
            self._frames,
            encoding.decoding,
        )
        super().__init__(container, format, seal, notes)

    def blocks(self) -> Iterator[Block]:
        rate_hz = self.format.rate_hz
        for start in range(0, self._frames, rate_hz):
            yield Block(self._units_starting_in(start, rate_hz), min(rate_hz, self._frames - start))

    def read_frames(self, start: int, count: int) -> bytes:
        if not self.lossless:
            return super().read_frames(start, count)
        return self._units_starting_in(start, count)

    def _units_starting_in(self, start: int, count: int) -> bytes:
        size, frames = self._encoding.unit_bytes, self._encoding.unit_frames
        first, end = -(-start // frames), -(-(start + count) // frames)
        return self._encoding.convert(self._data.read(first * size, (end - first) * size))
