"""The error rates that a registration carries, from clips that enrolment held out."""

from collections import Counter
from collections.abc import Iterable

from f2seal.speaker.findings import SpeakerStatus
from f2seal.speaker.model import ErrorRate
from f2seal_models.cases import Case


def held_out_rates(
    judged: Iterable[tuple[Case, SpeakerStatus]], clip_s: int
) -> tuple[ErrorRate, ...]:
    found = Counter(judged)
    trials = Counter(case for case, _ in found.elements())
    honest, own = trials[Case.HONEST], f"the wearer's {clip_s} s clips"
    return (
        ErrorRate(f"{own} not shown live", honest - found[Case.HONEST, SpeakerStatus.LIVE], honest),
        ErrorRate(
            f"{own} called not the wearer", found[Case.HONEST, SpeakerStatus.NOT_LIVE], honest
        ),
        *(
            ErrorRate(
                f"constructed {clip_s} s {case}s shown live",
                found[case, SpeakerStatus.LIVE],
                trials[case],
            )
            for case in Case
            if case is not Case.HONEST and trials[case]
        ),
    )
