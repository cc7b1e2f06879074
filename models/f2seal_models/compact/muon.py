"""The Muon optimiser (K. Jordan, 2024): each matrix steps along its orthogonalised momentum.

torch's own works in bfloat16, in which most processors take longer over it than over the rest of
a training step.
"""

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315


class Muon:
    """A convolution counts as a matrix. Adam steps the weights that are neither.

    The rate rises for the share `rising` of the steps, and falls to nothing in the rest.
    """

    def __init__(
        self, network: nn.Module, steps: int, *, rate: float, rising: float, decay: float
    ) -> None:
        weights = list(network.parameters())
        self._momenta = [(each, torch.zeros_like(each)) for each in weights if _is_matrix(each)]
        self._adam = torch.optim.AdamW([w for w in weights if not _is_matrix(w)], betas=(0.9, 0.99))
        done = ((step + 0.5) / steps for step in range(steps))
        self._rates = (rate * min(share / rising, 1 - share) for share in done)
        self._decay = decay

    @torch.no_grad()
    def step(self) -> None:
        """About as far as Adam would step at the same rate."""
        rate = next(self._rates)
        for matrix, momentum in self._momenta:
            assert matrix.grad is not None
            ahead = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            direction = _orthogonalised(ahead.flatten(1))
            size = 0.2 * max(direction.shape) ** 0.5
            matrix.mul_(1 - rate * self._decay).sub_(
                direction.reshape_as(matrix), alpha=rate * size
            )
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()


def _is_matrix(weights: Tensor) -> bool:
    return weights.dim() > 1 and min(weights.shape[:2]) > 1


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
