"""The error rates of docs/accuracy.md, all simulated: python benchmarks/accuracy.py

The default engine is tried on everyone, and the other engines on the first few of each corpus.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from markdown_tables import print_tables, table

from f2seal import SpanFinding
from f2seal_models import DEFAULT_ENGINE, ENGINES, Case, Outcome, compared_rows
from f2seal_models.evaluation.comparison import Sitting, hold_sittings, papers_plan
from f2seal_models.evaluation.det import draw_det
from f2seal_models.evaluation.measures import (
    accused,
    any_live,
    equal_error,
    kept_out,
    live,
    placed,
    spans_found,
)
from f2seal_models.evaluation.staging import Scene, Twist
from f2seal_models.evaluation.trials import Trial

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared/data"
CORPORA = {"grid": (5, 1), "ravdess": (12, 3)}  # people, and those of them who try every engine
COMPARED_CLIPS = 15

LONG = Scene(Case.HONEST, 60)
CLIPS = {
    Scene(Case.HONEST): 45,
    Scene(Case.HONEST, 15): 30,
    LONG: 4,
    Scene(Case.HONEST, 5, Twist.NOISE): 20,
    Scene(Case.HONEST, 5, Twist.MUSIC): 20,
    Scene(Case.HONEST, 5, Twist.TALKER): 20,
    Scene(Case.HONEST, 5, Twist.OTHER_HEADSET): 20,
    Scene(Case.REPLAY): 120,
    Scene(Case.DUB): 45,
    Scene(Case.HYBRID): 45,
    Scene(Case.HYBRID, 5, Twist.OUT_OF_TIME): 20,
    Scene(Case.HYBRID, 5, Twist.OTHER_HEADSET): 20,
    Scene(Case.HYBRID, 15): 15,
    Scene(Case.HYBRID, 15, Twist.SPLICED): 10,
    Scene(Case.IMPOSTOR): 45,
} | {Scene(case, 5, Twist.FAINT_PROBE): 30 for case in Case}
HEADLINE = {
    "Honest, 15 s": Scene(Case.HONEST, 15),
    "A recorded voice played at the wearer's still face, 5 s": Scene(Case.REPLAY),
    "Played while the wearer says something else, 5 s": Scene(Case.DUB),
    "Another person speaking, 5 s": Scene(Case.IMPOSTOR),
    "Another face mouthing a played voice exactly, 5 s": Scene(Case.HYBRID),
}
INTRUSIONS = {
    "5 s of a guest in a minute": (placed(Scene(Case.HONEST, 60, Twist.GUEST)), 4),
    "1 s inserted, the face waiting": (kept_out(Scene(Case.REPLAY, 10, Twist.INSERTED)), 15),
    "1 s replaced, the face talking on": (kept_out(Scene(Case.DUB, 10, Twist.REPLACED)), 15),
}


def tables() -> dict[str, str]:
    return tables_of(hold_sittings(sittings(), _report))


def sittings() -> list[Sitting]:
    usual = CLIPS | {measure.scenes[0]: clips for measure, clips in INTRUSIONS.values()}
    compared = dict.fromkeys(ENGINES, papers_plan(COMPARED_CLIPS))
    compared[DEFAULT_ENGINE] = compared[DEFAULT_ENGINE] | usual
    everyone = [
        Sitting(
            DATA / "articulation" / corpus,
            person,
            compared if person < few else {DEFAULT_ENGINE: usual},
            backgrounds=DATA / "noise",
            guests=DATA / "articulation/ravdess",
        )
        for corpus, (people, few) in CORPORA.items()
        for person in range(people)
    ]
    return sorted(everyone, key=lambda sitting: -len(sitting.plans))  # the longest first


def tables_of(outcomes: Sequence[Outcome]) -> dict[str, str]:
    held = list(zip(sittings(), outcomes, strict=True))
    by_corpus = {
        corpus: Outcome.together(o for s, o in held if s.corpus and s.corpus.name == corpus).trials[
            DEFAULT_ENGINE
        ]
        for corpus in CORPORA
    }
    compared = Outcome.together(o for s, o in held if len(s.plans) > 1)
    draw_det(ROOT / "docs/det.png", compared.trials, simulated=True)
    refusals = [refusal.split(": ")[0] for refusal in Outcome.together(outcomes).refusals]
    return {f"accuracy-{corpus}": _rates(trials) for corpus, trials in by_corpus.items()} | {
        "headline": _headline(by_corpus),
        "accuracy-long": _long_takes(by_corpus),
        "engines": _engines(compared) + (f"\n\nLeft out: {'; '.join(refusals)}." * bool(refusals)),
    }


def _headline(by_corpus: dict[str, list[Trial]]) -> str:
    def count(scene: Scene, trials: Sequence[Trial]) -> str:
        shown = live(scene)(trials)
        return f"{round(shown.value * shown.trials):,} of {shown.trials:,}" if shown else ""

    return table(
        ["Clips shown live", *map(str.upper, by_corpus)],
        ([name, *(count(s, own) for own in by_corpus.values())] for name, s in HEADLINE.items()),
    )


def _rates(trials: Sequence[Trial]) -> str:
    rows = []
    for scene in CLIPS:
        if shown := live(scene)(trials):
            twist = "" if scene.twist is Twist.NONE else f", {scene.twist}"
            against = equal_error(Scene(Case.HONEST, scene.seconds, scene.enrolment), scene)
            equal = "" if scene.case is Case.HONEST else against(trials)
            rates = [shown, any_live(scene)(trials), accused(scene)(trials), equal]
            rows.append([f"{scene.case}, {scene.seconds} s{twist}", shown.trials, *rates])
    return table(["Case", "Clips", "Live", "Any span live", "Any span not live", "EER"], rows)


def _long_takes(by_corpus: dict[str, list[Trial]]) -> str:
    rows: list[list[object]] = [
        [f"{name}: {measure.name}", *map(measure, by_corpus.values())]
        for name, (measure, _) in INTRUSIONS.items()
    ]
    rows.append(["Spans not live, in honest takes of 15 s and more"])
    for trials in by_corpus.values():
        honest = [t for t in trials if t.scene in (LONG, Scene(Case.HONEST, 15))]
        spans = sum(len(spans_found(t.finding, SpanFinding.NOT_LIVE)) for t in honest)
        rows[-1].append(f"{spans} in {sum(t.scene.seconds for t in honest) / 3600:.1f} hours")
    return table(["", *map(str.upper, by_corpus)], rows)


def _engines(outcome: Outcome) -> str:
    return table(
        ["Condition", "Measure", "Paper (real)", *(f"`{e}` (simulated)" for e in outcome.trials)],
        (
            [row.condition, row.measure, row.paper, *(rate or "" for rate in row.engines.values())]
            for row in compared_rows(outcome)
        ),
    )


def _report(stage: str, done: float, total: float | None) -> None:
    print(f"{stage}: {done} of {total}", file=sys.stderr)


if __name__ == "__main__":
    print_tables(tables())
