"""What the replay detector concludes. It is advice: no verdict depends on it."""

from dataclasses import dataclass
from enum import StrEnum


class ReplayStatus(StrEnum):
    LIKE_GENUINE = "like_genuine"
    LIKE_REPLAY = "like_replay"
    PARTLY_LIKE_REPLAY = "partly_like_replay"
    INCONCLUSIVE = "inconclusive"
    NOT_EXAMINED = "not_examined"


@dataclass(frozen=True)
class Tally:
    """How some pieces of speech, each up to two seconds long, were classed."""

    like_genuine: int = 0
    like_replay: int = 0
    undecided: int = 0

    @property
    def pieces(self) -> int:
        return self.like_genuine + self.like_replay + self.undecided


@dataclass(frozen=True)
class HeldOut:
    """How calibration's own recordings were classed, each by a detector that had not heard it."""

    genuine: Tally
    replayed: Tally


@dataclass(frozen=True)
class ReplaySpan:
    start_s: float
    end_s: float


@dataclass(frozen=True)
class ReplayFinding:
    status: ReplayStatus
    score: float | None = None
    """The mean over the speech. Calibration's genuine speech averaged 1, and its replays -1."""
    tally: Tally = Tally()
    spans: tuple[ReplaySpan, ...] = ()
    """The sustained stretches that are like a replay."""
    held_out: HeldOut | None = None
    """The signer's claim."""
    reason: str | None = None
    """Why it was not examined."""
