"""What the verifier learns from: real speech, what its echo implies, and what a forgery does."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

import torch
from torch import Tensor

from f2seal_models.f2key.faces import on_another_face, refitted
from f2seal_models.f2key.person import OUTLINE_SLOTS, Echo, Person
from f2seal_models.f2key.pictures import Pictures


class Negative(Enum):
    OTHER_SENTENCE = auto()  # the first three are those of F²Key §7.2
    OTHER_PERSON = auto()
    OTHER_GENERATOR = auto()
    OTHER_FACE = auto()
    STILL_FACE = auto()


BATCH = Counter(
    {
        Negative.OTHER_SENTENCE: 6,
        Negative.OTHER_PERSON: 2,
        Negative.OTHER_FACE: 5,
        Negative.STILL_FACE: 2,
        Negative.OTHER_GENERATOR: 1,
    }
)


class Triplets:
    def __init__(self, wearer: Person, others: Sequence[Person], pictures: Pictures) -> None:
        self.wearer, self.others, self.pictures = wearer, others, pictures
        self._outlines = [other.outline(other.starts[::OUTLINE_SLOTS]) for other in others]

    def draw(self) -> tuple[Tensor, Tensor, Tensor]:
        """Pictures of the real speech, of its echo and of a wrong echo, in the order of BATCH.

        The last `BATCH[OTHER_GENERATOR]` echoes are right: their generator is what is wrong.
        """
        wearer = self.wearer
        starts = wearer.draw(BATCH.total())
        own = refitted(wearer.echo(starts), wearer)
        parts = starts.split(list(BATCH.values()))
        wrong = [self._forged(kind, part) for kind, part in zip(BATCH, parts, strict=True)]
        profiles = torch.cat([echo.profiles for echo, _ in wrong])
        forged = Echo(profiles, torch.cat([echo.snr_db for echo, _ in wrong]))
        leaks = Echo(profiles, torch.cat([snr_db for _, snr_db in wrong]))
        own = own.with_leak_of(leaks, wearer.floor)
        echoes = (self.pictures.echo(e.profiles, e.snr_db, wearer.size) for e in (own, forged))
        return self.pictures.speech(wearer.speech(starts)), next(echoes), next(echoes)

    def _forged(self, kind: Negative, starts: Tensor) -> tuple[Echo, Tensor]:
        """A wrong echo, and the `snr_db` of the stray leak that it brings with it.

        The right echo is given that leak too, so that only movement tells the two apart.
        """
        wearer, own = self.wearer, self.wearer.echo(starts)
        which = int(torch.randint(len(self.others), ()))
        other, stray = self.others[which], wearer.echo(wearer.draw(len(starts)))
        if kind is Negative.OTHER_SENTENCE:
            return refitted(stray, wearer).with_leak_of(own, wearer.floor), stray.snr_db
        if kind is Negative.OTHER_PERSON:
            # The paper's people all read the same sentences. Here the nearest one stands in.
            nearest = (wearer.outline(starts) @ self._outlines[which].T).argmax(dim=1)
            theirs = other.echo(other.starts[nearest * OUTLINE_SLOTS])
            return theirs.with_leak_of(own, wearer.floor), theirs.snr_db
        if kind is Negative.OTHER_FACE:
            own = on_another_face(own, wearer, other)
        elif kind is Negative.STILL_FACE:
            own = own.still(stray)
        return own.with_leak_of(stray, wearer.floor), stray.snr_db
