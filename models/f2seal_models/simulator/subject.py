"""A simulated person's captures: some to enrol from, and others, kept apart, to test on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from f2seal.errors import F2SealError
from f2seal.probe_file import write_sound
from f2seal.progress import Progress, unreported
from f2seal_models.cases import ENROLMENT_FOLDER, Case
from f2seal_models.simulator.corpus import read_speaker
from f2seal_models.simulator.headset import Conditions
from f2seal_models.simulator.scenes import Wearer
from f2seal_models.simulator.speech import PAUSE_S, RATE_HZ, Speech, join, talk
from f2seal_models.simulator.talker import babble

WEARINGS = 4
HOLDINGS = 3  # of a phone, with one utterance in each
UTTERANCE_S = 10.0
TEST_SHARE = 0.25
MAX_ENROLMENT_S = 300.0
MAX_CAPTURE_S = 1200.0  # a capture is made in memory
BUILT_IN_S = 120.0


@dataclass(frozen=True)
class Subject:
    """No utterance is both `taught` and `unseen`. `others` are an impostor's, if there is one."""

    MARKER: ClassVar[str] = "SIMULATED.txt"

    person: int
    wearer: Wearer
    taught: Sequence[Speech]
    unseen: Sequence[Speech]
    others: Sequence[Speech]

    @classmethod
    def of(
        cls,
        person: int,
        utterances: Sequence[Speech],
        others: Sequence[Speech] = (),
        conditions: Conditions | None = None,
    ) -> "Subject":
        if len(utterances) < 2 * WEARINGS:
            raise F2SealError(f"a simulated speaker needs at least {2 * WEARINGS} utterances.")
        shuffled = [
            utterances[i] for i in np.random.default_rng(person).permutation(len(utterances))
        ]
        kept = round(len(shuffled) * TEST_SHARE)
        taught = enough_to_enrol(shuffled[kept:], MAX_ENROLMENT_S, pause_s=PAUSE_S[1])
        return cls(person, Wearer.draw(person, conditions), taught, shuffled[:kept], others)

    @classmethod
    def built_in(cls, person: int, conditions: Conditions | None = None) -> "Subject":
        rng = np.random.default_rng(person)
        utterances = babble(person, BUILT_IN_S, rng)
        return cls.of(person, utterances, babble(person + 1, 15, rng), conditions)

    @classmethod
    def read(cls, person: int, speaker: Path, other: Path | None = None) -> "Subject":
        return cls.of(person, read_speaker(speaker), read_speaker(other) if other else ())

    def holding_a_phone(self) -> "Subject":
        return replace(self, wearer=self.wearer.holding_a_phone(self.person))

    @property
    def cases(self) -> list[Case]:
        return [case for case in Case if self.others or case is not Case.IMPOSTOR]

    def wearings(self, count: int = WEARINGS) -> Iterator[NDArray[np.float32]]:
        if self.wearer.by_phone:
            yield from self.holdings(UTTERANCE_S)
            return
        for wearing in range(count):
            rng = np.random.default_rng([self.person, wearing])
            yield self.wearer.wear(join(self.taught[wearing::count], rng), rng)

    def holdings(self, seconds: float) -> Iterator[NDArray[np.float32]]:
        for holding in range(HOLDINGS):
            rng = np.random.default_rng([self.person, holding])
            yield self.wearer.wear(talk(self.taught[holding::HOLDINGS], seconds, rng), rng)

    def capture(self, case: Case, seconds: float, take: int = 0) -> NDArray[np.float32]:
        """Unseen speech, on a wearing that no other `case`, length or `take` shares."""
        _require_length(seconds)
        rng = np.random.default_rng(
            [self.person, take, list(Case).index(case), round(seconds * 10)]
        )
        return self.wearer.stage(case, self.unseen, seconds, rng, others=self.others)

    def write_capture(self, path: Path, case: Case, seconds: float, take: int = 0) -> None:
        write_sound(path, [self.capture(case, seconds, take)], rate_hz=RATE_HZ)

    def write_folder(
        self, folder: Path, *, seconds: float, takes: int, progress: Progress = unreported
    ) -> None:
        """The layout that `evaluate` reads: a folder for enrolment, and one for each case."""
        _require_length(seconds)
        if any(folder.glob("*")):
            raise F2SealError(
                f"{folder} is not empty. Simulated captures need a folder of their own."
            )
        (folder / ENROLMENT_FOLDER).mkdir(parents=True)
        (folder / self.MARKER).write_text(
            f"No microphone made these: simulated person {self.person}.\n"
        )
        for number, samples in enumerate(self.wearings(), 1):
            write_sound(folder / ENROLMENT_FOLDER / f"{number}.wav", [samples], rate_hz=RATE_HZ)
        for index, case in enumerate(self.cases):
            (folder / case).mkdir()
            for take in range(takes):
                progress("Simulating", index * takes + take, len(self.cases) * takes)
                self.write_capture(folder / case / f"{take + 1}.wav", case, seconds, take)


def enough_to_enrol(
    utterances: Sequence[Speech], seconds: float, *, pause_s: float
) -> Sequence[Speech]:
    """The first ones, as many as fit in `seconds`, but at least one for each wearing."""
    ends_s = np.cumsum([u.duration_s + pause_s for u in utterances])
    return utterances[: max(int(np.sum(ends_s <= seconds)), WEARINGS)]


def _require_length(seconds: float) -> None:
    if not 1 <= seconds <= MAX_CAPTURE_S:
        raise F2SealError(f"a simulated capture lasts 1 to {MAX_CAPTURE_S:.0f} s.")
