"""How often `identify` names the right one of ten simulated people, who hold a phone."""

from catalogue import SHARED
from markdown_tables import print_tables, table

from f2seal_models.evaluation.identification import measure_identification
from f2seal_models.simulator.subject import HOLDINGS

CORPUS = SHARED / "data/articulation/ravdess"
PEOPLE = range(10)
CLIPS = {10: 30, 2: 10}  # for each person, by the seconds in an utterance of enrolment
CUES = {
    "it is the wearer's voice": "First by voice alone",
    "it is the wearer's face": "First by echo alone",
}


def tables() -> dict[str, str]:
    head = ["Enrolment", "Clips", "Right", "Wrong", "Unnamed", "Stranger named", *CUES.values()]
    return {"identification": table(head, [_row(*each) for each in CLIPS.items()])}


def _row(utterance_s: int, clips: int) -> list[object]:
    counts = measure_identification(CORPUS, people=PEOPLE, clips=clips, utterance_s=utterance_s)
    named = (counts.right, counts.wrong, counts.unnamed)
    others = (counts.stranger_named, *(counts.first_by_cue[cue] for cue in CUES))
    return [
        f"{HOLDINGS} × {utterance_s} s",
        counts.clips,
        *(f"{count / counts.clips:.1%}" for count in named),
        *(f"{count / counts.clips:.0%}" for count in others),
    ]


if __name__ == "__main__":
    print_tables(tables())
