"""The Muon optimiser (K. Jordan, 2024): each matrix steps along its orthogonalised momentum.

torch's own works in bfloat16, in which most processors take longer over it than over the rest of
a training step.
"""

from typing import cast

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315


class Muon:
    """A convolution counts as a matrix. Adam steps the weights that are neither.

    The rate rises for the share `rising` of the steps, and falls to nothing in the rest. Matrices
    of one shape step together: a GPU would spend longer starting on each than working on it.
    """

    def __init__(
        self, network: nn.Module, steps: range, *, rate: float, rising: float, decay: float
    ) -> None:
        weights = list(network.parameters())
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for matrix in filter(_is_matrix, weights):
            by_shape.setdefault(matrix.shape, []).append(matrix)
        self._momenta = [(kin, torch.zeros(len(kin), *shape)) for shape, kin in by_shape.items()]
        self._adam = torch.optim.AdamW([w for w in weights if not _is_matrix(w)], betas=(0.9, 0.99))
        done = ((step + 0.5) / steps.stop for step in steps)
        self._rates = (rate * min(share / rising, 1 - share) for share in done)
        self._decay = decay

    @torch.no_grad()
    def step(self) -> None:
        """About as far as Adam would step at the same rate."""
        rate = next(self._rates)
        for matrices, momenta in self._momenta:
            slopes = torch.stack([cast(Tensor, matrix.grad) for matrix in matrices])
            ahead = slopes.lerp(momenta.lerp_(slopes, 1 - MOMENTUM), MOMENTUM)
            directions = _orthogonalised(ahead.flatten(2))
            size = 0.2 * max(directions.shape[1:]) ** 0.5
            for matrix, direction in zip(matrices, directions.reshape_as(slopes), strict=True):
                matrix.mul_(1 - rate * self._decay).sub_(direction, alpha=rate * size)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()


def _is_matrix(weights: Tensor) -> bool:
    return weights.dim() > 1 and min(weights.shape[:2]) > 1


def _orthogonalised(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    linear, cubic, quintic = NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(4):
        gram = matrices @ matrices.mT
        terms = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, terms, matrices, beta=linear)
    return matrices
