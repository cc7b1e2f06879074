"""Audio containers: stream the audio, read and write the seal's bytes.

Nothing here knows what a seal means. Whatever a player plays is covered by `Audio.format` and
`Audio.blocks()` together, and tags are covered by neither::

    with lock(path):
        with open_audio(path) as audio:
            digests = [sha256(block.data).digest() for block in audio.blocks()]
        write_seal(path, seal_stream, verify=compare_with_digests)

Bad content raises a `FormatError`, whose message does not repeat the file's name. A file that
cannot be read at all raises `OSError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .audio import SAMPLE_BYTES, Audio, AudioFormat, Block, Note, NoteKind, Tags, usual_mask
from .errors import DamagedError, FormatError, NotAudioError, UnsupportedError, WriteError
from .frozen import frozen, replace, unshown
from .limits import MAX_CHANNELS, MAX_RATE_HZ, MAX_SEAL_BYTES, MAX_SECONDS
from .recognise import open_audio, open_opaque
from .samples import to_float
from .temporary import is_temporary

# Checking never writes, so it neither pays for the code that does nor needs its POSIX locks.
_WRITING = {
    "atomic_write": "atomic",
    "lock": "locking",
    "write_audio": "create",
    "write_seal": "embed",
}

if TYPE_CHECKING:
    from .atomic import atomic_write
    from .create import write_audio
    from .embed import write_seal
    from .locking import lock
else:

    def __getattr__(name: str) -> object:
        if name not in _WRITING:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_WRITING[name]}", __name__), name)


__all__ = [
    "MAX_CHANNELS",
    "MAX_RATE_HZ",
    "MAX_SEAL_BYTES",
    "MAX_SECONDS",
    "SAMPLE_BYTES",
    "Audio",
    "AudioFormat",
    "Block",
    "DamagedError",
    "FormatError",
    "NotAudioError",
    "Note",
    "NoteKind",
    "Tags",
    "UnsupportedError",
    "WriteError",
    "atomic_write",
    "frozen",
    "is_temporary",
    "lock",
    "open_audio",
    "open_opaque",
    "replace",
    "to_float",
    "unshown",
    "usual_mask",
    "write_audio",
    "write_seal",
]
