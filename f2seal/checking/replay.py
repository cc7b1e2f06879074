"""The advisory question: does the speech sound like the signer's examples of a replay?"""

from f2seal.checking.findings import AudioStatus
from f2seal.errors import F2SealError
from f2seal.progress import Progress
from f2seal.recording import Recording, reason
from f2seal.replay.findings import ReplayFinding, ReplayStatus
from f2seal.wire.cbor import Malformed, Unsupported


def advise_on_replay(
    recording: Recording, heard: AudioStatus, detector: bytes, progress: Progress
) -> ReplayFinding:
    """Never raises: whatever goes wrong here, the verdict must be what it would have been."""
    try:
        if heard in (AudioStatus.ALTERED, AudioStatus.UNKNOWN):
            raise F2SealError("the audio is not shown to be what was sealed")

        from f2seal.replay.examine import examine_replay
        from f2seal.replay.model import ReplayDetector

        return examine_replay(recording.audio, ReplayDetector.from_bytes(detector), progress)
    except (Malformed, Unsupported) as error:
        why = f"the registration's detector cannot be read: {reason(error)}"
    except Exception as error:
        why = reason(error) if str(error) else f"the detector stopped with {type(error).__name__}."
    return ReplayFinding(ReplayStatus.NOT_EXAMINED, reason=f"{why[:1].upper()}{why[1:]}")
