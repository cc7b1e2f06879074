"""The two graphs that go into a registration."""

import torch
from torch import Tensor, nn

from f2seal.speaker.front_ends.beats import TAPS
from f2seal_models.signals import blur, noise_power
from f2seal_models.vocallock.ednn import COEFFICIENTS, Ednn
from f2seal_models.vocallock.mixture import Person
from f2seal_models.vocallock.movement import moves_with_speech
from f2seal_models.vocallock.series import series, trust
from f2seal_models.vocallock.signals import by_step, cosines
from f2seal_models.vocallock.voice import cepstra
from f2seal_models.vocallock.words import words

RATIO_SCALE = 4.0  # a score byte counts in quarters
USUAL_TRUST = 0.85
NEAR_TAPS = range(1, 8)
NEAR_POWER = 0.01  # a face's echo at 10 cm or so, against the direct path
FAR_CLARITY, NEAR_CLARITY = 0.45, 1.1

_NEAR_ROWS = slice(2 * TAPS.index(NEAR_TAPS[0]), 2 * TAPS.index(NEAR_TAPS.stop))


class Generator(nn.Module):
    def __init__(self, ednn: Ednn) -> None:
        super().__init__()
        self.ednn = ednn

    def forward(self, echo: Tensor, snr_db: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """mfcc, mouth, and the spectrogram that the MFCC stand for."""
        mfcc, mouth = self.ednn(series(echo, snr_db))
        return mfcc, mouth, (cosines(0, COEFFICIENTS).T.contiguous() @ mfcc).clamp(0, 1)


class Verifier(nn.Module):
    """Three cues: does the mouth move with the speech, and are the voice and face the wearer's?"""

    def __init__(self, listener: Tensor, voice: Person, face: Person) -> None:
        super().__init__()
        self.listener, self.voice, self.face = listener, voice, face

    def forward(
        self,
        mfcc: Tensor,
        mouth: Tensor,
        echo: Tensor,
        snr_db: Tensor,
        mel: Tensor,
        speech: Tensor,
        voice: Tensor,
    ) -> tuple[Tensor, Tensor]:
        cues = [
            by_step(moves_with_speech(self.listener, mel, mouth, present(snr_db))),
            _mean_over(self.voice.log_ratio(cepstra(voice)), speech),
            _mean_over(self.face.log_ratio(mfcc), words(speech)),
        ]
        return torch.cat(cues, dim=1), by_step(_clarity(echo, snr_db))


def present(snr_db: Tensor) -> Tensor:
    return snr_db.clamp(0, 1)


def _mean_over(ratio: Tensor, weight: Tensor) -> Tensor:
    return RATIO_SCALE * by_step(ratio * weight) / (by_step(weight) + 0.02)


def _clarity(echo: Tensor, snr_db: Tensor) -> Tensor:
    """From too far away, a mouth that speaks looks still. That must not become an accusation."""
    near, noise = echo[:, _NEAR_ROWS], noise_power(snr_db)
    beyond_noise = (near * near).sum(dim=1, keepdim=True) - len(NEAR_TAPS) * noise
    power = blur(beyond_noise * trust(snr_db), 25.0).relu()
    nearness = FAR_CLARITY + (NEAR_CLARITY - FAR_CLARITY) * power / (power + NEAR_POWER)
    return blur(trust(snr_db), 5.0) / USUAL_TRUST * nearness
