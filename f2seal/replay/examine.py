"""Running a detector over a recording."""

from collections.abc import Iterator

from f2seal.errors import F2SealError
from f2seal.progress import Progress, reported_blocks, unreported
from f2seal.replay.features import Features, speech_features
from f2seal.replay.findings import ReplayFinding
from f2seal.replay.model import ReplayDetector
from f2seal.replay.scoring import judge
from f2seal_formats import Audio, to_float


def examine_replay(
    audio: Audio, detector: ReplayDetector, progress: Progress = unreported
) -> ReplayFinding:
    speech = speech_in(audio, detector.top_hz, "Listening for replays", progress)
    return judge(speech, detector)


def speech_in(audio: Audio, top_hz: int, stage: str, progress: Progress) -> Iterator[Features]:
    format = audio.format
    if not audio.lossless:
        raise F2SealError("the detector reads only WAV, AIFF and FLAC")
    if format.rate_hz < 2 * top_hz:
        raise F2SealError(
            f"the sample rate is {format.rate_hz} Hz, and the detector needs {2 * top_hz} or more"
        )
    blocks = (to_float(block.data, format) for block in reported_blocks(audio, stage, progress))
    return speech_features(blocks, format.rate_hz, top_hz)
