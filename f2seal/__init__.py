"""Seal a recording with evidence that its speaker spoke it live, and check it offline.

    identity = f2seal.load_identity()
    f2seal.seal("interview.wav", identity)
    f2seal.check("interview.wav", registrations=["newsdesk.f2reg"]).verdict

Each name is imported when it is first used, so that a check loads nothing that it does not need.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = {
    "ahead": ["HeadStart", "head_start"],
    "archive.audit": ["audit", "audit_history"],
    "archive.check_all": ["check_all"],
    "archive.differences": ["Difference"],
    "archive.log": ["LoggedCheck"],
    "archive.packed": ["PackedRows"],
    "archive.premis": ["write_premis"],
    "archive.report": ["AuditReport"],
    "archive.seal_all": ["Sealing", "require_placement", "seal_all"],
    "archive.skipping": ["SkipReason", "Skipped"],
    "checking.check": ["check"],
    "checking.findings": [
        "CountersignatureFinding",
        "Stamp",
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
    "credentials.signer": ["ContentSigner"],
    "editmap.findings": ["Change", "ChangeKind", "Stretch"],
    "errors": ["TimestampError", "AlreadySealed", "F2SealError"],
    "exporting.export": ["Exported", "export"],
    "identification": ["Candidate", "Identification", "identify"],
    "inspection": [
        "write_signed_parts",
        "UnverifiedClaims",
        "attach_seal",
        "extract_seal",
        "inspect",
    ],
    "keys.backup": ["back_up", "restore"],
    "keys.certificates": ["Root", "read_roots"],
    "keys.identity": [
        "change_passphrase",
        "own_revocation",
        "Identity",
        "create_identity",
        "load_identity",
        "register",
        "register_detector",
    ],
    "keys.registration": ["Registration", "fingerprint_of", "require_name"],
    "keys.revocation": ["Revocation"],
    "keys.store": ["current_registration"],
    "keys.trust": ["Trust", "TrustSource"],
    "keys.trustfile": ["read_trust_file"],
    "keys.truststore": ["RevokedKey", "Signer", "TrustStore"],
    "probe": ["PHONE_PROBE", "Probe"],
    "probe_file": ["write_probe"],
    "progress": ["Progress"],
    "recorder.devices": ["Device", "find_devices", "list_devices"],
    "recorder.diagnosis": ["Diagnosis", "Fault", "Symptom"],
    "recorder.doctor": ["Trial", "examine_headset"],
    "recorder.glance": ["Glance"],
    "recorder.listener": ["Concern", "Status"],
    "recorder.meter": ["Quality", "Reading"],
    "recorder.monitor": ["Segment", "monitor"],
    "recorder.prompts": ["read_prompts"],
    "recorder.record": ["Recorded", "record", "require_new_take"],
    "recorder.settings": ["Ear", "Headset"],
    "recorder.wearings": ["Wearings", "capture_wearing"],
    "recording": ["Place"],
    "replay.findings": ["ReplayFinding", "ReplayStatus"],
    "replay.model": ["ReplayDetector"],
    "report.pending": ["PendingReport", "write_report"],
    "sealing.amend": ["Countersigned", "countersign", "stamp"],
    "sealing.seal": ["Sealed", "seal"],
    "speaker.findings": ["Span", "SpanFinding", "SpeakerFinding", "SpeakerStatus"],
    "timestamps.address": ["save_tsa", "saved_tsa"],
    "timestamps.authority": ["Authority"],
    "speaker.model": ["ErrorRate", "SpeakerModel"],
    "verdict": ["Verdict"],
    "wire.statement": ["Event", "EventKind"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if TYPE_CHECKING:
    from f2seal.ahead import HeadStart, head_start
    from f2seal.archive.audit import audit, audit_history
    from f2seal.archive.check_all import check_all
    from f2seal.archive.differences import Difference
    from f2seal.archive.log import LoggedCheck
    from f2seal.archive.packed import PackedRows
    from f2seal.archive.premis import write_premis
    from f2seal.archive.report import AuditReport
    from f2seal.archive.seal_all import Sealing, require_placement, seal_all
    from f2seal.archive.skipping import Skipped, SkipReason
    from f2seal.checking.check import check
    from f2seal.checking.findings import (
        AudioFinding,
        AudioStatus,
        CountersignatureFinding,
        Finding,
        SealFacts,
        SignerFinding,
        SignerStatus,
        Stamp,
        TimeFinding,
        TimeStatus,
    )
    from f2seal.checking.problems import Code, Problem
    from f2seal.credentials.signer import ContentSigner
    from f2seal.editmap.findings import Change, ChangeKind, Stretch
    from f2seal.errors import AlreadySealed, F2SealError, TimestampError
    from f2seal.exporting.export import Exported, export
    from f2seal.identification import Candidate, Identification, identify
    from f2seal.inspection import (
        UnverifiedClaims,
        attach_seal,
        extract_seal,
        inspect,
        write_signed_parts,
    )
    from f2seal.keys.backup import back_up, restore
    from f2seal.keys.certificates import Root, read_roots
    from f2seal.keys.identity import (
        Identity,
        change_passphrase,
        create_identity,
        load_identity,
        own_revocation,
        register,
        register_detector,
    )
    from f2seal.keys.registration import Registration, fingerprint_of, require_name
    from f2seal.keys.revocation import Revocation
    from f2seal.keys.store import current_registration
    from f2seal.keys.trust import Trust, TrustSource
    from f2seal.keys.trustfile import read_trust_file
    from f2seal.keys.truststore import RevokedKey, Signer, TrustStore
    from f2seal.probe import PHONE_PROBE, Probe
    from f2seal.probe_file import write_probe
    from f2seal.progress import Progress
    from f2seal.recorder.devices import Device, find_devices, list_devices
    from f2seal.recorder.diagnosis import Diagnosis, Fault, Symptom
    from f2seal.recorder.doctor import Trial, examine_headset
    from f2seal.recorder.glance import Glance
    from f2seal.recorder.listener import Concern, Status
    from f2seal.recorder.meter import Quality, Reading
    from f2seal.recorder.monitor import Segment, monitor
    from f2seal.recorder.prompts import read_prompts
    from f2seal.recorder.record import Recorded, record, require_new_take
    from f2seal.recorder.settings import Ear, Headset
    from f2seal.recorder.wearings import Wearings, capture_wearing
    from f2seal.recording import Place
    from f2seal.replay.findings import ReplayFinding, ReplayStatus
    from f2seal.replay.model import ReplayDetector
    from f2seal.report.pending import PendingReport, write_report
    from f2seal.sealing.amend import Countersigned, countersign, stamp
    from f2seal.sealing.seal import Sealed, seal
    from f2seal.speaker.findings import Span, SpanFinding, SpeakerFinding, SpeakerStatus
    from f2seal.speaker.model import ErrorRate, SpeakerModel
    from f2seal.timestamps.address import save_tsa, saved_tsa
    from f2seal.timestamps.authority import Authority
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
    "PHONE_PROBE",
    "AlreadySealed",
    "AudioFinding",
    "AudioStatus",
    "AuditReport",
    "Authority",
    "Candidate",
    "Change",
    "ChangeKind",
    "Code",
    "Concern",
    "ContentSigner",
    "CountersignatureFinding",
    "Countersigned",
    "Device",
    "Diagnosis",
    "Difference",
    "Ear",
    "ErrorRate",
    "Event",
    "EventKind",
    "Exported",
    "F2SealError",
    "Fault",
    "Finding",
    "Glance",
    "HeadStart",
    "Headset",
    "Identification",
    "Identity",
    "LoggedCheck",
    "PackedRows",
    "PendingReport",
    "Place",
    "Probe",
    "Problem",
    "Progress",
    "Quality",
    "Reading",
    "Recorded",
    "Registration",
    "ReplayDetector",
    "ReplayFinding",
    "ReplayStatus",
    "Revocation",
    "RevokedKey",
    "Root",
    "SealFacts",
    "Sealed",
    "Sealing",
    "Segment",
    "Signer",
    "SignerFinding",
    "SignerStatus",
    "SkipReason",
    "Skipped",
    "Span",
    "SpanFinding",
    "SpeakerFinding",
    "SpeakerModel",
    "SpeakerStatus",
    "Stamp",
    "Status",
    "Stretch",
    "Symptom",
    "TimeFinding",
    "TimeStatus",
    "TimestampError",
    "Trial",
    "Trust",
    "TrustSource",
    "TrustStore",
    "UnverifiedClaims",
    "Verdict",
    "Wearings",
    "attach_seal",
    "audit",
    "audit_history",
    "back_up",
    "capture_wearing",
    "change_passphrase",
    "check",
    "check_all",
    "countersign",
    "create_identity",
    "current_registration",
    "examine_headset",
    "export",
    "extract_seal",
    "find_devices",
    "fingerprint_of",
    "head_start",
    "identify",
    "inspect",
    "list_devices",
    "load_identity",
    "monitor",
    "own_revocation",
    "read_prompts",
    "read_roots",
    "read_trust_file",
    "record",
    "register",
    "register_detector",
    "require_name",
    "require_new_take",
    "require_placement",
    "restore",
    "save_tsa",
    "saved_tsa",
    "seal",
    "seal_all",
    "stamp",
    "write_premis",
    "write_probe",
    "write_report",
    "write_signed_parts",
]
