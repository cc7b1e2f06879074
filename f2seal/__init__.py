"""Seal a recording with evidence that its speaker spoke it live, and check it offline.

    identity = f2seal.load_identity()
    f2seal.seal("interview.wav", identity)
    f2seal.check("interview.wav", registrations=["newsdesk.f2reg"]).verdict

Each name is imported when it is first used, so that a check loads nothing that it does not need.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = {
    "archive.check_all": ["check_all"],
    "archive.packed": ["PackedRows"],
    "archive.seal_all": ["Sealing", "require_placement", "seal_all"],
    "archive.skipping": ["SkipReason", "Skipped"],
    "checking.check": ["check"],
    "checking.findings": [
        "AudioFinding",
        "AudioStatus",
        "Finding",
        "SealFacts",
        "SignerFinding",
        "SignerStatus",
        "TimeFinding",
        "TimeStatus",
    ],
    "checking.problems": ["Code", "Problem"],
    "editmap.findings": ["Change", "ChangeKind", "Stretch"],
    "errors": ["AlreadySealed", "F2SealError"],
    "exporting.export": ["Exported", "export"],
    "inspection": ["UnverifiedClaims", "attach_seal", "extract_seal", "inspect"],
    "keys.identity": ["Identity", "create_identity", "load_identity", "register"],
    "keys.registration": ["Registration", "fingerprint_of"],
    "keys.store": ["current_registration"],
    "keys.trust": ["Trust", "TrustSource"],
    "progress": ["Progress"],
    "recording": ["Place"],
    "sealing.seal": ["Sealed", "seal"],
    "speaker.findings": ["Span", "SpanFinding", "SpeakerFinding", "SpeakerStatus"],
    "verdict": ["Verdict"],
    "wire.statement": ["Event", "EventKind"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if TYPE_CHECKING:
    from f2seal.archive.check_all import check_all
    from f2seal.archive.packed import PackedRows
    from f2seal.archive.seal_all import Sealing, require_placement, seal_all
    from f2seal.archive.skipping import Skipped, SkipReason
    from f2seal.checking.check import check
    from f2seal.checking.findings import (
        AudioFinding,
        AudioStatus,
        Finding,
        SealFacts,
        SignerFinding,
        SignerStatus,
        TimeFinding,
        TimeStatus,
    )
    from f2seal.checking.problems import Code, Problem
    from f2seal.editmap.findings import Change, ChangeKind, Stretch
    from f2seal.errors import AlreadySealed, F2SealError
    from f2seal.exporting.export import Exported, export
    from f2seal.inspection import UnverifiedClaims, attach_seal, extract_seal, inspect
    from f2seal.keys.identity import Identity, create_identity, load_identity, register
    from f2seal.keys.registration import Registration, fingerprint_of
    from f2seal.keys.store import current_registration
    from f2seal.keys.trust import Trust, TrustSource
    from f2seal.progress import Progress
    from f2seal.recording import Place
    from f2seal.sealing.seal import Sealed, seal
    from f2seal.speaker.findings import Span, SpanFinding, SpeakerFinding, SpeakerStatus
    from f2seal.verdict import Verdict
    from f2seal.wire.statement import Event, EventKind
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"f2seal.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "AlreadySealed",
    "AudioFinding",
    "AudioStatus",
    "Change",
    "ChangeKind",
    "Code",
    "Event",
    "EventKind",
    "Exported",
    "F2SealError",
    "Finding",
    "Identity",
    "PackedRows",
    "Place",
    "Problem",
    "Progress",
    "Registration",
    "SealFacts",
    "Sealed",
    "Sealing",
    "SignerFinding",
    "SignerStatus",
    "SkipReason",
    "Skipped",
    "Span",
    "SpanFinding",
    "SpeakerFinding",
    "SpeakerStatus",
    "Stretch",
    "TimeFinding",
    "TimeStatus",
    "Trust",
    "TrustSource",
    "UnverifiedClaims",
    "Verdict",
    "attach_seal",
    "check",
    "check_all",
    "create_identity",
    "current_registration",
    "export",
    "extract_seal",
    "fingerprint_of",
    "inspect",
    "load_identity",
    "register",
    "require_placement",
    "seal",
    "seal_all",
]
