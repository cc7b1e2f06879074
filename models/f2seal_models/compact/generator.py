"""The generator: from the echo to the movement behind it, and the spectrogram that it suggests."""

import torch
from torch import Tensor, nn

from f2seal.speaker.spectrogram import BANDS
from f2seal_models.compact.encoder import MOVEMENT, WIDTH, Encoder, as_movement
from f2seal_models.compact.layout import NEAR_GAIN, NEAR_PARTS
from f2seal_models.compact.reader.lips import MOVEMENTS
from f2seal_models.signals import noise_power, smooth

BRIDGE = torch.tensor([1, 1, 1, 31, 31, 31, 1, 1, 1]) / 30  # over a sweep that noise has drowned
TREND = torch.ones(21) / 21
SLOPE = torch.tensor([-1.0, -1, 0, 1, 1]) / 3


class Generator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(3 * NEAR_PARTS + 1 + MOVEMENTS)
        self.to_movement = nn.Conv1d(WIDTH, MOVEMENT + 1, 1)
        self.to_mel = nn.ConvTranspose1d(WIDTH, BANDS, 4, stride=2, padding=1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """From `echo_features` to (batch, MOVEMENT + 2, slots / 2) and (batch, BANDS, slots)."""
        hidden = self.encoder(features)
        seen, readiness = as_movement(self.to_movement(hidden))
        return torch.cat([seen, readiness, 0 * readiness + 1], dim=1), self.to_mel(hidden)


def trust(snr_db: Tensor, scale: float) -> Tensor:
    """From 0, where noise drowns this wearer's echo, to 1."""
    return 1 / (1 + noise_power(snr_db) / scale**2)


def echo_features(parts: Tensor, lips: Tensor, snr_db: Tensor, scale: float) -> Tensor:
    """Position, position without its trend, each tap's speed and turning, and the lips.

    `scale` is the usual size of this wearer's echo. The gain is left out: automatic gain follows
    the loudness of any speech, live or replayed, and would pass for a moving mouth.
    """
    kept = torch.tensor([[(part != NEAR_GAIN) / scale] for part in range(NEAR_PARTS)])
    weight = trust(snr_db, scale)
    place = parts * kept
    bridged = smooth(place * weight, BRIDGE) / (smooth(weight, BRIDGE) + 0.02)
    place = weight * place + (1 - weight) * bridged
    swing = place - smooth(place * weight, TREND) / (smooth(weight, TREND) + 0.02)
    velocity = smooth(place, SLOPE)
    change = smooth(velocity, torch.tensor([-1.0, 0, 1]))
    real, imaginary = velocity[:, 0:NEAR_PARTS:2], velocity[:, 1:NEAR_PARTS:2]
    speed = torch.sqrt(real * real + imaginary * imaginary + 1e-4)
    turning = real * change[:, 1:NEAR_PARTS:2] - imaginary * change[:, 0:NEAR_PARTS:2]
    features = torch.cat([place / 2, swing * 1.5, speed * 2, turning * 3, lips], dim=1)
    return torch.cat([_compressed(features), weight], dim=1)


def _compressed(values: Tensor) -> Tensor:
    return values / torch.sqrt(torch.sqrt(1 + values * values))
