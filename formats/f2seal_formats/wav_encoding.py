"""The fmt chunk of a WAV file."""

import struct

from .audio import AudioFormat, usual_mask
from .errors import DamagedError, UnsupportedError
from .frozen import replace
from .limits import check_shape
from .region import Region
from .samples import flip_sign, from_a_law, from_big_endian, from_mu_law, unchanged
from .stored import Encoding

_INTEGER, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_LAWS = {6: from_a_law, 7: from_mu_law}
_BLOCK_CODECS = {0x02: "ms_adpcm", 0x11: "ima_adpcm", 0x31: "gsm"}
_GUID_END = bytes.fromhex("00001000800000aa00389b71")
_AMBISONIC_GUID_END = bytes.fromhex("2107d3118644c8c1ca000000")
_MAX_FMT_BYTES = 1024


def read_encoding(fmt: Region, fact: Region | None, order: str) -> Encoding:
    """`order` is "<" or ">", as in `struct`."""
    tag, channels, rate_hz, _, unit_bytes, bits = fmt.unpack(order + "HHIIHH", 0, "the fmt chunk")
    check_shape(rate_hz, channels)
    if fmt.size > _MAX_FMT_BYTES:
        raise UnsupportedError(f"the fmt chunk is past the limit of {_MAX_FMT_BYTES} bytes")
    if unit_bytes == 0:
        raise DamagedError("the fmt chunk declares frames of 0 bytes")
    body, width, mask, regular = fmt.read(0, fmt.size), (bits + 7) // 8, 0, True
    if tag == _EXTENSIBLE:
        extra, valid, mask, tag, guid_end = fmt.unpack(order + "HHII12s", 16, "the fmt chunk")
        if order == ">" and body[26:40] == bytes(2) + _GUID_END:  # sox swaps only two bytes
            tag >>= 16
        elif order == "<" and guid_end not in (_GUID_END, _AMBISONIC_GUID_END):
            raise UnsupportedError("the WAV holds a codec that is not supported")
        # ffmpeg takes the sample's width from the valid bits, other players from the frame size.
        regular = extra >= 22 and (valid + 7) // 8 in (0, width)
        regular &= guid_end != _AMBISONIC_GUID_END
    elif tag == _INTEGER and width == 4:
        regular = body[16:20] != b"\2\0\1\0"  # Cool Edit's mark for floats under the integer tag

    # Where players may read the same bytes differently, the header itself is covered.
    encoding = Encoding(rate_hz, channels, mask or usual_mask(channels), "", unit_bytes)
    if tag in _BLOCK_CODECS:
        (unit_frames,) = fmt.unpack(order + "H", 18, "the fmt chunk")
        if unit_frames < 2:
            raise DamagedError(f"the fmt chunk declares blocks of {unit_frames} frames")
        decoding = order.encode() + body + (fact.read(0, 4) if fact else b"")
        kind = _BLOCK_CODECS[tag]
        return replace(encoding, sample_kind=kind, unit_frames=unit_frames, decoding=decoding)
    if tag not in (_INTEGER, _FLOAT, *_LAWS):
        raise UnsupportedError(f"the WAV holds a codec that is not supported (format {tag:#06x})")
    if unit_bytes != width * channels:
        raise UnsupportedError(
            f"the fmt chunk contradicts itself: {channels} channels of {bits} bits "
            f"in frames of {unit_bytes} bytes"
        )
    convert = from_big_endian(width) if order == ">" else unchanged
    if tag == _INTEGER and width <= 4:
        kind, convert = f"s{8 * width}", flip_sign if width == 1 else convert
    elif tag == _FLOAT and bits in (32, 64):
        kind = f"f{bits}"
        regular &= body[:2] != b"\xfe\xff" or body[18] in (0, bits)
    elif tag in _LAWS and bits == 8:
        kind, convert = "s16", _LAWS[tag]
    else:
        raise UnsupportedError(f"WAV samples of {bits} bits are not supported in format {tag}")
    return replace(encoding, sample_kind=kind, convert=convert, decoding=b"" if regular else body)


def write_encoding(format: AudioFormat) -> bytes:
    channels, size = format.channels, format.frame_bytes
    tag, bits = _FLOAT if format.sample_kind[0] == "f" else _INTEGER, 8 * size // channels
    common = struct.pack("<HIIHH", channels, format.rate_hz, format.rate_hz * size, size, bits)
    if channels <= 2 and format.channel_mask == usual_mask(channels):
        return struct.pack("<H", tag) + common + (bytes(2) if tag == _FLOAT else b"")
    extension = struct.pack("<HHII", 22, bits, format.channel_mask, tag) + _GUID_END
    return struct.pack("<H", _EXTENSIBLE) + common + extension
