"""From torch to ONNX, for inputs of any length."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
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


def in_bytes(encoded: bytes, most_unrounded: int) -> bytes:
    """The same graph, with one byte for each weight of its larger tensors."""
    model = onnx.ModelProto.FromString(encoded)
    graph, expanding = model.graph, []
    for tensor in list(graph.initializer):
        if np.prod(tensor.dims) > most_unrounded:
            name, weights = tensor.name, numpy_helper.to_array(tensor)
            largest = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True)
            step = np.maximum(largest, np.float32(1e-12)) / np.float32(127)
            codes = np.rint(weights / step).astype(np.int8)
            tensor.CopyFrom(numpy_helper.from_array(codes, f"{name}.codes"))
            graph.initializer.append(numpy_helper.from_array(step, f"{name}.step"))
            expanding += [
                helper.make_node("Cast", [tensor.name], [f"{name}.whole"], to=tensor.FLOAT),
                helper.make_node("Mul", [f"{name}.whole", f"{name}.step"], [name]),
            ]
    for node in expanding[::-1]:
        graph.node.insert(0, node)
    return bytes(model.SerializeToString())
