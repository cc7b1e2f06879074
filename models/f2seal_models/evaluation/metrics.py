"""Error rates, each with a 95% confidence interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

RESAMPLES = 500


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    trials: int

    def __str__(self) -> str:
        return f"{100 * self.value:.1f} ({100 * self.low:.1f}-{100 * self.high:.1f})"


def share(count: int, trials: int) -> Estimate:
    """With the exact (Clopper-Pearson) interval."""
    interval = stats.binomtest(count, trials).proportion_ci()
    return Estimate(count / trials, float(interval.low), float(interval.high), trials)


def trade_off(
    honest: NDArray[np.float64], attacks: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The shares falsely rejected and falsely accepted, at every threshold in rising order."""
    thresholds = np.append(np.unique(np.concatenate([honest, attacks])), np.inf)
    rejected = np.searchsorted(np.sort(honest), thresholds) / len(honest)
    return rejected, 1 - np.searchsorted(np.sort(attacks), thresholds) / len(attacks)


def equal_error_rate(honest: NDArray[np.float64], attacks: NDArray[np.float64]) -> float:
    """Where false rejections and false acceptances cross, between thresholds if need be."""
    rejected, accepted = trade_off(honest, attacks)
    return float(np.interp(0, rejected - accepted, rejected))


def equal_error_estimate(
    honest: Sequence[NDArray[np.float64]], attacks: Sequence[NDArray[np.float64]]
) -> Estimate:
    """One threshold for all the wearers, whose scores are given in turn.

    The bootstrap draws wearers and then clips, since wearers differ more than their clips do.
    It cannot see errors that never occurred, and they may lie all on one side. So the top is at
    least the exact bound for none on the side with fewer trials.
    """
    rng = np.random.default_rng(0)

    def redrawn(
        scores: Sequence[NDArray[np.float64]], wearers: Sequence[int]
    ) -> NDArray[np.float64]:
        return np.concatenate([rng.choice(scores[w], len(scores[w])) for w in wearers])

    resampled = [
        equal_error_rate(redrawn(honest, wearers), redrawn(attacks, wearers))
        for wearers in rng.integers(len(honest), size=(RESAMPLES, len(honest))).tolist()
    ]
    low, high = np.percentile(resampled, [2.5, 97.5])
    all_honest, all_attacks = np.concatenate(honest), np.concatenate(attacks)
    unseen = share(0, min(len(all_honest), len(all_attacks))).high
    value = equal_error_rate(all_honest, all_attacks)
    return Estimate(
        value, min(float(low), value), max(float(high), unseen, value), len(all_attacks)
    )
