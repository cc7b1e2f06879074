"""From the trained networks to a registration's graphs, with a byte for each large weight."""

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from f2seal.speaker.front_ends.profiles import FRONT_END
from f2seal.speaker.model import NETWORK_CONTEXT_BLOCKS
from f2seal_models.f2key.graphs import GeneratorGraph, VerifierGraph
from f2seal_models.f2key.pictures import SLOTS_PER_S
from f2seal_models.f2key.trainer import Trainer
from f2seal_models.onnx_export import to_onnx

MOST_UNROUNDED = 1 << 16  # values in a tensor; this spares every resampler


@torch.no_grad()
def export(trainer: Trainer) -> tuple[bytes, bytes]:
    """The generator and the verifier."""
    trainer.cpu().eval()
    pictures, wearer = trainer.triplets.pictures, trainer.triplets.wearer
    generator = GeneratorGraph(trainer.generator, pictures, wearer).eval()
    verifier = VerifierGraph(trainer.verifier, pictures, wearer).eval()
    slots = (2 * NETWORK_CONTEXT_BLOCKS + 1) * SLOTS_PER_S
    zeros = {name: torch.zeros(1, rows, slots) for name, rows in FRONT_END.rows.items()}
    echo = {name: zeros[name] for name in ("profiles", "snr_db")}
    heard = {name: zeros[name] for name in ("snr_db", "fine_mel", "speech")}
    everything = {"picture": generator(*echo.values())[0], **heard}
    return (
        _in_bytes(to_onnx(generator, echo, ["picture", "inferred"])),
        _in_bytes(to_onnx(verifier, everything, ["cues", "clarity"])),
    )


def _in_bytes(encoded: bytes) -> bytes:
    """As floats, the full size would make a registration of over 400 MB."""
    model = onnx.ModelProto.FromString(encoded)
    graph, expanding = model.graph, []
    for tensor in list(graph.initializer):
        if np.prod(tensor.dims) > MOST_UNROUNDED:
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
