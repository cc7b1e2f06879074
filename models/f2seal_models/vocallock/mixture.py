"""GMM-UBM: a background model, its MAP adaptation to one person, and their ratio (VocalLock §6.2).

The components share one full covariance. Three utterances can adapt that, and cepstra are far
from independent within one voice.
"""

import warnings
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from torch import Tensor

COMPONENTS = 8
EM_ROUNDS = 10
MEAN_RELEVANCE = 8.0  # the frames that the background is worth
COVARIANCE_RELEVANCE = 150.0
MOST_PER_FRAME = 3.0  # so that a cough cannot outweigh a sentence

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Mixture:
    weights: Matrix  # (components,)
    means: Matrix  # (components, coefficients)
    covariance: Matrix

    @classmethod
    def fit(cls, frames: Matrix) -> "Mixture":
        """frames: (frames, coefficients), of many people."""
        model = GaussianMixture(
            COMPONENTS,
            covariance_type="tied",
            reg_covar=1e-4 * float(frames.var(axis=0).mean()) + 1e-9,
            max_iter=EM_ROUNDS,
            init_params="k-means++",
            random_state=0,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(frames)
        return cls(model.weights_, model.means_, model.covariances_)

    def adapted(self, frames: Matrix) -> "Mixture":
        """The maximum a posteriori means and covariance, given one person's frames."""
        joint = self._log_joint(torch.tensor(frames.T[None], dtype=torch.float32))
        shares = joint[0].softmax(dim=0).double().numpy()
        counts = shares.sum(axis=1, keepdims=True)
        means = (shares @ frames + MEAN_RELEVANCE * self.means) / (counts + MEAN_RELEVANCE)
        apart = frames - means[:, None]
        scatter = ((apart * shares[..., None]).mT @ apart).sum(axis=0)
        covariance = scatter + COVARIANCE_RELEVANCE * self.covariance
        return Mixture(self.weights, means, covariance / (len(frames) + COVARIANCE_RELEVANCE))

    def log_density(self, frames: Tensor) -> Tensor:
        """(batch, 1, slots) from (batch, coefficients, slots), short of a common constant."""
        joint = self._log_joint(frames)
        best = joint.amax(dim=1, keepdim=True)
        return best + (joint - best).exp().sum(dim=1, keepdim=True).log()

    def _log_joint(self, frames: Tensor) -> Tensor:
        whitening = np.linalg.inv(np.linalg.cholesky(self.covariance))
        middle = self.weights @ self.means  # taken out first, or float32 would lose the rest
        centres = (self.means - middle) @ whitening.T
        priors = np.log(self.weights) + np.log(np.diag(whitening)).sum() - (centres**2).sum(1) / 2
        white = _constant(whitening) @ (frames - _constant(middle[:, None]))
        size = (white * white).sum(dim=1, keepdim=True)
        return _constant(centres) @ white + _constant(priors[:, None]) - size / 2


@dataclass(frozen=True)
class Person:
    own: Mixture
    background: Mixture

    @classmethod
    def adapt(cls, background: Mixture, frames: Matrix) -> "Person":
        return cls(background.adapted(frames), background)

    def log_ratio(self, frames: Tensor) -> Tensor:
        ratio = self.own.log_density(frames) - self.background.log_density(frames)
        return ratio.clamp(-MOST_PER_FRAME, MOST_PER_FRAME)


def _constant(values: Matrix) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)
