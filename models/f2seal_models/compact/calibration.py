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
from f2seal_models.compact.layout import STEP_SLOTS
from f2seal_models.compact.material import EchoSize, Material, forgeries
from f2seal_models.compact.pair import Pair
from f2seal_models.compact.verifier import Generators, Norms, Verifier
from f2seal_models.rates import NEVER, held_out_rates, held_out_status

CLIP_S = 5
FACE_BOUNDARY = 0.5
DISTINCT_RATIO, MOST_CAUTION = 4.0, 2.0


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


@dataclass(frozen=True)
class Seen:
    """A held-out wearing or a forgery of it, and what the generators of its fold make of it."""

    case: Case
    material: Material
    movement: Tensor
    recalled: Sequence[Tensor]


def staged(generators: Generators, wearing: Material, size: EchoSize) -> Iterator[Seen]:
    forged = [(case, mismatch) for case, _, mismatch in forgeries(wearing, size.floor)]
    for case, material in [(Case.HONEST, wearing), *forged]:
        movement, _, *recalled = generators(material.echo, material.snr_db, material.colour)
        yield Seen(case, material, movement, recalled)


def measure_norms(held_out: Sequence[tuple[Pair, Seen]], size: EchoSize, voice: float) -> Norms:
    sums, weights = dict.fromkeys(Case, 0.0), dict.fromkeys(Case, 0.0)
    for pair, seen in held_out:
        spoken = seen.material.speech[..., ::2]
        sums[seen.case] += float(
            (seen.movement * pair.heard_movement(seen.material.mel) * spoken).sum()
        )
        weights[seen.case] += float(spoken.sum())
    honest, chance = (sums[case] / weights[case] for case in (Case.HONEST, Case.DUB))
    everything = Material.end_to_end([s.material for _, s in held_out if s.case is Case.HONEST])
    trusted = trust(everything.snr_db, size.scale) * everything.speech
    return Norms(honest, chance, float(trusted.sum() / everything.speech.sum()), voice)


def held_out_clips(verifier: Verifier, seen: Seen) -> Iterator[Clip]:
    steps, heard = CLIP_S * STEPS_PER_BLOCK, seen.material
    speech = heard.speech.reshape(-1, STEP_SLOTS).mean(dim=1)
    cues, clarity = verifier(seen.movement, *vars(heard).values(), *seen.recalled)
    for first in range(0, len(speech) - steps + 1, steps):
        part = slice(first, first + steps)
        clip = Clip(seen.case, speech[part], clarity[0, 0, part], cues[0, :, part])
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
        not_live=-3.0,
        not_live_margin=2.5 * honest,  # one honest sentence can fit badly throughout
        switch_cost=14.0,
        dip_cost=2.2,
        dip_level=-2.0,
        weight=3.0,  # the surer cue: speech that fails it ranks below any doubt about the face
    )
    # No other face is at hand, so this cue rests on being a log-likelihood ratio. If the wearer's
    # own ratios are low, other faces' lie close to them, however long they talk. Such a wearer is
    # less readily accused, and length earns them less.
    own = _means(clips, Case.HONEST, 1)
    caution = float(np.clip(DISTINCT_RATIO - own.mean(), 0, MOST_CAUTION))
    face = Cue(
        "it is the wearer's face",
        live=caution - FACE_BOUNDARY,
        live_margin=4.0 - caution,
        not_live=min(-6.0, float(own.mean() - 4 * own.std()) - FACE_BOUNDARY),
        not_live_margin=2.0,
        switch_cost=15.0,
        dip_cost=2.0,
        boundary=FACE_BOUNDARY,
    )
    # A voice changes from day to day, so it accuses nobody, and counts only over a stretch.
    voice = replace(face, name="it is the wearer's face and voice", not_live=NEVER, dip_cost=0.0)
    return moves, face, voice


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
