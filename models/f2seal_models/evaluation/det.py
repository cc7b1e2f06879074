"""Detection error trade-off (DET) plots: one panel for each attack, one curve for each engine."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from f2seal_models.cases import Case
from f2seal_models.evaluation.measures import paired_scores
from f2seal_models.evaluation.metrics import trade_off
from f2seal_models.evaluation.staging import Scene
from f2seal_models.evaluation.trials import Trial

TICKS = np.array([0.5, 2, 5, 10, 20, 40, 60])  # per cent
EDGES = (0.002, 0.7)  # a rate of zero is drawn on the edge
STYLES = (("#1b7837", "-"), ("#2166ac", "--"), ("#b35806", ":"))


def draw_det(
    path: Path, trials: Mapping[str, Sequence[Trial]], *, simulated: bool, seconds: int = 5
) -> None:
    """`trials` are by engine. The suffix of `path` chooses the format."""
    tried = {trial.scene for own in trials.values() for trial in own}
    attacks = [c for c in Case if c is not Case.HONEST and Scene(c, seconds) in tried]
    figure = Figure(figsize=(1 + 2.8 * max(len(attacks), 2), 3.9), layout="constrained")
    source = "simulated captures" if simulated else "captures"
    figure.suptitle(f"Errors at every threshold, on {seconds} s of {source}")
    figure.supxlabel("Attacks accepted (%)")
    figure.supylabel("Honest clips rejected (%)")
    limits, labels = ndtri(EDGES) + np.array([-0.08, 0]), [f"{tick:g}" for tick in TICKS]
    for index, case in enumerate(attacks):
        axes = figure.add_subplot(1, len(attacks), index + 1, aspect=1, title=case)
        axes.axline((0, 0), slope=1, color="0.7", linewidth=0.8)
        for (engine, own), (colour, dashes) in zip(trials.items(), STYLES, strict=False):
            sides = ([t for t in own if t.scene == Scene(c, seconds)] for c in (Case.HONEST, case))
            if all(scores := paired_scores(*sides)):
                rejected, accepted = trade_off(*map(np.concatenate, scores))
                curve = ndtri(np.clip([accepted, rejected], EDGES[0], 0.99))
                axes.plot(*curve, dashes, color=colour, label=engine)
        axes.set(xlim=limits, ylim=limits)
        axes.set_xticks(ndtri(TICKS / 100), labels)
        axes.set_yticks(ndtri(TICKS / 100), labels)
        axes.grid(color="0.92")
        if not index:
            axes.legend(loc="upper right")
    figure.savefig(path, dpi=110)
