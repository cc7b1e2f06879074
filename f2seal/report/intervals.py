"""Exact (Clopper-Pearson) confidence intervals for a count of errors."""

import math

import numpy as np

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2
_HALVINGS = 32


def exact_interval(errors: int, trials: int) -> tuple[float, float]:
    """Two-sided, as shares. Any rounding is outwards."""
    return 1 - _upper(trials - errors, trials), _upper(errors, trials)


def _upper(errors: int, trials: int) -> float:
    """The rate at which no more than `errors` would be seen with probability `_TAIL`."""
    if errors == trials:
        return 1.0
    # Terms further out than this are below rounding, and a registration may claim a billion trials.
    reach = 40 + round(8 * math.sqrt(errors * (trials - errors) / trials))
    counts = np.arange(errors, max(errors - reach, 0) - 1, -1, dtype=float)
    steps = np.log(counts[:-1] / (trials - counts[:-1] + 1))
    top = math.lgamma(trials + 1) - math.lgamma(errors + 1) - math.lgamma(trials - errors + 1)
    log_ways = top + np.concatenate([[0], np.cumsum(steps)])
    low, high = errors / trials, min((errors + reach) / trials, 1.0)
    for _ in range(_HALVINGS):
        rate = (low + high) / 2
        if rate == high:
            break
        logs = log_ways + counts * math.log(rate) + (trials - counts) * math.log1p(-rate)
        low, high = (rate, high) if np.exp(logs).sum() > _TAIL else (low, rate)
    return high
