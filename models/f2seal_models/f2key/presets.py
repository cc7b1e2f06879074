"""How large the networks are, and how they are trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    side: int  # of every picture, in pixels
    generator_width: int  # channels in the outermost layer
    discriminator_width: int
    discriminator_halvings: int
    patch: tuple[int, int]  # rows, columns
    embedding: int
    layers: int
    heads: int
    generator_batch: int
    generator_rate: float
    verifier_rate: float
    simulated_people: int
    simulated_s: float  # of each one's speech
    threads: int | None  # None: as many as torch chooses


PRESETS = {
    # F²Key §7. It gives no widths: these are those of the pix2pix and ViT that it builds on.
    "full": Preset(
        side=256,
        generator_width=64,
        discriminator_width=64,
        discriminator_halvings=3,
        patch=(32, 32),
        embedding=1024,
        layers=6,
        heads=16,
        generator_batch=1,
        generator_rate=2e-4,
        verifier_rate=1e-4,
        simulated_people=16,
        simulated_s=45,
        threads=None,
    ),
    "small": Preset(
        side=32,
        generator_width=16,
        discriminator_width=4,
        discriminator_halvings=2,
        patch=(8, 32),
        embedding=64,
        layers=1,
        heads=4,
        generator_batch=8,
        generator_rate=2e-3,
        verifier_rate=1e-3,
        simulated_people=6,
        simulated_s=15,
        threads=1,
    ),
}
DEFAULT_PRESET = "full"
