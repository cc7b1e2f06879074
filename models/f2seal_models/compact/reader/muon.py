"""The Muon optimiser (K. Jordan, 2024): each matrix steps along its orthogonalised momentum.

torch's own works in bfloat16, in which most processors take longer over it than over the rest of
a training step.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
DECAY = 0.03
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315


class Muon:
    def __init__(self, matrices: Iterable[Tensor]) -> None:
        self._momenta = [(matrix, torch.zeros_like(matrix)) for matrix in matrices]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """About as far as Adam would step at this rate."""
        for matrix, momentum in self._momenta:
            assert matrix.grad is not None
            direction = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            size = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - rate * DECAY).sub_(_orthogonalised(direction), alpha=rate * size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        terms = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, terms, matrix, beta=linear)
    return matrix
