"""New lossless files from canonical samples."""

import struct
from collections.abc import Iterable
from typing import BinaryIO

from .audio import SAMPLE_BYTES, AudioFormat, Tags
from .chunks import LITTLE
from .errors import UnsupportedError
from .flac import write_flac
from .limits import MAX_SEAL_BYTES, check_shape, check_size
from .region import Region
from .samples import flip_sign
from .wav import SEAL_CHUNK, SIZE_ELSEWHERE
from .wav_encoding import write_encoding
from .wav_tags import write_info

_DS64 = struct.Struct("<QQQI")


def write_audio(
    file: BinaryIO,
    container: str,
    format: AudioFormat,
    samples: Iterable[bytes],
    *,
    seal: BinaryIO | None = None,
    tags: Tags = (),
) -> None:
    """Write a "wav" (RF64 past 4 GiB) or a "flac" into an empty, seekable file.

    `samples` are canonical, in runs of any whole number of frames; `format.frames` is not used.
    Reading the result gives the same format and samples, or else this raises `UnsupportedError`.
    Take `file` from `atomic_write`.
    """
    if format.sample_kind not in SAMPLE_BYTES:
        raise UnsupportedError(f"{format.sample_kind} audio is not decoded to samples")
    if format.decoding:
        raise UnsupportedError(
            "the file's header, or what follows its audio, is irregular, and a new file would not "
            "match it"
        )
    if container not in _WRITERS:
        raise UnsupportedError(f"{container} files cannot be written: choose WAV or FLAC")
    check_shape(format.rate_hz, format.channels)
    content = None if seal is None else Region.of_file(seal)
    check_size(content.size if content else 0, "the seal", MAX_SEAL_BYTES)
    _WRITERS[container](file, format, samples, content, tags)
    file.flush()


def _write_wav(
    file: BinaryIO, format: AudioFormat, samples: Iterable[bytes], seal: Region | None, tags: Tags
) -> None:
    fmt = LITTLE.chunk(b"fmt ", Region.of_bytes(write_encoding(format))).whole("the fmt chunk")

    def header(riff_size: int, data_size: int) -> bytes:
        magic, reserved, sizes = b"RIFF", b"JUNK", bytes(_DS64.size)
        if riff_size >= SIZE_ELSEWHERE:
            sizes = _DS64.pack(riff_size, data_size, data_size // format.frame_bytes, 0)
            magic, reserved, riff_size, data_size = b"RF64", b"ds64", SIZE_ELSEWHERE, SIZE_ELSEWHERE
        start = struct.pack("<4sI4s4sI", magic, riff_size, b"WAVE", reserved, len(sizes))
        return start + sizes + fmt + write_info(tags) + LITTLE.header.pack(b"data", data_size)

    start = file.write(header(0, 0))
    file.writelines(map(flip_sign, samples) if format.sample_kind == "s8" else samples)
    data_size = file.tell() - start
    file.write(bytes(data_size % 2))
    if seal:
        file.writelines(LITTLE.chunk(SEAL_CHUNK, seal).slices())
    riff_size = file.tell() - 8
    file.seek(0)
    file.write(header(riff_size, data_size))


_WRITERS = {"wav": _write_wav, "flac": write_flac}
