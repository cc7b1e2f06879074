"""What the speaker examination stores and concludes."""

from enum import StrEnum

from f2seal_formats import frozen

STEPS_PER_BLOCK = 5
FACE_BLIND_ENGINES = ("f2key", "vocallock")  # as measured: their hybrids score as the wearer does
FACE_BLIND = (
    "The {engine} engine does not reliably tell one face from another: someone who mouths a "
    "recording or a clone of the wearer's voice may be shown live."
)


class SpeakerStatus(StrEnum):
    LIVE = "live"
    PARTLY_LIVE = "partly_live"
    NOT_LIVE = "not_live"
    INCONCLUSIVE = "inconclusive"
    NOT_ATTESTED = "not_attested"
    NOT_CHECKED = "not_checked"


class SpanFinding(StrEnum):
    LIVE = "live"
    NOT_LIVE = "not_live"
    INCONCLUSIVE = "inconclusive"
    SILENCE = "silence"


@frozen
class Span:
    start_s: float
    end_s: float
    finding: SpanFinding
    score: float | None = None
    recomputed: bool = True


@frozen
class SpeakerFinding:
    status: SpeakerStatus
    score: float | None = None
    spans: tuple[Span, ...] = ()


@frozen
class Attestation:
    """What a leaf holds about the speaker. `evidence` is empty where no probe was heard."""

    evidence: bytes = b""
    score: bytes = b""


class Agreement(StrEnum):
    """How one block's sealed attestation compares with a fresh examination."""

    AGREES = "agrees"
    NOT_RECOMPUTED = "not_recomputed"  # the block, or context that it needs, is absent
    EVIDENCE_DIFFERS = "evidence_differs"
    SCORE_DIFFERS = "score_differs"
