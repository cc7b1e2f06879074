"""The five verdicts and their order."""

from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    """From worst to best."""

    ERROR = "error"
    FAILED = "failed"
    UNPROVEN = "unproven"
    PARTIAL = "partial"
    VERIFIED = "verified"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {verdict: rank for rank, verdict in enumerate(Verdict)}


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: verdict.rank)
