"""Bounds on everything that a file declares, so that no file costs unbounded time or memory."""

from .errors import DamagedError, UnsupportedError

MAX_SECONDS = 48 * 3600
MAX_CHANNELS = 64
MAX_RATE_HZ = 768_000
MAX_SEAL_BYTES = 250 << 20  # an ID3v2 tag ends at 256 MiB
MAX_HEADER_BYTES = 16 << 20  # any one structure that is read whole
MAX_TAG_BYTES = 64 << 10  # of text that is carried into a new file
MAX_CODED_SECOND_BYTES = 32 << 20
MAX_PACKETS_PER_SECOND = 50_000
MAX_PARTS = 20_000  # chunks, metadata blocks, tag fields, or boxes outside movie fragments
MAX_NESTING = 12


def check_shape(rate_hz: int, channels: int) -> None:
    if rate_hz < 1 or channels < 1:
        raise DamagedError(f"the header declares {channels} channels at {rate_hz} Hz")
    if rate_hz > MAX_RATE_HZ:
        raise UnsupportedError(f"a sample rate of {rate_hz} Hz is past the limit of {MAX_RATE_HZ}")
    if channels > MAX_CHANNELS:
        raise UnsupportedError(f"{channels} channels are past the limit of {MAX_CHANNELS}")


def check_length(frames: int, rate_hz: int) -> None:
    if frames > MAX_SECONDS * rate_hz:
        raise UnsupportedError(f"the recording is past the limit of {MAX_SECONDS // 3600} hours")


def check_count(count: int, what: str, limit: int = MAX_PARTS) -> None:
    if count > limit:
        raise UnsupportedError(f"the file has more than {limit} {what}, which is past the limit")


def check_size(size: int, what: str, limit: int = MAX_HEADER_BYTES) -> None:
    if size > limit:
        raise UnsupportedError(f"{what} is past the limit of {limit >> 20} MiB")
