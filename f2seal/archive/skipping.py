"""Which files in a folder are passed over. A damaged recording must never be one of them."""

from enum import StrEnum
from pathlib import Path

from f2seal.recording import sidecar_of
from f2seal_formats import frozen

# A file with such a name was a recording, even if nothing is left of its header.
_AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".bwf", ".rf64", ".bw64", ".w64", ".aif", ".aiff", ".aifc", ".flac"}
    | {".mp2", ".mp3", ".mpga", ".ogg", ".oga", ".opus", ".m4a", ".m4b", ".aac", ".caf"}
    | {".amr", ".wma", ".wv", ".ape", ".mka", ".dsf", ".dff", ".ac3"}
)
_APPLE_DOUBLE = b"\x00\x05\x16\x07"  # macOS keeps the attributes of a.wav in ._a.wav


class SkipReason(StrEnum):
    NOT_AUDIO = "not_audio"
    LINK = "link"


@frozen
class Skipped:
    """Something in a folder that is not a recording, or a symbolic link that was not followed."""

    path: Path
    reason: SkipReason


def should_be_audio(path: Path) -> bool:
    """Whether a file that shows no audio is a loss to report, rather than a file to skip."""
    if path.name.startswith("._") and path.is_file():
        with path.open("rb") as file:
            if file.read(len(_APPLE_DOUBLE)) == _APPLE_DOUBLE:
                return False
    if path.suffix.lower() in _AUDIO_SUFFIXES:
        return True
    try:
        return sidecar_of(path).exists()
    except OSError:  # a name too long to have a sidecar
        return False
