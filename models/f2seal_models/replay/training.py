"""Fitting the back ends and their fusion, and testing them on recordings that they never heard."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from f2seal.replay.features import triangle
from f2seal.replay.findings import HeldOut
from f2seal.replay.model import BackEnds, Fusion, Numbers, Scores, fits, ratios
from f2seal.replay.scoring import classify, tally_of

Recordings = Sequence[Numbers]
"""The moments of each: (pieces, kinds, moments)."""

FOLDS = 4
SHRINKAGE = 0.05  # towards uncorrelated coefficients
FIT_DEVIATIONS = 4.0
LEAST_SEPARATION = 1e-3  # nats a frame


def train(genuine: Recordings, replayed: Recordings) -> tuple[BackEnds, Fusion]:
    """The fusion is set on held-out scores: a back end flatters the speech that it was fit to."""
    unheard = [
        [back_ends.likelihoods(np.concatenate(part)) for part in tested]
        for kept, tested in _folds(genuine, replayed)
        for back_ends in [_back_ends(*kept)]
    ]
    return _back_ends(genuine, replayed), _fusion(*map(np.concatenate, zip(*unheard, strict=True)))


def cross_validate(genuine: Recordings, replayed: Recordings) -> HeldOut:
    """The whole of `train` is repeated for each fold, so that its thresholds are tested too."""
    classes = Counter[int](), Counter[int]()
    for kept, tested in _folds(genuine, replayed):
        back_ends, fusion = train(*kept)
        for counter, part in zip(classes, tested, strict=True):
            counter.update(classify(back_ends.likelihoods(np.concatenate(part)), fusion).tolist())
    return HeldOut(*map(tally_of, classes))


def _folds(*classes: Recordings) -> Iterator[tuple[list[Recordings], list[Recordings]]]:
    """Neighbours go together: in order of name, they tend to share a speaker or a sitting."""
    count = min(FOLDS, *map(len, classes))
    for fold in range(count):
        cuts = [(c, len(c) * fold // count, len(c) * (fold + 1) // count) for c in classes]
        yield [[*c[:a], *c[b:]] for c, a, b in cuts], [c[a:b] for c, a, b in cuts]


def _back_ends(genuine: Recordings, replayed: Recordings) -> BackEnds:
    means = [
        sum(r.sum(axis=0, dtype=np.float64) for r in recordings) / sum(map(len, recordings))
        for recordings in (genuine, replayed)
    ]
    moments = np.stack(means, axis=1)
    size = math.isqrt(2 * moments.shape[-1])
    upper, identity = triangle(size), np.eye(size)
    covariances = np.zeros((*moments.shape[:2], size, size))
    covariances[..., upper] = moments
    covariances += np.triu(covariances, 1).swapaxes(-1, -2)
    covariances = (1 - SHRINKAGE) * covariances + SHRINKAGE * identity
    # A moment above the diagonal stands for its mirror image too.
    slopes = (np.linalg.inv(covariances) * (identity / 2 - 1))[..., upper]
    intercepts = -np.linalg.slogdet(covariances).logabsdet / 2
    return BackEnds(slopes.astype(np.float32), intercepts.astype(np.float32))


def _fusion(genuine: Scores, replayed: Scores) -> Fusion:
    """Each back end counts by its separation over its variance; the classes land on 1 and -1."""
    high, low = ratios(genuine), ratios(replayed)
    separations = np.maximum(high.mean(axis=0) - low.mean(axis=0), LEAST_SEPARATION)
    weights = separations / (high.var(axis=0) + low.var(axis=0) + LEAST_SEPARATION**2)
    weights *= 2 / (weights @ separations)
    threshold = weights @ (high.mean(axis=0) + low.mean(axis=0)) / 2
    least_fit = min(f.mean() - FIT_DEVIATIONS * f.std() for f in map(fits, (genuine, replayed)))
    return Fusion(weights.astype(np.float32), float(threshold), float(least_fit))
