"""Thresholds, and error rates on holdings that were left out.

Three utterances are too few to set a threshold, so these were mostly chosen on simulated people.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from f2seal.errors import F2SealError
from f2seal.speaker.findings import STEPS_PER_BLOCK, SpeakerStatus
from f2seal.speaker.front_end import Signal
from f2seal.speaker.model import Cue, ErrorRate
from f2seal_models.rates import NEVER, held_out_status

SHORT_S, AMPLE_S = 4.0, 22.0  # of speech at enrolment
VOICE_BOUNDARIES = (-2.5, 0.0)  # for each of those: a voice scores higher the better it is known
VOICE_SLACK = 4.0  # the boundary is never further than this below the wearer's held-out score
UNRELATED = (
    "the echo in these captures does not follow the speech. Hold the phone level with the lips "
    "and 4 to 8 cm from them, with its bottom edge towards them. Turn off voice processing, and "
    "record again somewhere quiet."
)

MOVES = Cue(
    "the mouth moves with the speech",
    boundary=3.0,
    live=-1.5,
    live_margin=9.5,  # a dub's mean has an SD of about 3.8 over the root of its seconds
    not_live=-3.75,  # a still face; an honest holding from too low can score as a dub does
    not_live_margin=3.0,
    switch_cost=12.0,
)
# A cold, a shout, another phone or an odd holding lowers the other two, so neither accuses.
FACE = Cue(
    "it is the wearer's face",
    boundary=-1.5,
    live=0.0,
    live_margin=0.0,
    not_live=NEVER,
    not_live_margin=0.0,
    switch_cost=40.0,
    weight=0.3,
)


@dataclass(frozen=True)
class Trial:
    """The verifier's answer to one holding that it did not learn from, step by step."""

    speech: Signal  # (steps,)
    clarity: Signal
    cues: Signal  # (cues, steps)

    def status(self, cues: Sequence[Cue]) -> SpeakerStatus:
        return held_out_status(cues, self.speech, self.clarity, self.cues)


def choose_cues(honest: Sequence[Trial]) -> tuple[Cue, Cue, Cue]:
    speech = np.concatenate([trial.speech for trial in honest])
    moves, own_voice, _ = np.hstack([trial.cues for trial in honest]) @ speech / speech.sum()
    speech_s = speech.sum() / STEPS_PER_BLOCK
    if not moves > MOVES.boundary + MOVES.not_live - MOVES.not_live_margin / math.sqrt(speech_s):
        raise F2SealError(UNRELATED)
    known = np.interp(math.log(speech_s), np.log([SHORT_S, AMPLE_S]), VOICE_BOUNDARIES)
    # An even voice stands out further from its background, and so do the voices that are like it.
    boundary = round(float(max(known, own_voice - VOICE_SLACK)), 2)
    voice = Cue(
        "it is the wearer's voice",
        boundary=boundary,
        live=-1.0 - min(boundary, 0),
        live_margin=2.0,
        not_live=NEVER,
        not_live_margin=0.0,
        switch_cost=15.0,
    )
    return MOVES, voice, FACE


def error_rates(
    spoken: Sequence[Trial], mismatched: Sequence[Trial], cues: Sequence[Cue]
) -> tuple[ErrorRate, ...]:
    honest, dubbed = ([trial.status(cues) for trial in trials] for trials in (spoken, mismatched))
    live, accused = SpeakerStatus.LIVE, SpeakerStatus.NOT_LIVE
    return (
        ErrorRate(
            "the wearer's utterances not shown live", len(honest) - honest.count(live), len(honest)
        ),
        ErrorRate(
            "the wearer's utterances called not the wearer", honest.count(accused), len(honest)
        ),
        ErrorRate("constructed dubs shown live", dubbed.count(live), len(dubbed)),
    )
