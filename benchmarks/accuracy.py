"""The tables of docs/accuracy.md: python benchmarks/accuracy.py CORPUS --people N --guest SPEAKER

Beyond what `f2seal evaluate` measures, it tries interviews, long takes and other conditions.
"""

import argparse
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from f2seal import SpanFinding, SpeakerModel, SpeakerStatus
from f2seal.progress import unreported
from f2seal_models import DEFAULT_ENGINE, Case, Estimate, Evaluation, Subject
from f2seal_models.evaluation.results import subjects
from f2seal_models.evaluation.trials import Trial, enroll_subject, examine, simulated_trials
from f2seal_models.simulator.corpus import read_speaker
from f2seal_models.simulator.speech import RATE_HZ, Speech, blocks_of, interrupted, talk

INTERVIEWS = 6
GUEST_S = (30, 35)
# The wearer's face lies 6 / sqrt(2) mm from the mean, so strangers must lie further from it.
FURTHER_MM = math.sqrt(2 * 8.5**2 - 6**2)
VARIANTS = {
    "hybrid, 15 s": (15, {}),
    "hybrid, faces 8.5 mm apart": (5, {"face_difference_mm": FURTHER_MM}),
    "hybrid, 60 ms (SD) out of time": (5, {"mouthing_lag_s": 0.06}),
}


def variant_trials(subject: Subject, model: SpeakerModel, name: str, clips: int) -> Iterator[Trial]:
    seconds, changes = VARIANTS[name]
    conditions = replace(subject.wearer.conditions, **changes)
    varied = replace(subject, wearer=replace(subject.wearer, conditions=conditions))
    for take in range(clips * 5 // seconds):
        blocks = blocks_of(varied.capture(Case.HYBRID, seconds, take))
        yield Trial(model.wearer, Case.HYBRID, seconds, examine(blocks, RATE_HZ, model))


def interviews(subject: Subject, model: SpeakerModel, guest: list[Speech]) -> Counter[str]:
    counts: Counter[str] = Counter()
    start_s, end_s = GUEST_S
    for take in range(INTERVIEWS):
        rng = np.random.default_rng([subject.person, take, 0x6E57])
        speech = interrupted(
            talk(subject.unseen, 55, rng), talk(guest, end_s - start_s, rng), start_s
        )
        finding = examine(blocks_of(subject.wearer.wear(speech, rng)), RATE_HZ, model)
        accused = [span for span in finding.spans if span.finding is SpanFinding.NOT_LIVE]
        placed = (
            accused and max(abs(accused[0].start_s - start_s), abs(accused[-1].end_s - end_s)) <= 2
        )
        partial = finding.status is SpeakerStatus.PARTLY_LIVE
        counts["interviews"] += 1
        counts["guest placed within 2 s, and nothing else accused"] += bool(placed)
        counts["partial"] += partial
        counts["both"] += bool(placed) and partial
        counts["verified"] += finding.status is SpeakerStatus.LIVE
    return counts


def percent(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    return f"{100 * estimate.value:.1f} ({100 * estimate.low:.1f}–{100 * estimate.high:.1f})"


def print_rows(trials: list[Trial], only: str | None = None) -> None:
    for row in Evaluation.of(trials, simulated=True).rows:
        if not only or row.case is not Case.HONEST:
            rates = map(percent, (row.live, row.any_live, row.not_live, row.equal_error))
            name = only or f"{row.case}, {row.seconds} s"
            print(f"| {name} | {row.live.trials} | {' | '.join(rates)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--people", type=int, required=True)
    parser.add_argument("--clips", type=int, default=45)
    parser.add_argument("--guest", type=Path, help="a speaker, for a corpus that has only one")
    arguments = parser.parse_args()
    trials: list[Trial] = []
    varied: dict[str, list[Trial]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for name, subject in subjects(arguments.corpus, range(arguments.people)):
        model = enroll_subject(subject, name, DEFAULT_ENGINE, unreported)
        own = list(
            simulated_trials(subject, model, clips=arguments.clips, seconds=5, progress=unreported)
        )
        trials += own
        for variant in VARIANTS:
            varied[variant] += variant_trials(subject, model, variant, arguments.clips * 2 // 3)
        counts += interviews(subject, model, list(subject.others) or read_speaker(arguments.guest))
        rows = Evaluation.of(own, simulated=True).rows
        errors = [f"{r.case} {100 * r.equal_error.value:.0f}" for r in rows if r.equal_error]
        print(
            f"{name}: 15 s live {100 * rows[1].live.value:.0f}%; EER % {', '.join(errors)}",
            flush=True,
        )

    print("\n| Case | Clips | Live | Any span live | Any span not live | EER |")
    print("|---" * 6 + "|")
    print_rows(trials)
    for variant, attacks in varied.items():
        print_rows([trial for trial in trials if trial.case is Case.HONEST] + attacks, variant)
    print("\n" + "\n".join(f"{what}: {count}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
