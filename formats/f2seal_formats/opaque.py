"""Any file as plain bytes, for a sidecar over audio that is not parsed."""

from collections.abc import Iterator

from .audio import Audio, AudioFormat, Block
from .errors import UnsupportedError
from .region import Piece, Region

BLOCK_BYTES = 1 << 19


class OpaqueAudio(Audio):
    """A frame is a byte and the rate is the block's size, so positions are not times."""

    def __init__(self, file: Region) -> None:
        self._file = file
        super().__init__("opaque", AudioFormat(BLOCK_BYTES, 1, 0, "bytes", file.size), None, [])

    def blocks(self) -> Iterator[Block]:
        return (Block(data, len(data)) for data in self._file.slices(BLOCK_BYTES))

    def with_seal(self, seal: Region) -> Iterator[Piece]:
        raise UnsupportedError("this kind of file has no place for a seal: use a sidecar")
