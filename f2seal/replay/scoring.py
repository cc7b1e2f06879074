"""From pieces of speech to a finding."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from f2seal.replay.features import Features
from f2seal.replay.findings import ReplayFinding, ReplaySpan, ReplayStatus, Tally
from f2seal.replay.model import Fusion, ReplayDetector, Scores, fits

GENUINE, REPLAY, UNDECIDED = 1, -1, 0
MARGIN = 0.2  # either side of zero, where the classes' means are 1 and -1
MAJORITY = 2 / 3
SPAN_PIECES = 3  # in a row: a long honest recording has stray pieces that are like a replay
LONGEST_PAUSE_S = 2.0


def classify(likelihoods: Scores, fusion: Fusion) -> NDArray[np.int_]:
    scores = fusion.scores(likelihoods)
    decided = (np.abs(scores) >= MARGIN) & (fits(likelihoods) >= fusion.least_fit)
    return np.where(decided, np.where(scores > 0, GENUINE, REPLAY), UNDECIDED)


def tally_of(classes: Counter[int]) -> Tally:
    return Tally(classes[GENUINE], classes[REPLAY], classes[UNDECIDED])


def judge(speech: Iterable[Features], detector: ReplayDetector) -> ReplayFinding:
    classes, total, spans = Counter[int](), 0.0, list[ReplaySpan]()
    run, run_start_s, last_end_s = 0, 0.0, 0.0
    for piece in speech:
        likelihoods = detector.back_ends.likelihoods(piece.moments[None])
        total += detector.fusion.scores(likelihoods).item()
        classes[found := classify(likelihoods, detector.fusion).item()] += 1
        if found != REPLAY or piece.start_s - last_end_s > LONGEST_PAUSE_S:
            run = 0
        if found == REPLAY:
            run, run_start_s = run + 1, run_start_s if run else piece.start_s
        if run > SPAN_PIECES:
            spans.pop()
        if run >= SPAN_PIECES:
            spans.append(ReplaySpan(run_start_s, piece.end_s))
        last_end_s = piece.end_s
    tally = tally_of(classes)
    score = total / tally.pieces if tally.pieces else None
    return ReplayFinding(_status(tally, spans), score, tally, tuple(spans), detector.held_out)


def _status(tally: Tally, spans: list[ReplaySpan]) -> ReplayStatus:
    most = max(MAJORITY * tally.pieces, 1)
    if tally.like_replay >= most:
        return ReplayStatus.LIKE_REPLAY
    if spans:
        return ReplayStatus.PARTLY_LIKE_REPLAY
    return ReplayStatus.LIKE_GENUINE if tally.like_genuine >= most else ReplayStatus.INCONCLUSIVE
