"""The audio-only MD5 of the FADGI guidelines, as BWF MetaEdit computes it."""

import hashlib

from f2seal.recording import StrPath
from f2seal_formats import FormatError, open_audio


def audio_md5(path: StrPath) -> str | None:
    """The MD5 of a WAV's data chunk, without its header or pad byte.

    For FLAC and AIFF it is that of the samples, little-endian. Other files have none.
    """
    digest = hashlib.md5(usedforsecurity=False)
    try:
        with open_audio(path) as audio:
            if (chunk := audio.data_chunk()) is not None:
                pieces = chunk.slices()
            elif audio.lossless:
                pieces = (block.data for block in audio.blocks())
            else:
                return None
            for piece in pieces:
                digest.update(piece)
    except FormatError:
        return None
    return digest.hexdigest()
