"""Thresholds and error rates, from the exported graphs on wearings that they never saw."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray

from f2seal.progress import Progress
from f2seal.speaker.features import Features, joined
from f2seal.speaker.model import Cue, ErrorRate, SpeakerModel
from f2seal.speaker.networks import BATCH_BLOCKS, Networks
from f2seal.speaker.spans import judge_by
from f2seal_models.cases import Case
from f2seal_models.f2key.faces import on_another_face
from f2seal_models.f2key.person import Echo, Person
from f2seal_models.rates import held_out_rates

CLIP_S = 5
MIN_CLIPS = 4
MIN_CLIP_SPEECH_S = CLIP_S / 3
DUB_SHIFTS = (0.17, 0.29, 0.47, 0.71, 0.87)  # as shares of the held-out speech
FACES = 3  # for each clip
OUTSCORED = {
    Case.REPLAY: 1.0,
    Case.DUB: 0.97,
    Case.HYBRID: 0.95,
}  # the share that live speech beats
ALWAYS_OUTSCORED_FACES = 0.9  # however long the stretch: a likeness does not average out
LEAST_LEAD = 0.6  # of the way from dubs up to the wearer, however low the forgeries at hand score
HONEST_DEVIATIONS = 3.0  # an accusation lies this far below the wearer's clips, and below most dubs
WEARINGS_TO_ACCUSE = 3  # held out. Some honest wearings score as dubs do, and fewer do not show it
BELOW_ANY_SCORE = -1000.0
SWITCH_S = 2.0  # of clear evidence, which a change of finding costs
LEAST_SPREAD = 1.0  # a few clips can agree by chance

UNCALIBRATED = Cue("the echo implies this speech", 0.0, 0.0, 0.0, 0.0, switch_cost=1e6)


@dataclass(frozen=True)
class Clip:
    case: Case
    half: int  # of the held-out speech
    scores: Sequence[bytes]
    mean: float


def spoken_clips(wearings: Sequence[Sequence[Features]]) -> list[Sequence[Features]]:
    clips = (w[at : at + CLIP_S] for w in wearings for at in range(0, len(w) - CLIP_S + 1, CLIP_S))
    return [c for c in clips if joined(c)["speech"].mean() * CLIP_S >= MIN_CLIP_SPEECH_S]


def held_out_clips(
    model: SpeakerModel,
    clips: Sequence[Sequence[Features]],
    wearer: Person,
    others: Sequence[Person],
    progress: Progress,
) -> Iterator[Clip]:
    """Each clip as it is, and under a still face, other moments' echoes and other faces."""
    networks, echoes = Networks(model, BATCH_BLOCKS), [_echo_of(clip) for clip in clips]
    for index, (clip, own) in enumerate(zip(clips, echoes, strict=True)):
        progress("Testing on held-out wearings", index, len(clips))
        staged = [(Case.HONEST, own), (Case.REPLAY, own.still(echoes[index - 1]))]
        for shift in DUB_SHIFTS:
            stray = echoes[(index + math.ceil(shift * (len(clips) - 1))) % len(clips)]
            staged.append((Case.DUB, stray.with_leak_of(own, wearer.floor)))
        for face in range(FACES * index, FACES * (index + 1)):
            staged.append((Case.HYBRID, on_another_face(own, wearer, others[face % len(others)])))
        for case, echo in staged:
            scores = [block.score for block in networks.score(_with_echo(clip, echo))]
            if (mean := judge_by([UNCALIBRATED], scores, duration_s=CLIP_S).score) is not None:
                yield Clip(case, 2 * index // len(clips), scores, mean)


def _echo_of(clip: Sequence[Features]) -> Echo:
    inputs = joined(clip)
    return Echo(*(torch.from_numpy(inputs[name])[None] for name in ("profiles", "snr_db")))


def _with_echo(clip: Sequence[Features], echo: Echo) -> Iterator[Features]:
    by_block = (np.hsplit(rows[0].numpy(), len(clip)) for rows in (echo.profiles, echo.snr_db))
    for block, profiles, snr_db in zip(clip, *by_block, strict=True):
        yield replace(block, inputs=block.inputs | {"profiles": profiles, "snr_db": snr_db})


def separation(clips: Sequence[Clip]) -> float:
    """Between honest and dubbed clips, in standard deviations. 0 if too few could be scored."""
    if len({(clip.case, clip.half) for clip in clips}) < 2 * 4:
        return 0.0
    (honest, own), (dubbed, chance) = (_spread(clips, case) for case in (Case.HONEST, Case.DUB))
    return (honest - dubbed) / math.sqrt((own**2 + chance**2) / 2)


def choose_cue(clips: Sequence[Clip], wearings: int) -> Cue:
    """The trained threshold is only the scores' zero: it suits the wearings that were learnt."""
    (honest, own), (dubbed, chance) = (_spread(clips, case) for case in (Case.HONEST, Case.DUB))
    apart = max(honest - dubbed, 0.0)
    faces = float(np.quantile(_means(clips, Case.HYBRID), ALWAYS_OUTSCORED_FACES))
    least = max(dubbed + LEAST_LEAD * apart, faces)
    live = max(float(np.quantile(_means(clips, case), share)) for case, share in OUTSCORED.items())
    not_live = min(honest - HONEST_DEVIATIONS * own, dubbed)
    if wearings < WEARINGS_TO_ACCUSE:
        not_live = BELOW_ANY_SCORE
    boundary = (honest + dubbed) / 2
    # A clip holds about 4 s of speech. There the margin is `chance` / 4, and `live` is restored.
    return replace(
        UNCALIBRATED,
        boundary=boundary,
        live=max(live - chance / 4, least) - boundary,
        live_margin=chance / 2,
        not_live=not_live - boundary,
        not_live_margin=own,
        switch_cost=SWITCH_S * apart,
    )


def error_rates(clips: Sequence[Clip], wearings: int) -> tuple[ErrorRate, ...]:
    """Each half of the clips is judged by the thresholds that the other half gives."""
    cues = [choose_cue([clip for clip in clips if clip.half != half], wearings) for half in (0, 1)]
    judged = (
        (clip.case, judge_by([cues[clip.half]], clip.scores, duration_s=CLIP_S).status)
        for clip in clips
    )
    return held_out_rates(judged, CLIP_S)


def _means(clips: Sequence[Clip], case: Case) -> NDArray[np.float64]:
    return np.array([clip.mean for clip in clips if clip.case is case])


def _spread(clips: Sequence[Clip], case: Case) -> tuple[float, float]:
    """The mean of a case's clips, and their standard deviation."""
    means = _means(clips, case)
    deviation = float(means.std(ddof=1)) if len(means) > 1 else 0.0
    return float(means.mean()), max(deviation, LEAST_SPREAD)
