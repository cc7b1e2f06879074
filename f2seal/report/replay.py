"""What a reader needs in order to weigh the replay detector's advice."""

from collections.abc import Iterator

from f2seal.replay.findings import ReplayFinding
from f2seal.report.document import Section
from f2seal.report.explanations import rate_table
from f2seal.speaker.model import ErrorRate
from f2seal.wording.replay import held_out_counts

_METHOD = (
    "A replay is speech that was played through a loudspeaker and recorded again. The signer gave "
    "a detector examples of direct speech and of replays. It passes each 2 s of speech through a "
    "model of the inner ear, and asks which examples the fine changes of loudness and frequency "
    "are more like. The check ran it on this file. The verdict does not depend on it."
)
_SOURCE = (
    "The registration gives these counts, of pieces of the signer's own examples that were held "
    "out of training. They are the signer's claims. The intervals are exact (Clopper-Pearson) and "
    "assume independent trials, which pieces of one recording are not, so the true rates may lie "
    "outside them."
)
_LIMITS = (
    "Resembling a replay is not proof of one, nor of deceit. An echoing room, another microphone "
    "or a voice on a speakerphone may have the same effect.",
    "Resembling direct speech does not rule out a replay through other equipment, a synthetic "
    "voice, or an edit before sealing. A replay shorter than about 6 s is not singled out.",
    "The signer chose and labelled the examples, and could make a detector that gives any answer. "
    "The counts apply only to equipment and rooms like those of the examples.",
    "The f2seal project's own figures are in docs/replay.md of its source. There, a detector "
    "calibrated on one collection of recordings missed the replays in another.",
)


def replay_section(replay: ReplayFinding | None) -> Iterator[Section]:
    if replay and replay.held_out:
        table = rate_table(ErrorRate(*counts) for counts in held_out_counts(replay.held_out))
        yield Section(
            "The advisory replay finding", (_METHOD, _SOURCE), table=table, points=_LIMITS
        )
