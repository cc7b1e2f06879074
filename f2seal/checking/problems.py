"""Problems: what stands between a file and `verified`, and what a checker should know besides."""

from enum import StrEnum

from f2seal.verdict import Verdict
from f2seal_formats import frozen


class Code(StrEnum):
    """Stable: scripts are written against these. Each has the best verdict that it allows."""

    allows: Verdict

    def __new__(cls, value: str, allows: Verdict = Verdict.ERROR) -> "Code":
        code = str.__new__(cls, value)
        code._value_ = value
        code.allows = allows
        return code

    FILE_UNREADABLE = "file.unreadable", Verdict.ERROR
    FILE_NOT_AUDIO = "file.not_audio", Verdict.ERROR
    FILE_UNSUPPORTED = "file.unsupported", Verdict.ERROR
    FILE_DAMAGED = "file.damaged", Verdict.ERROR
    FILE_UNFINISHED = "file.unfinished", Verdict.VERIFIED
    FILE_TRUNCATED = "file.truncated", Verdict.VERIFIED
    FILE_GAIN_TAGS = "file.gain_tags", Verdict.VERIFIED
    FILE_STRAY_BYTES = "file.stray_bytes", Verdict.VERIFIED
    SEAL_UNSUPPORTED = "seal.unsupported", Verdict.ERROR
    SEAL_DAMAGED = "seal.damaged", Verdict.FAILED
    SEAL_BAD_SIGNATURE = "seal.bad_signature", Verdict.FAILED
    SEAL_BAD_LEAF = "seal.bad_leaf", Verdict.FAILED
    SEAL_EARLIER_MISSING = "seal.earlier_missing", Verdict.FAILED
    SEAL_MISSING = "seal.missing", Verdict.UNPROVEN
    SEAL_ATTACHMENT_UNCHECKED = "seal.attachment_unchecked", Verdict.VERIFIED
    AUDIO_ALTERED = "audio.altered", Verdict.FAILED
    AUDIO_FORMAT_CHANGED = "audio.format_changed", Verdict.FAILED
    AUDIO_APPENDED = "audio.appended", Verdict.FAILED
    AUDIO_DAMAGED = "audio.damaged", Verdict.FAILED
    AUDIO_PARENT_UNPROVEN = "audio.parent_unproven", Verdict.UNPROVEN
    AUDIO_EXCERPT = "audio.excerpt", Verdict.PARTIAL
    AUDIO_DERIVED = "audio.derived", Verdict.PARTIAL
    SIGNER_WRONG_KEY = "signer.wrong_key", Verdict.FAILED
    SIGNER_UNKNOWN = "signer.unknown", Verdict.UNPROVEN
    SIGNER_REVOKED = "signer.revoked", Verdict.UNPROVEN
    SIGNER_REVOKED_LATER = "signer.revoked_later", Verdict.VERIFIED
    SIGNER_NAMESAKE = "signer.namesake", Verdict.VERIFIED
    TIME_INVALID = "time.invalid", Verdict.FAILED
    TIME_UNTRUSTED = "time.untrusted", Verdict.VERIFIED
    TIME_CLOCK_WRONG = "time.clock_wrong", Verdict.VERIFIED
    COUNTERSIGNATURE_INVALID = "countersignature.invalid", Verdict.FAILED
    TRUST_DAMAGED = "trust.damaged", Verdict.ERROR
    SPEAKER_UNEXAMINABLE = "speaker.unexaminable", Verdict.ERROR
    SPEAKER_EVIDENCE_DIFFERS = "speaker.evidence_differs", Verdict.FAILED
    SPEAKER_SCORE_DIFFERS = "speaker.score_differs", Verdict.FAILED
    SPEAKER_NONE_LIVE = "speaker.none_live", Verdict.UNPROVEN
    SPEAKER_NOT_ATTESTED = "speaker.not_attested", Verdict.PARTIAL
    SPEAKER_NOT_LIVE = "speaker.not_live", Verdict.PARTIAL
    SPEAKER_INCONCLUSIVE = "speaker.inconclusive", Verdict.PARTIAL
    SPEAKER_NOT_RECOMPUTED = "speaker.not_recomputed", Verdict.PARTIAL
    SPEAKER_WEAK_ENGINE = "speaker.weak_engine", Verdict.VERIFIED


@frozen
class Problem:
    code: Code
    message: str
