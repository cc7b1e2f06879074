"""The crowd and the lesson, made fast on a CUDA device."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.fx.experimental.proxy_tensor import make_fx

NARROW = 8  # a layer with no more inputs or outputs is cheap, and keeps its precision

Result = TypeVar("Result")


def compiled(function: Callable[..., Result], *examples: object) -> Callable[..., Result]:
    """For arguments of the examples' shapes.

    The compiler is given a trace, in which every table is a constant on the right device. It would
    otherwise compute each again at every step, and torch 2.11 would do so on the CPU.
    """
    with torch.no_grad():
        function(*examples)  # fills the caches
        trace = make_fx(function)(*examples)
    return torch.compile(trace, fullgraph=True, dynamic=False)


def multiply_in_bfloat16(network: nn.Module) -> None:
    """Autocast would also round the comparator's distances: small differences of large sums."""
    for layer in network.modules():
        if isinstance(layer, nn.Linear) and min(layer.weight.shape) > NARROW:
            layer.forward = partial(_in_bfloat16, layer)  # type: ignore[method-assign]


def _in_bfloat16(layer: nn.Linear, rows: Tensor) -> Tensor:
    product = nn.functional.linear(rows.bfloat16(), layer.weight.bfloat16()).float()
    return product if layer.bias is None else product + layer.bias
