"""Thresholds and error rates, from speech and wearings that each pair never saw."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from f2seal.speaker.findings import STEPS_PER_BLOCK, SpeakerStatus
from f2seal.speaker.model import Cue, ErrorRate
from f2seal.speaker.scores import spoken_share
from f2seal_models.cases import Case
from f2seal_models.compact.generator import trust
from f2seal_models.compact.layout import SLOTS_PER_S, STEP_SLOTS
from f2seal_models.compact.material import EchoSize, Material, match_and_mismatch
from f2seal_models.compact.pair import Pair
from f2seal_models.compact.verifier import Generators, Norms, Verifier
from f2seal_models.rates import NEVER, held_out_rates, held_out_status

CLIP_S = 5
USUAL_FACE = 2.5
FACE_BOUNDARY_RANGE = (-1.0, 0.5)
DUB_SHIFTS = (0.29, 0.47, 0.71)  # as shares of the wearing's length


@dataclass(frozen=True)
class Clip:
    """CLIP_S of held-out speech, step by step."""

    case: Case
    speech: Tensor  # (steps,)
    clarity: Tensor
    cues: Tensor  # (cues, steps)

    @property
    def weights(self) -> Tensor:
        return torch.tensor([*map(spoken_share, self.speech.tolist())])

    @property
    def speech_s(self) -> float:
        return float(self.weights.sum()) / STEPS_PER_BLOCK

    @property
    def means(self) -> list[float]:
        return list((self.cues @ self.weights / self.weights.sum()).tolist())


def staged(wearing: Material, size: EchoSize) -> Iterator[tuple[Case, Material]]:
    """The wearing, and its speech over a still face and over other moments of its own echo."""
    rng = torch.Generator().manual_seed(0)
    yield Case.HONEST, wearing
    for case, shift in [(Case.REPLAY, 0.0), *((Case.DUB, shift) for shift in DUB_SHIFTS)]:
        other = wearing.pieces(torch.arange(wearing.slots).roll(round(shift * wearing.slots))[None])
        still = torch.tensor(case is Case.REPLAY)
        yield case, match_and_mismatch(wearing, other, still, size.floor, rng)[1]


def measure_norms(held_out: Sequence[tuple[Pair, Material]], size: EchoSize, voice: float) -> Norms:
    sums, weights = dict.fromkeys(Case, 0.0), dict.fromkeys(Case, 0.0)
    for pair, wearing in held_out:
        spoken = wearing.speech[..., ::2]
        for case, material in staged(wearing, size):
            sums[case] += float((pair.agreement(material, size.scale) * spoken).sum())
            weights[case] += float(spoken.sum())
    honest, chance = (sums[case] / weights[case] for case in (Case.HONEST, Case.DUB))
    everything = Material.end_to_end([wearing for _, wearing in held_out])
    trusted = trust(everything.snr_db, size.scale) * everything.speech
    return Norms(honest, chance, float(trusted.sum() / everything.speech.sum()), voice)


def held_out_clips(
    generators: Generators, verifier: Verifier, wearing: Material, size: EchoSize
) -> Iterator[Clip]:
    steps = CLIP_S * STEPS_PER_BLOCK
    speech = wearing.speech.reshape(-1, STEP_SLOTS).mean(dim=1)
    for case, material in staged(wearing, size):
        echo = material.as_evidence()
        seen, _ = generators(echo, material.snr_db)
        cues, clarity = verifier(
            seen, echo, material.snr_db, material.mel, material.speech, material.colour
        )
        for first in range(0, wearing.slots // SLOTS_PER_S // CLIP_S * steps, steps):
            part = slice(first, first + steps)
            clip = Clip(case, speech[part], clarity[0, 0, part], cues[0, :, part])
            if clip.speech_s >= CLIP_S / 3:
                yield clip


def separation(clips: Sequence[Clip]) -> float:
    """Between honest and dubbed clips, on the movement cue, in standard deviations."""
    honest, dubbed = (_means(clips, case, 0) for case in (Case.HONEST, Case.DUB))
    if len(honest) < 2:
        return 0.0
    return float((honest.mean() - dubbed.mean()) / math.sqrt((honest.var() + dubbed.var()) / 2))


def choose_cues(clips: Sequence[Clip]) -> tuple[Cue, ...]:
    chance, honest = (_spread_in_one_second(clips, case, 0) for case in (Case.DUB, Case.HONEST))
    moves = Cue(
        "the face moves with the speech",
        live=0.5,  # speech that says nothing either way scores 0
        live_margin=0.6 * chance,
        not_live=-6.0,
        not_live_margin=1.5 * honest,
        switch_cost=10.0,
        dip_cost=2.8,
        weight=3.0,  # the surer cue: speech that fails it ranks below any doubt about the face
    )
    # No other face is at hand, so this cue rests on being a log-likelihood ratio. Its boundary
    # follows the wearer's own scores part of the way, and never far downwards.
    own = _means(clips, Case.HONEST, 1)
    boundary = float(np.clip((own.mean() - USUAL_FACE) / 2, *FACE_BOUNDARY_RANGE))
    face = Cue(
        "it is the wearer's face",
        live=-0.5,
        live_margin=4.0,
        not_live=min(-6.0, float(own.mean() - 4 * own.std()) - boundary),
        not_live_margin=2.0,
        switch_cost=15.0,
        boundary=boundary,
    )
    # A voice changes from day to day, so it accuses nobody.
    return moves, face, replace(face, name="it is the wearer's face and voice", not_live=NEVER)


def error_rates(clips: Sequence[Clip], cues: Sequence[Cue]) -> tuple[ErrorRate, ...]:
    return held_out_rates(((clip.case, _status(clip, cues)) for clip in clips), CLIP_S)


def _means(clips: Sequence[Clip], case: Case, cue: int) -> NDArray[np.float64]:
    return np.array([clip.means[cue] for clip in clips if clip.case is case])


def _spread_in_one_second(clips: Sequence[Clip], case: Case, cue: int) -> float:
    means = _means(clips, case, cue)
    seconds = np.array([clip.speech_s for clip in clips if clip.case is case])
    return float(np.sqrt(np.sum((means - means.mean()) ** 2 * seconds) / (len(means) - 1)))


def _status(clip: Clip, cues: Sequence[Cue]) -> SpeakerStatus:
    return held_out_status(cues, clip.speech.numpy(), clip.clarity.numpy(), clip.cues.numpy())
