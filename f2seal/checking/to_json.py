"""A finding as the JSON of `f2seal check --json`. The field names are a contract."""

import math
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING

from f2seal.checking.findings import (
    AudioFinding,
    CountersignatureFinding,
    Finding,
    SealFacts,
    SignerFinding,
    TimeFinding,
)
from f2seal.editmap.findings import Stretch
from f2seal.speaker.findings import SpeakerFinding
from f2seal.wire.times import time_to_json

if TYPE_CHECKING:
    from f2seal.replay.findings import ReplayFinding

Json = dict[str, object]


def finding_to_json(finding: Finding) -> Json:
    others = [_answers(other) for other in finding.other_seals]
    return {"path": str(finding.path), **_answers(finding), "other_seals": others}


def _answers(finding: Finding) -> Json:
    return {
        "verdict": finding.verdict.value,
        "audio": _audio(finding.audio),
        "signer": _signer(finding.signer),
        "time": _time(finding.time),
        "speaker": _speaker(finding.speaker),
        "replay": finding.replay and _replay(finding.replay),
        "problems": [{"code": p.code.value, "message": p.message} for p in finding.problems],
        "seal": finding.seal and _seal(finding.seal),
        "countersignatures": [_countersignature(each) for each in finding.countersignatures],
    }


def _audio(audio: AudioFinding) -> Json:
    return {
        "status": audio.status.value,
        "changes": [{"kind": change.kind.value, **_stretch(change)} for change in audio.changes],
        "proven": [_stretch(stretch) for stretch in audio.proven],
        "sealed_duration": _number(audio.sealed_duration_s),
    }


def _stretch(stretch: Stretch) -> Json:
    return {
        "start": _number(stretch.start_s),
        "end": _number(stretch.end_s),
        "sealed_start": _number(stretch.sealed_start_s),
        "sealed_end": _number(stretch.sealed_end_s),
    }


def _signer(signer: SignerFinding) -> Json:
    model = signer.registration.model if signer.registration else None
    return {
        "status": signer.status.value,
        "name": signer.name,
        "fingerprint": signer.fingerprint,
        "source": signer.source and signer.source.value,
        "wearer": model and model.wearer,
        "error_rates": [
            {"name": rate.name, "errors": rate.errors, "trials": rate.trials}
            for rate in (model.rates if model else ())
        ],
        "revoked": signer.revoked and {"from": _moment(signer.revoked.doubted_from)},
        "namesakes": list(signer.namesakes),
    }


def _time(time: TimeFinding) -> Json:
    return {
        "status": time.status.value,
        "at": _moment(time.at),
        "claimed": _moment(time.claimed),
        "stamps": [
            {
                "at": _moment(stamp.at),
                "authority": stamp.authority,
                "root": stamp.root and stamp.root.fingerprint,
            }
            for stamp in time.stamps
        ],
    }


def _countersignature(countersignature: CountersignatureFinding) -> Json:
    return {
        "signer": _signer(countersignature.signer),
        "time": _time(countersignature.time),
        "notes": list(countersignature.notes),
        "covers_all": countersignature.covers_all,
    }


def _moment(at: datetime | None) -> str | None:
    return None if at is None else time_to_json(at)


def _speaker(speaker: SpeakerFinding) -> Json:
    return {
        "status": speaker.status.value,
        "score": _number(speaker.score),
        "spans": [
            {
                "start": _number(span.start_s),
                "end": _number(span.end_s),
                "finding": span.finding.value,
                "score": _number(span.score),
                "recomputed": span.recomputed,
            }
            for span in speaker.spans
        ],
    }


def _replay(replay: "ReplayFinding") -> Json:
    return {
        "status": replay.status.value,
        "score": _number(replay.score),
        "pieces": asdict(replay.tally),
        "spans": [{"start": _number(s.start_s), "end": _number(s.end_s)} for s in replay.spans],
        "calibration": replay.held_out and asdict(replay.held_out),
        "reason": replay.reason,
    }


def _seal(seal: SealFacts) -> Json:
    return {
        "id": seal.id.hex(),
        "place": seal.place.value,
        "notes": list(seal.notes),
        "events": [
            {"kind": event.kind, "sealed_start": event.start_s, "sealed_end": event.end_s}
            for event in seal.events
        ],
        "coded_probe": seal.coded_probe,
        "parent": seal.parent_id and seal.parent_id.hex(),
    }


def _number(value: float | None) -> float | None:
    # JSON has no NaN or infinity.
    return round(float(value), 3) if value is not None and math.isfinite(value) else None
