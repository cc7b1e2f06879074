"""The wearer's voice, against other voices that are invented from it.

A background made of synthetic speech finds every real voice unusual, and so like the wearer's.
This one is the wearer's own speech from other throats, and differs from it in nothing else.
"""

import numpy as np
from torch import Tensor

from f2seal.speaker.front_ends.beats import VOICE
from f2seal.speaker.spectrogram import BANDS
from f2seal_models.vocallock.mixture import Matrix, Mixture, Person
from f2seal_models.vocallock.signals import cosines

THROATS = 150
FRAMES_EACH = 24
LENGTH_SPREAD = 0.1  # SD of the log of a vocal tract's length
COLOUR_SPREAD = 0.35  # of each coefficient's mean, against its SD in the wearer's speech

_TO_CEPSTRA = cosines(1, 26)
_EDGES = np.log1p(np.array([VOICE.low_hz, VOICE.high_hz]) / VOICE.knee_hz)
_CENTRES_HZ = VOICE.knee_hz * np.expm1(np.linspace(_EDGES[0], _EDGES[1], BANDS + 2)[1:-1])


def cepstra(voice: Tensor) -> Tensor:
    return _TO_CEPSTRA @ voice


def learn_voice(spoken: Matrix) -> Person:
    """spoken: (frames, BANDS), the `voice` input where there is speech."""
    rng, to_cepstra, bands = np.random.default_rng(0), _TO_CEPSTRA.numpy().T, np.arange(BANDS)
    own = spoken @ to_cepstra
    colours = rng.normal(0, COLOUR_SPREAD, (THROATS, own.shape[1])) * own.std(axis=0)
    others = []
    for length, colour in zip(np.exp(rng.normal(0, LENGTH_SPREAD, THROATS)), colours, strict=True):
        source = np.interp(_CENTRES_HZ * length, _CENTRES_HZ, bands)
        stretch = np.maximum(1 - np.abs(bands[:, None] - source), 0)
        others.append(rng.choice(spoken, FRAMES_EACH) @ stretch @ to_cepstra + colour)
    return Person.adapt(Mixture.fit(np.concatenate(others)), own)
