"""Instance and layer normalisation, which export as arithmetic that every checker allows."""

import torch
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 1e-5


def _standardised(values: Tensor, axes: tuple[int, ...]) -> Tensor:
    centred = values - values.mean(dim=axes, keepdim=True)
    return centred / ((centred * centred).mean(dim=axes, keepdim=True) + EPSILON).sqrt()


class InstanceNorm(nn.Module):
    """What pix2pix's batch normalisation comes to with batches of one."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(channels, 1, 1))
        self.offset = nn.Parameter(torch.zeros(channels, 1, 1))

    def forward(self, values: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            return _standardised(values, (2, 3)) * self.gain + self.offset
        gain, offset = self.gain.flatten(), self.offset.flatten()
        return functional.group_norm(values, len(gain), gain, offset, EPSILON)


class LayerNorm(nn.LayerNorm):
    def forward(self, input: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            return _standardised(input, (-1,)) * self.weight + self.bias
        return super().forward(input)
