"""What is counted in a set of trials. A measure gives None if its scenes were not tried."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from f2seal import SpanFinding, SpeakerFinding, SpeakerStatus
from f2seal_models.evaluation.metrics import Estimate, equal_error_estimate, share
from f2seal_models.evaluation.staging import GUEST_S, WORD_S, Scene
from f2seal_models.evaluation.trials import Trial

UNSCORED = -1000.0  # a clip with no score was not accepted
PLACED_WITHIN_S = 2.0
KEPT_OUT_SHARE = 0.75


@dataclass(frozen=True)
class Measure:
    name: str
    scenes: tuple[Scene, ...]
    of: Callable[..., Estimate | None]  # given the trials of each scene

    def __call__(self, trials: Sequence[Trial]) -> Estimate | None:
        by_scene = [[trial for trial in trials if trial.scene == scene] for scene in self.scenes]
        return self.of(*by_scene) if all(by_scene) else None


def _share(name: str, holds: Callable[[SpeakerFinding], bool]) -> Callable[[Scene], Measure]:
    def count(trials: Sequence[Trial]) -> Estimate:
        return share(sum(holds(trial.finding) for trial in trials), len(trials))

    return lambda scene: Measure(name, (scene,), count)


def spans_found(finding: SpeakerFinding, wanted: SpanFinding) -> list[tuple[float, float]]:
    return [(span.start_s, span.end_s) for span in finding.spans if span.finding is wanted]


def _word_is_kept_out(finding: SpeakerFinding) -> bool:
    start_s, end_s = WORD_S
    overlaps = np.clip(spans_found(finding, SpanFinding.LIVE), start_s, end_s).reshape(-1, 2)
    return bool(np.diff(overlaps).sum() <= (1 - KEPT_OUT_SHARE) * (end_s - start_s))


def _guest_is_placed(finding: SpeakerFinding) -> bool:
    """And nothing else is accused, and the verdict would be `partial`."""
    edges = np.ravel(spans_found(finding, SpanFinding.NOT_LIVE))
    if finding.status is not SpeakerStatus.PARTLY_LIVE or not len(edges):
        return False
    return bool(np.abs(edges[[0, -1]] - GUEST_S).max() <= PLACED_WITHIN_S)


live = _share("live", lambda finding: finding.status is SpeakerStatus.LIVE)
any_live = _share("any span live", lambda finding: bool(spans_found(finding, SpanFinding.LIVE)))
accused = _share(
    "any span not live", lambda finding: bool(spans_found(finding, SpanFinding.NOT_LIVE))
)
placed = _share("placed to within 2 s", _guest_is_placed)


def kept_out(scene: Scene) -> Measure:
    """Among the clips with some live speech: where nothing is live, no word could be."""

    def count(trials: Sequence[Trial]) -> Estimate | None:
        found = [t.finding for t in trials if spans_found(t.finding, SpanFinding.LIVE)]
        return share(sum(map(_word_is_kept_out, found)), len(found)) if found else None

    return Measure("kept out of the live spans", (scene,), count)


def equal_error(honest: Scene, attack: Scene) -> Measure:
    def estimate(own: Sequence[Trial], others: Sequence[Trial]) -> Estimate | None:
        return equal_error_estimate(*scores) if all(scores := paired_scores(own, others)) else None

    return Measure("EER", (honest, attack), estimate)


def paired_scores(*sides: Sequence[Trial]) -> list[list[NDArray[np.float64]]]:
    """Each side's scores, for each of the wearers who have trials on every side."""
    wearers = sorted(set.intersection(*({trial.wearer for trial in side} for side in sides)))
    return [
        [np.array([_score(t.finding) for t in side if t.wearer == wearer]) for wearer in wearers]
        for side in sides
    ]


def _score(finding: SpeakerFinding) -> float:
    return UNSCORED if finding.score is None else finding.score
