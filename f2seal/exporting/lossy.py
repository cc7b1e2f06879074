"""Encoding MP3, Ogg Vorbis and Opus with libsndfile."""

from collections.abc import Iterable
from pathlib import Path

from f2seal.errors import F2SealError
from f2seal.exporting.lowpass import Samples
from f2seal_formats import AudioFormat

_CODECS = {"mp3": ("MP3", "MPEG_LAYER_III"), "ogg": ("OGG", "VORBIS"), "opus": ("OGG", "OPUS")}
_HIGHEST_RATES_HZ = (48_000, 44_100)


def write_lossy(path: Path, codec: str, format: AudioFormat, blocks: Iterable[Samples]) -> None:
    """`blocks` have been low-passed, so a high rate can be lowered by skipping frames."""
    import soundfile

    if format.channels > 2:
        raise F2SealError("a lossy copy holds one or two channels. Choose .wav or .flac.")
    rate_hz = next((r for r in _HIGHEST_RATES_HZ if format.rate_hz % r == 0), format.rate_hz)
    container, subtype = _CODECS[codec]
    try:
        with soundfile.SoundFile(
            path, "w", rate_hz, format.channels, subtype, format=container
        ) as file:
            for block in blocks:
                file.write(block[:: format.rate_hz // rate_hz].clip(-1, 1))
    except soundfile.LibsndfileError as error:
        cause = error.error_string.removeprefix("Error : ").rstrip(".")
        raise F2SealError(f"the .{codec} file cannot be written: {cause}") from error
