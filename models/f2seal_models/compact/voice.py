"""The wearer's voice, as a doubt about the face. A voice can be cloned, so it never adds credit."""

import warnings
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from torch import Tensor, nn

from f2seal_models.compact.layout import STEP_SLOTS
from f2seal_models.compact.material import Material
from f2seal_models.compact.variations import COSINES, in_a_din, stretched
from f2seal_models.signals import smooth

COEFFICIENTS = 32
COMPONENTS = 8
PIECES, PIECE_SLOTS = 128, 96
OTHER_THROATS = (0.04, 0.12)  # how far their spectra are stretched along the mel scale
OWN_BLUR, OTHERS_BLUR = 0.005, 0.03  # variances: other people differ in more than their throats
WINDOW_STEPS = 23
MOST_PER_SLOT = 6.0  # so that a cough cannot outweigh a sentence
MOST_TYPICAL = 8.0  # recorded voices give 5 to 7
USUAL_SHORTFALL = 1.3  # of the wearer's own ratio, in about one window in ten
QUIET_LEVEL, EXCUSE_PER_LEVEL = 0.14, 18.0
MOST_DOUBT = 5.0  # so that a very clear face outweighs a cold
_TO_CEPSTRA = COSINES[1 : COEFFICIENTS + 1]


@dataclass(frozen=True)
class Voice:
    """Two Gaussian mixtures of cepstra, the wearer's and then that of other throats."""

    whitening: Tensor  # (2 * COMPONENTS * COEFFICIENTS, BANDS, 1)
    shift: Tensor
    log_scale: Tensor  # (2, COMPONENTS, 1)

    @classmethod
    def learn(cls, material: Material) -> "Voice":
        rng = torch.Generator().manual_seed(0)
        centres = torch.multinomial(material.speech[0, 0], PIECES, replacement=True, generator=rng)
        own = material.pieces((centres[:, None] + torch.arange(PIECE_SLOTS)) % material.slots)
        least, most = OTHER_THROATS
        stretch = (2 * torch.rand(PIECES, 1, generator=rng) - 1) * (most - least)
        others = stretched(own.mel, stretch + least * stretch.sign(), rng)
        spoken = own.speech[:, 0] > 0.9
        mixtures = [
            _fit((_TO_CEPSTRA @ in_a_din(mel, rng)).mT[spoken], blur)
            for mel, blur in ((own.mel, OWN_BLUR), (others, OTHERS_BLUR))
        ]
        frames = (_TO_CEPSTRA @ own.mel).mT[spoken].double().numpy()
        typical = np.median(mixtures[0].score_samples(frames) - mixtures[1].score_samples(frames))
        roots, means, weights = (
            torch.tensor(np.stack([getattr(mixture, name) for mixture in mixtures])).float()
            for name in ("precisions_cholesky_", "means_", "weights_")
        )
        log_scale = weights.log() + roots.diagonal(dim1=2, dim2=3).log().sum(dim=2)
        # A very steady voice scores far past the limit on a slot, and so would voices near it.
        log_scale[0] -= max(float(typical) - MOST_TYPICAL, 0)
        whitening = (roots.mT @ _TO_CEPSTRA).flatten(0, 2)[..., None]
        return cls(whitening, -(means[:, :, None] @ roots).flatten(), log_scale[..., None])

    def log_ratio(self, mel: Tensor) -> Tensor:
        """For one recording: (1, 1, slots)."""
        white = nn.functional.conv1d(mel, self.whitening, self.shift)
        distance = (white * white).reshape(2, COMPONENTS, COEFFICIENTS, -1).sum(dim=2)
        joint = self.log_scale - distance / 2
        shares = joint.softmax(dim=1)
        density = (shares * (joint - (shares + 1e-9).log())).sum(dim=1)  # log-sum-exp
        return (density[:1] - density[1:2]).clamp(-MOST_PER_SLOT, MOST_PER_SLOT).reshape(1, 1, -1)

    def usual_ratio(self, wearing: Material) -> float:
        return float((self.log_ratio(wearing.mel) * wearing.speech).sum() / wearing.speech.sum())

    def doubt(self, mel: Tensor, speech: Tensor, usual: float) -> Tensor:
        """From 0 to MOST_DOUBT, in a window around every step. A background excuses some."""
        level = mel.mean(dim=1, keepdim=True)
        heard = (50 * level).clamp(max=1)  # 0 beyond the recording
        rows = [self.log_ratio(mel) * speech, speech, heard * torch.exp(-12 * level), heard]
        steps = nn.functional.avg_pool1d(torch.cat(rows, dim=1), STEP_SLOTS) * STEP_SLOTS
        sums = smooth(steps, torch.ones(WINDOW_STEPS))
        ratio = (sums[:, :1] + usual) / (sums[:, 1:2] + 1)
        background = -torch.log((sums[:, 2:3] + 0.1) / (sums[:, 3:4] + 0.1)) / 12  # a soft minimum
        excused = USUAL_SHORTFALL + EXCUSE_PER_LEVEL * torch.relu(background - QUIET_LEVEL)
        return (2 * (usual - ratio - excused)).clamp(0, MOST_DOUBT)


def _fit(frames: Tensor, blur: float) -> GaussianMixture:
    mixture = GaussianMixture(
        COMPONENTS, reg_covar=blur, max_iter=15, init_params="k-means++", random_state=0
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return mixture.fit(frames.double().numpy())
