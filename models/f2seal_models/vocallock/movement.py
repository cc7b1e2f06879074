"""Does the mouth move with this speech? The paper never asks, and so would pass a dub.

The network sees the mouth open and pout in the echo. A linear listener hears the same two in the
speech, and the cue is their correlation. It is signed, so noise that comes and goes with the
speech adds nothing to its mean.
"""

import torch
from torch import Tensor, nn

from f2seal.speaker.spectrogram import BANDS
from f2seal_models.signals import blur

GROUPS = 20  # of neighbouring mel bands
LAGS, LAG_SLOTS = 5, 4
PACE_SLOTS = (1.0, 12.0)  # as SDs of bells: slower movement is the hand's as much as the mouth's
LEVEL_SLOTS = 16.0
FAINT_MEL, FAINT_HEARD, FAINT_SEEN = 0.06, 0.15, 0.3
STILL_POWER = 0.12  # of the opening that is seen; speech gives about 0.5
RELEVANCE = 300.0  # the slots that the usual listener is worth
SCALE = (10.0, 5.0)  # for opening and pout; the wearer's own speech then scores about 6
STILL_PENALTY = 4.0

_POOL = torch.eye(GROUPS).repeat_interleave(BANDS // GROUPS, dim=1) * GROUPS / BANDS


def usual_listener() -> Tensor:
    """(2, GROUPS, LAGS): an open mouth makes the formants louder, then and a little later."""
    weights = torch.zeros(2, GROUPS, LAGS)
    weights[0, 2:12, 2:4] = 0.028
    return weights


def fit_listener(mel: Tensor, mouth: Tensor, present: Tensor) -> Tensor:
    """Ridge regression towards `usual_listener`, on a batch of one."""
    reach = LAGS // 2 * LAG_SLOTS
    padded = nn.functional.pad(_sounds(mel, present)[0], (reach, reach))
    sounds = padded.unfold(1, 2 * reach + 1, 1)[..., ::LAG_SLOTS].transpose(0, 1).flatten(1)
    seen = _levelled(_paced(mouth, present), FAINT_SEEN)[0].T
    usual = usual_listener().flatten(1).T
    gram = sounds.T @ sounds + RELEVANCE * torch.eye(len(usual))
    fitted: Tensor = usual + torch.linalg.solve(gram, sounds.T @ (seen - sounds @ usual))
    return fitted.T.reshape(2, GROUPS, LAGS)


def moves_with_speech(listener: Tensor, mel: Tensor, mouth: Tensor, present: Tensor) -> Tensor:
    """(batch, 1, slots). About 0 for other speech, and less for a still face."""
    heard = nn.functional.conv1d(
        _sounds(mel, present), listener, padding=LAGS // 2 * LAG_SLOTS, dilation=LAG_SLOTS
    )
    seen = _paced(mouth, present)
    agreement = _levelled(heard, FAINT_HEARD) * _levelled(seen, FAINT_SEEN)
    stillness = (1 - blur(seen * seen, LEVEL_SLOTS)[:, :1] / STILL_POWER).relu()
    return blur(torch.tensor([SCALE]) @ agreement, 4.0) - STILL_PENALTY * stillness


def _sounds(mel: Tensor, present: Tensor) -> Tensor:
    change = _paced(_POOL @ mel, present)
    power = blur((change * change).mean(dim=1, keepdim=True), LEVEL_SLOTS)
    return change / (power + FAINT_MEL**2).sqrt()


def _paced(signal: Tensor, present: Tensor) -> Tensor:
    """Only over slots that hold a sweep: both sides would see the same step at their end."""
    quick, slow = (blur(signal * present, s) / (blur(present, s) + 1e-4) for s in PACE_SLOTS)
    return (quick - slow) * present


def _levelled(signal: Tensor, faint: float) -> Tensor:
    return signal / (blur(signal * signal, LEVEL_SLOTS) + faint**2).sqrt()
