"""What Vorbis, Opus and FLAC put in their Ogg headers, and how long each packet lasts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .errors import DamagedError, UnsupportedError
from .flac_frames import MAX_HEADER_BYTES, StreamInfo, read_header
from .limits import check_count
from .packets import fingerprint
from .region import Region

Timer = Callable[[bytes], int]
"""Given a stream's packets in order, returns the frames that each one adds."""


@dataclass(frozen=True, slots=True)
class Codec:
    name: str
    rate_hz: int
    channels: int
    decoding: bytes
    comment_packet: Region
    comments_at: int
    later_headers: list[Region]
    new_timer: Callable[[], Timer]


def read_codec(first: Region, packets: Iterator[Region]) -> Codec:
    """Takes the codec's other header packets from `packets`."""
    for signature, read in _CODECS:
        if first.read(0, len(signature)) == signature:
            if first.size > 512:
                raise DamagedError("the first Ogg header is damaged")
            return read(first, packets)
    raise UnsupportedError("the Ogg file holds a stream that is not Vorbis, Opus or FLAC")


def _expect(packets: Iterator[Region], signature: bytes, what: str) -> Region:
    packet = next(packets)
    if packet.read(0, len(signature)) != signature:
        raise DamagedError(f"the {what} header is missing")
    return packet


def _vorbis(first: Region, packets: Iterator[Region]) -> Codec:
    channels, rate_hz, powers = first.unpack("<BI12xB", 11, "the Vorbis header")
    comments = _expect(packets, b"\3vorbis", "Vorbis comment")
    setup = _expect(packets, b"\5vorbis", "Vorbis setup")
    long_modes = _vorbis_modes(setup.part(setup.size - 512).read(0, 512))
    sizes = [1 << (powers >> 4 if long else powers & 15) for long in long_modes]
    mask = (1 << (len(sizes) - 1).bit_length()) - 1

    def new_timer() -> Timer:
        previous = 0

        def timer(packet: bytes) -> int:
            nonlocal previous
            if not packet or packet[0] & 1 or (mode := packet[0] >> 1 & mask) >= len(sizes):
                return 0
            frames = (previous + sizes[mode]) // 4 if previous else 0
            previous = sizes[mode]
            return frames

        return timer

    decoding = first.read(0, first.size) + fingerprint([setup])
    return Codec("vorbis", rate_hz, channels, decoding, comments, 7, [setup], new_timer)


def _vorbis_modes(setup_end: bytes) -> list[bool]:
    """Whether each mode uses long blocks, read backwards to spare parsing the codebooks.

    A mode is a flag, 32 zero bits and a mapping below 64; the count less one precedes them.
    """
    bits = int.from_bytes(setup_end, "little")
    position = bits.bit_length() - 1  # the framing bit
    seen: list[bool] = []
    modes: list[bool] = []
    while position >= 47 and len(seen) < 64:
        position -= 41
        mode = bits >> position & (1 << 41) - 1
        if mode >> 1 & 0xFFFFFFFF or mode >> 33 > 63:
            break
        seen.insert(0, bool(mode & 1))
        if (bits >> position - 6 & 63) + 1 == len(seen):
            modes = seen.copy()
    if not modes:
        raise DamagedError("the Vorbis setup header is damaged")
    return modes


# Frames at 48 kHz for each configuration number (RFC 6716 §3.1).
_OPUS_FRAMES = (480, 960, 1920, 2880) * 3 + (480, 960) * 2 + (120, 240, 480, 960) * 4


def _opus_timer(packet: bytes) -> int:
    if not packet:
        return 0
    count = (1, 2, 2, packet[1] & 63 if len(packet) > 1 else 0)[packet[0] & 3]
    return count * _OPUS_FRAMES[packet[0] >> 3]


def _opus(first: Region, packets: Iterator[Region]) -> Codec:
    (channels,) = first.unpack("B9x", 9, "the Opus header")
    comments = _expect(packets, b"OpusTags", "Opus comment")
    head = first.read(0, first.size)
    return Codec("opus", 48000, channels, head, comments, 8, [], lambda: _opus_timer)


def _flac_timer(packet: bytes) -> int:
    header = read_header(packet[:MAX_HEADER_BYTES])
    return header.frames if header else 0


def _flac(first: Region, packets: Iterator[Region]) -> Codec:
    info = StreamInfo.read(first.part(17))
    headers = [next(packets)]
    while (kind := headers[-1].unpack("B3x", 0, "the FLAC metadata")[0]) < 0x7F:
        headers.append(next(packets))
        check_count(len(headers), "metadata blocks")
    if kind in (0x7F, 0xFF) or headers[0].read(0, 1) not in (b"\x04", b"\x84"):
        raise DamagedError("the FLAC metadata is damaged")
    # Taggers change the count of header packets, in bytes 7 and 8.
    decoding = first.read(0, 7) + first.read(9, first.size)
    comments, *later = headers
    return Codec(
        "flac", info.rate_hz, info.channels, decoding, comments, 4, later, lambda: _flac_timer
    )


_CODECS = ((b"\1vorbis", _vorbis), (b"OpusHead", _opus), (b"\x7fFLAC", _flac))
