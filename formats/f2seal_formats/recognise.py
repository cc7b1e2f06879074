"""Opening a file as the container that its first bytes show it to be."""

import os
import re
import stat
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module

from .audio import Audio
from .edge_tags import leading_tags
from .errors import DamagedError, NotAudioError, UnsupportedError
from .region import Region

StrPath = str | os.PathLike[str]

# Signature (after any ID3v2 tags), module and class. A module is imported when it is needed.
_CONTAINERS = (
    (rb"(RIFF|RIFX|RF64|BW64)....WAVE|riff\x2e\x91\xcf\x11.{16}wave", "wav", "WavAudio"),
    (rb"fLaC", "flac", "FlacAudio"),
    (rb"FORM....AIF[FC]", "aiff", "AiffAudio"),
    (rb"OggS", "ogg", "OggAudio"),
    (rb"....(ftyp|moov)|\0\0\0\x08wide", "mp4", "Mp4Audio"),
)
_OTHER_AUDIO = (
    (rb"caff", "Core Audio (CAF)"),
    (rb"\.snd|dns\.", "Sun AU"),
    (rb"#!AMR", "AMR"),
    (rb"\x02?#!SILK", "SILK"),
    (rb"\x1a\x45\xdf\xa3", "Matroska or WebM"),
    (rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11", "Windows Media"),
    (rb"wvpk", "WavPack"),
    (rb"MAC [\x00-\xff][\x0e-\x10]", "Monkey's Audio"),
    (rb"TTA1", "True Audio"),
    (rb"MPCK|MP\+[\x07\x17]", "Musepack"),
    (rb"DSD \x1c|FRM8", "DSD"),
    (rb"[\x02\x03]ds[s2]", "Digital Speech Standard"),
    (rb"NIST_1A", "NIST SPHERE"),
    (rb"Creative Voice File", "Creative Voice"),
    (rb"\.RMF|\.ra\xfd", "RealAudio"),
    (rb"RIFF....(AVI |QLCM)", "AVI or QCP"),
    (rb"FORM....(8SVX|16SV)", "Amiga IFF"),
    (rb"\xff[\xf0\xf1\xf8\xf9]|ADIF", "raw AAC"),
    (rb"\x0b\x77", "AC-3"),
    (rb"\x7f\xfe\x80\x01", "DTS"),
)
# What is left of a header whose signature was hit, so that a folder walk does not skip the file.
_DAMAGED_SIGNATURE = (
    rb".{8}(WAVE(fmt |JUNK|bext|ds64)|AIF[FC][A-Z ]{4}\0|M4[AB] \0)"
    rb"|RIFF(.{8}fmt |.{0,7}\Z)|FORM.{8}(COMM|FVER)"
    rb"|....[\0\x80]\0\0\x22(?P<block>..)(?P=block)"
    rb"|.{28}(\x01vorbis|OpusHead|\x7fFLAC)"
)


def open_audio(path: StrPath) -> Audio:
    """Open a recording, whatever its name says.

    Raises `NotAudioError`, `DamagedError` or `UnsupportedError`, or `OSError` if it cannot be read.
    """
    return _open(path, parse)


def open_opaque(path: StrPath) -> Audio:
    """Open any file as plain bytes in fixed blocks: sample kind "bytes", one frame a byte."""
    from .opaque import OpaqueAudio

    return _open(path, OpaqueAudio)


def _open(path: StrPath, read: Callable[[Region], Audio]) -> Audio:
    # Before opening, because opening a pipe would wait for a writer.
    if not stat.S_ISREG(os.stat(path).st_mode):  # noqa: PTH116
        raise NotAudioError("not a regular file")
    with ExitStack() as resources:
        file = Region.of_disk_file(resources.enter_context(open(path, "rb")))  # noqa: PTH123
        if file.size == 0:
            raise NotAudioError("the file is empty")
        audio = read(file)
        audio.resources.push(resources.pop_all())
    return audio


def parse(file: Region) -> Audio:
    start = sum(tag.size for tag in leading_tags(file))
    head = file.read(start, 64)
    for signature, module, name in _CONTAINERS:
        if re.match(signature, head, re.DOTALL):
            return _container(module, name)(file, start)
    for signature, name in _OTHER_AUDIO:
        if re.match(signature, head, re.DOTALL):
            raise UnsupportedError(f"{name} files are not supported")
    if re.match(_DAMAGED_SIGNATURE, head, re.DOTALL):
        raise DamagedError("the first bytes of the recording's header are damaged or missing")
    return _container("mp3", "Mp3Audio")(file, start)


def _container(module: str, name: str) -> Callable[[Region, int], Audio]:
    found: Callable[[Region, int], Audio] = getattr(import_module(f".{module}", __package__), name)
    return found
