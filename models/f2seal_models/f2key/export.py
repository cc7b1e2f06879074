"""From the trained networks to a registration's graphs, with a byte for each large weight."""

import torch

from f2seal.speaker.front_ends.profiles import FRONT_END
from f2seal.speaker.model import NETWORK_CONTEXT_BLOCKS
from f2seal_models.f2key.graphs import GeneratorGraph, VerifierGraph
from f2seal_models.f2key.pictures import SLOTS_PER_S
from f2seal_models.f2key.trainer import Trainer
from f2seal_models.onnx_export import in_bytes, to_onnx

MOST_UNROUNDED = 1 << 16  # values in a tensor; this spares every resampler


@torch.no_grad()
def export(trainer: Trainer) -> tuple[bytes, bytes]:
    """The generator and the verifier. As floats, the full size would take over 400 MB."""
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
        in_bytes(to_onnx(generator, echo, ["picture", "inferred"]), MOST_UNROUNDED),
        in_bytes(to_onnx(verifier, everything, ["cues", "clarity"]), MOST_UNROUNDED),
    )
