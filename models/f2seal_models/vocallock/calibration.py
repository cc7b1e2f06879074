"""Thresholds, and error rates on holdings that were left out.

Three utterances are too few to set a threshold, so these were chosen on simulated people.
"""

import math
from collections.abc import Sequence

import numpy as np

from f2seal.speaker.findings import SpeakerStatus
from f2seal.speaker.model import Cue, ErrorRate

NEVER = -100.0  # below any score
SHORT_S, AMPLE_S = 4.0, 22.0  # of speech at enrolment
VOICE_BOUNDARIES = (-2.0, 0.5)  # for each of those: a voice scores higher the better it is known

MOVES = Cue(
    "the mouth moves with the speech",
    boundary=3.0,
    live=-1.5,
    live_margin=9.5,  # a dub's mean has an SD of about 3.8 over the root of its seconds
    not_live=-2.5,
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


def choose_cues(speech_s: float) -> tuple[Cue, Cue, Cue]:
    known = np.interp(math.log(speech_s), np.log([SHORT_S, AMPLE_S]), VOICE_BOUNDARIES)
    boundary = round(float(known), 2)
    voice = Cue(
        "it is the wearer's voice",
        boundary=boundary,
        live=-1.0 - boundary,
        live_margin=2.0,
        not_live=NEVER,
        not_live_margin=0.0,
        switch_cost=15.0,
    )
    return MOVES, voice, FACE


def error_rates(
    honest: Sequence[SpeakerStatus], dubbed: Sequence[SpeakerStatus]
) -> tuple[ErrorRate, ...]:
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
