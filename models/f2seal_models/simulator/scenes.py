"""Who speaks, whose face wears the headset, and what that face is doing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from f2seal.errors import F2SealError
from f2seal.probe import PHONE_PROBE, Probe
from f2seal_models.cases import Case
from f2seal_models.simulator import phone
from f2seal_models.simulator.geometry import Face, Fit
from f2seal_models.simulator.headset import Conditions, capture, draw_response
from f2seal_models.simulator.speech import TRACK_HZ, Speech, talk

DUB_LEAD_S = 3.0


@dataclass(frozen=True)
class Wearer:
    """A simulated person with their headset. Attackers borrow that headset, adjusted as it is."""

    face: Face
    fit: Fit
    response_db: NDArray[np.float64]
    conditions: Conditions = field(default_factory=Conditions)
    probe: Probe = field(default_factory=Probe)
    by_phone: bool = False

    @classmethod
    def draw(cls, person: int, conditions: Conditions | None = None) -> "Wearer":
        rng, conditions = np.random.default_rng([person, 0xFACE]), conditions or Conditions()
        face = Face.draw(rng, difference_mm=conditions.face_difference_mm)
        return cls(face, Fit.draw(rng), draw_response(rng), conditions)

    def holding_a_phone(self, person: int) -> "Wearer":
        """The same face. Each wearing is then a holding of the phone."""
        fit = phone.usual_holding(np.random.default_rng([person, 0xF0E]))
        return replace(self, fit=fit, probe=PHONE_PROBE, by_phone=True)

    def wear(
        self,
        speech: Speech,
        rng: np.random.Generator,
        *,
        face: Face | None = None,
        nonce: bytes | None = None,
    ) -> NDArray[np.float32]:
        """A capture of one new wearing, on the wearer's own face unless another is given."""
        return (phone.capture if self.by_phone else capture)(
            speech,
            face or self.face,
            self.fit,
            self.response_db,
            rng,
            conditions=self.conditions,
            probe=self.probe,
            nonce=nonce,
        )

    def stage(
        self,
        case: Case,
        utterances: Sequence[Speech],
        seconds: float,
        rng: np.random.Generator,
        *,
        others: Sequence[Speech] = (),
    ) -> NDArray[np.float32]:
        """A capture of `case`. `others` are the utterances of an impostor."""
        stranger = Face.draw(rng, difference_mm=self.conditions.face_difference_mm)
        if case is Case.IMPOSTOR:
            if not others:
                raise F2SealError("an impostor needs the utterances of a second speaker")
            return self.wear(talk(others, seconds, rng), rng, face=stranger)
        if case is Case.DUB:
            return self.wear(dubbed(utterances, seconds, rng), rng)
        speech = talk(utterances, seconds, rng)
        if case is Case.REPLAY:
            speech = Speech(speech.samples, np.zeros_like(speech.motion_mm))
        if case is not Case.HYBRID:
            return self.wear(speech, rng)
        # The stranger makes every one of the wearer's gestures, which no person could.
        lag = round(rng.normal(0, self.conditions.mouthing_lag_s) * TRACK_HZ)
        steps = np.clip(np.arange(len(speech.motion_mm)) - lag, 0, len(speech.motion_mm) - 1)
        return self.wear(Speech(speech.samples, speech.motion_mm[steps]), rng, face=stranger)


def dubbed(utterances: Sequence[Speech], seconds: float, rng: np.random.Generator) -> Speech:
    """The sound of some utterances, with the motion of others."""
    if len(utterances) < 2:
        raise F2SealError("a dub needs at least two utterances")
    order = rng.permutation(len(utterances))
    played, spoken = ([utterances[i] for i in half] for half in np.array_split(order, 2))
    # A corpus's sentences share a rhythm. Started together, two would be mouthed in time.
    lead_s = round(rng.uniform(0, DUB_LEAD_S), 1)
    heard = talk(played, seconds, rng)
    mouthed = talk(spoken, seconds + DUB_LEAD_S, rng).part(lead_s, lead_s + heard.duration_s)
    return Speech(heard.samples, mouthed.motion_mm)
