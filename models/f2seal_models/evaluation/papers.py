"""The rows of the papers' tables, each with the figure that its paper gives for real people."""

from typing import NamedTuple

from f2seal_models.cases import Case
from f2seal_models.evaluation.measures import (
    Measure,
    accused,
    any_live,
    equal_error,
    kept_out,
    live,
)
from f2seal_models.evaluation.staging import Scene, Twist

HONEST, HYBRID = Scene(Case.HONEST), Scene(Case.HYBRID)
ATTACKS = {case: equal_error(HONEST, Scene(case)) for case in Case if case is not Case.HONEST}


class PaperRow(NamedTuple):
    condition: str
    measure: Measure
    paper: str = ""


def _honest(twist: Twist, seconds: int = 15) -> Scene:
    return Scene(Case.HONEST, seconds, twist)


def _errors(condition: str, seconds: int = 5, twist: Twist = Twist.NONE) -> list[PaperRow]:
    honest = _honest(twist, seconds)
    return [
        PaperRow(f"{condition}: {case}", equal_error(honest, honest._replace(case=case)))
        for case in (Case.DUB, Case.HYBRID)
    ]


def _background(condition: str, twist: Twist, paper: str) -> list[PaperRow]:
    scene = _honest(twist, 5)
    return [PaperRow(condition, live(scene), paper), PaperRow(condition, accused(scene))]


PAPER_ROWS = (
    PaperRow("Unseen sentences", live(HONEST), "VocalLock over 98"),
    PaperRow("Unseen sentences", accused(HONEST)),
    PaperRow("Unseen sentences, 15 s", live(_honest(Twist.NONE)), "F²Key 95.7, by a vote of 3"),
    PaperRow("Replay", ATTACKS[Case.REPLAY]),
    PaperRow("Replay", live(Scene(Case.REPLAY)), "F²Key under 0.3; VocalLock under 10"),
    PaperRow("Dub", ATTACKS[Case.DUB]),
    PaperRow("Dub", live(Scene(Case.DUB))),
    PaperRow("Hybrid", ATTACKS[Case.HYBRID]),
    PaperRow("Hybrid", live(HYBRID), "F²Key 4.7"),
    PaperRow("Impostor", ATTACKS[Case.IMPOSTOR], "F²Key 2.7"),
    PaperRow("Impostor", live(Scene(Case.IMPOSTOR)), "F²Key 4.8; VocalLock 3.3"),
    PaperRow("Re-wearing with no shift", live(_honest(Twist.EXACT_FIT, 5)), "F²Key 96 or more"),
    PaperRow(
        "Re-wearing with twice the shift",
        live(_honest(Twist.LOOSE_FIT, 5)),
        "F²Key 94.5, at its own shift",
    ),
    *_errors("Enrolled from 1 minute", twist=Twist.SHORT_ENROLMENT),
    *_errors("Clips of 2 s", 2),
    *_errors("Clips of 15 s", 15),
    *_errors("Probe 10 dB weaker", twist=Twist.FAINT_PROBE),
    PaperRow(
        "Probe 10 dB weaker: impostor",
        equal_error(_honest(Twist.FAINT_PROBE, 5), Scene(Case.IMPOSTOR, 5, Twist.FAINT_PROBE)),
    ),
    *_background("Noise 10 dB below", Twist.NOISE, "F²Key 6 points less, in fainter noise"),
    *_background("Music 10 dB below", Twist.MUSIC, "F²Key fails"),
    *_background("A second talker 10 dB below", Twist.TALKER, "F²Key fails"),
    PaperRow("A dub under music", any_live(Scene(Case.DUB, 5, Twist.MUSIC))),
    PaperRow("A look-alike's hybrid", live(HYBRID._replace(twist=Twist.LOOK_ALIKE)), "F²Key 24.5"),
    PaperRow(
        "A vocoded voice's hybrid", live(HYBRID._replace(twist=Twist.CLONE)), "VocalLock under 10"
    ),
    PaperRow("1 s inserted, the face waiting", kept_out(Scene(Case.REPLAY, 10, Twist.INSERTED))),
    PaperRow("1 s replaced, the face talking on", kept_out(Scene(Case.DUB, 10, Twist.REPLACED))),
    PaperRow("An echo forged from a master", live(Scene(Case.REPLAY, 5, Twist.FORGED))),
)
