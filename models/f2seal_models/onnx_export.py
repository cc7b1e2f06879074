"""From torch to ONNX, for inputs of any length."""

import io
import warnings
from collections.abc import Sequence

import torch
from torch import Tensor, nn

OPSET = 17


def to_onnx(module: nn.Module, inputs: dict[str, Tensor], outputs: Sequence[str]) -> bytes:
    encoded = io.BytesIO()
    with warnings.catch_warnings():
        # Tracing warns of every constant, and of its own successor, which is many times slower.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            encoded,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: {2: f"{name}_length"} for name in (*inputs, *outputs)},
            opset_version=OPSET,
            dynamo=False,
        )
    return encoded.getvalue()
