"""The encoder-decoder from frequency-difference series to MFCC (VocalLock §6.1)."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from f2seal_models.vocallock.mixture import Mixture
from f2seal_models.vocallock.series import CHANNELS, ROWS

COEFFICIENTS = 16
SHIPPED = Path(__file__).with_name("ednn.npz")


class Ednn(nn.Module):
    """It is the same for everyone."""

    def __init__(self) -> None:
        super().__init__()
        self.encoders = nn.Sequential(
            nn.Conv2d(CHANNELS, 32, 3, padding=1),
            nn.ReLU(),
            nn.AvgPool2d(2),
            nn.Conv2d(32, 64, 3, padding=1),
            nn.ReLU(),
            # A block's 50 slots halve only once: more would tie a score to its place in a batch.
            nn.AvgPool2d((2, 1)),
        )
        self.decoders = nn.Sequential(
            nn.ConvTranspose1d(64 * ROWS // 4, 64, 5, padding=4, dilation=2),
            nn.ReLU(),
            nn.ConvTranspose1d(64, 32, 6, stride=2, padding=2),
            nn.ReLU(),
            nn.Conv1d(32, COEFFICIENTS + 2, 3, padding=1),
        )

    def forward(self, series: Tensor) -> tuple[Tensor, Tensor]:
        """MFCC (batch, COEFFICIENTS, slots), and the mouth's opening and pout (batch, 2, slots)."""
        encoded = self.encoders(series).reshape(int(series.shape[0]), 64 * ROWS // 4, -1)
        decoded = self.decoders(encoded)
        return decoded[:, :COEFFICIENTS], decoded[:, COEFFICIENTS:]


@dataclass(frozen=True)
class Pretrained:
    """The network, and the background model of the MFCC that it gives for invented people."""

    ednn: Ednn
    background: Mixture

    @classmethod
    def load(cls, path: Path = SHIPPED) -> "Pretrained":
        with torch.random.fork_rng(devices=[]), np.load(path, allow_pickle=False) as saved:
            ednn = Ednn().requires_grad_(False).eval()
            ednn.load_state_dict({name: torch.tensor(saved[name]) for name in ednn.state_dict()})
            return cls(ednn, Mixture(*(saved[member.name] for member in fields(Mixture))))

    def save(self, path: Path) -> None:
        weights = {name: tensor.half().numpy() for name, tensor in self.ednn.state_dict().items()}
        np.savez_compressed(path, allow_pickle=False, **weights, **asdict(self.background))
