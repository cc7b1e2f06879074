"""What a check concludes: four answers, and the verdict that follows from them."""

from __future__ import annotations

from datetime import datetime
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from f2seal.checking.problems import Problem
from f2seal.editmap.findings import Change, Stretch
from f2seal.keys.registration import Registration
from f2seal.keys.trust import TrustSource
from f2seal.keys.truststore import RevokedKey
from f2seal.recording import Place
from f2seal.speaker.findings import SpeakerFinding, SpeakerStatus
from f2seal.verdict import Verdict, worst
from f2seal.wire.statement import Event
from f2seal_formats import frozen

if TYPE_CHECKING:
    from f2seal.keys.certificates import Root
    from f2seal.replay.findings import ReplayFinding


class AudioStatus(StrEnum):
    INTACT = "intact"
    ALTERED = "altered"
    EXCERPT = "excerpt"
    DERIVED = "derived"
    UNKNOWN = "unknown"


class SignerStatus(StrEnum):
    TRUSTED = "trusted"
    UNKNOWN = "unknown"
    REVOKED = "revoked"
    INVALID = "invalid"
    NONE = "none"


class TimeStatus(StrEnum):
    STAMPED = "stamped"
    UNTRUSTED = "untrusted"
    CLAIMED = "claimed"
    INVALID = "invalid"
    NONE = "none"


@frozen
class AudioFinding:
    status: AudioStatus = AudioStatus.UNKNOWN
    changes: tuple[Change, ...] = ()
    proven: tuple[Stretch, ...] = ()
    """The stretches of this file that are, sample for sample, what was sealed."""
    sealed_duration_s: float | None = None
    """For a derived copy, the length of its parent in whole seconds."""


@frozen
class SignerFinding:
    status: SignerStatus = SignerStatus.NONE
    fingerprint: str | None = None
    registration: Registration | None = None
    source: TrustSource | None = None
    revoked: RevokedKey | None = None
    """Set too where the status is `trusted` because the seal was stamped in time."""
    namesakes: tuple[str, ...] = ()
    """The fingerprints of other keys' trusted registrations with a name like this one."""

    @property
    def name(self) -> str | None:
        return self.registration.name if self.registration else None


@frozen
class Stamp:
    """A timestamp that holds. Without a trusted `root`, anyone could have made it."""

    at: datetime
    authority: str
    root: Root | None


@frozen
class TimeFinding:
    status: TimeStatus = TimeStatus.NONE
    at: datetime | None = None
    """If `stamped`, the earliest trusted stamp's time. Otherwise the signer's claim."""
    claimed: datetime | None = None
    stamps: tuple[Stamp, ...] = ()

    @property
    def stamp(self) -> Stamp | None:
        """The trusted stamp that `at` comes from."""
        return next((stamp for stamp in self.stamps if stamp.root and stamp.at == self.at), None)


@frozen
class CountersignatureFinding:
    """A countersignature that holds. Whether its signer is trusted does not change the verdict."""

    signer: SignerFinding
    time: TimeFinding
    notes: tuple[str, ...]
    covers_all: bool
    """False if this file holds audio that the countersigner's excerpt did not."""


@frozen
class SealFacts:
    """What else a seal with a valid signature says. All of it is the signer's claim."""

    id: bytes
    place: Place
    notes: tuple[str, ...]
    events: tuple[Event, ...]
    coded_probe: bool
    parent_id: bytes | None


@frozen
class Finding:
    """The answers for a file. With several seals, those of the one that fared worst."""

    path: Path
    audio: AudioFinding = AudioFinding()
    signer: SignerFinding = SignerFinding()
    time: TimeFinding = TimeFinding()
    speaker: SpeakerFinding = SpeakerFinding(SpeakerStatus.NOT_CHECKED)
    problems: tuple[Problem, ...] = ()
    seal: SealFacts | None = None
    other_seals: tuple[Finding, ...] = ()
    countersignatures: tuple[CountersignatureFinding, ...] = ()
    replay: ReplayFinding | None = None
    """Advisory. None if it was not asked for, or the registration has no detector."""

    @cached_property
    def verdict(self) -> Verdict:
        return worst([self._earned(), *(problem.code.allows for problem in self.problems)])

    def _earned(self) -> Verdict:
        # Problems only take away. The answers must earn the verdict, so that a problem that
        # nobody thought to report cannot leave a file verified.
        if self.audio.status is AudioStatus.ALTERED or self.signer.status is SignerStatus.INVALID:
            return Verdict.FAILED
        if self.time.status is TimeStatus.INVALID:
            return Verdict.FAILED
        if self.audio.status is AudioStatus.UNKNOWN:
            return Verdict.UNPROVEN
        if self.signer.status is not SignerStatus.TRUSTED or not self.signer.registration:
            return Verdict.UNPROVEN
        speaker_holds = self.signer.registration.model is None or self.speaker.status in (
            SpeakerStatus.LIVE,
            SpeakerStatus.NOT_CHECKED,
        )
        if self.audio.status is AudioStatus.INTACT and speaker_holds:
            return Verdict.VERIFIED
        return Verdict.PARTIAL

    def to_json(self) -> dict[str, object]:
        """The object that `f2seal check --json` prints."""
        from f2seal.checking.to_json import finding_to_json

        return finding_to_json(self)
