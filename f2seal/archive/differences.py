"""How a recording differs from what earlier audits found."""

from enum import StrEnum

from f2seal.archive.observation import MISSING, Observation
from f2seal.checking.findings import TimeStatus
from f2seal.verdict import Verdict


class Difference(StrEnum):
    """Stable: logs and scripts hold these."""

    MISSING = "missing"
    FAILING = "failing"
    STRIPPED = "stripped"
    RESEALED = "resealed"
    CHANGED = "changed"
    MOVED = "moved"
    RESTORED = "restored"
    NEW = "new"

    @property
    def alarming(self) -> bool:
        return self not in (Difference.NEW, Difference.RESTORED)


def compare(
    now: Observation, last: Observation | None, baseline: Observation | None
) -> list[Difference]:
    """`baseline` outlasts a loss: what comes back is held against what was there before it."""
    if last is None:
        return [Difference.NEW, Difference.FAILING] if now.broken else [Difference.NEW]
    lost = last.broken or last.verdict == MISSING
    if now.broken:
        if not last.broken or now.verdict != last.verdict:
            return [Difference.FAILING]
        return [Difference.CHANGED] if _other_bytes(now, last) else []
    seal_is_back = bool(baseline and now.seals and not last.seals and now.seals == baseline.seals)
    if not (lost or seal_is_back):
        return _against(now, last)
    before = baseline or (last if last.seals else None)
    return (_against(now, before) if before else []) or [Difference.RESTORED]


def is_baseline(now: Observation, baseline: Observation | None) -> bool:
    if now.broken or now.verdict == MISSING:
        return False
    return bool(now.seals) or baseline is None or not baseline.seals


def _against(now: Observation, before: Observation) -> list[Difference]:
    seals, earlier = set(now.seals.split()), set(before.seals.split())
    if seals - earlier:
        return [Difference.RESEALED]
    if earlier - seals:
        return [Difference.STRIPPED]
    if before.broken:
        return []
    # Examining the speaker for the first time can lower a verdict with nothing changed.
    comparable = before.speaker_asked or not now.speaker_asked
    if comparable and Verdict(now.verdict).rank < Verdict(before.verdict).rank:
        return [Difference.FAILING]
    other_audio = (now.audio, now.edits) != (before.audio, before.edits)  # an excerpt, say
    stamp_lost = before.time == TimeStatus.STAMPED and now.time != TimeStatus.STAMPED
    lost = stamp_lost or set(before.additions.split()) - set(now.additions.split())
    return [Difference.CHANGED] if other_audio or lost or _other_bytes(now, before) else []


def _other_bytes(now: Observation, before: Observation) -> bool:
    return bool(now.sha256 and before.sha256 and now.sha256 != before.sha256)
