"""The two graphs that go into a registration: every pair's generator, and the verifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from f2seal.speaker.findings import STEPS_PER_BLOCK
from f2seal_models.compact.face import Face
from f2seal_models.compact.generator import echo_features, trust
from f2seal_models.compact.layout import NEAR, SLOTS_PER_S, STEP_SLOTS
from f2seal_models.compact.material import Material
from f2seal_models.compact.pair import Pair
from f2seal_models.compact.reader.seconds import Seconds
from f2seal_models.compact.reader.sight import Sight
from f2seal_models.compact.voice import Voice
from f2seal_models.onnx_export import in_bytes, to_onnx
from f2seal_models.signals import blur

MOVEMENT_RANGE = 20.0  # of the cue, from unrelated speech (about -12) to the wearer's own
MOST_UNROUNDED = 1 << 13  # weights in a tensor; only the reader's layers have more


@dataclass(frozen=True)
class Norms:
    """What the wearer's own speech gives, in wearings that were held out of training."""

    agreement: float
    chance_agreement: float
    trust: float
    voice: float


class Generators(nn.Module):
    """All that the echo alone shows: a movement, a spectrogram, and the rows of `Seconds`."""

    def __init__(self, pairs: Sequence[Pair], scale: float, face: Face) -> None:
        super().__init__()
        self.generators = nn.ModuleList(pair.generator for pair in pairs)
        self.scale, self.face = scale, face

    def forward(self, echo: Tensor, snr_db: Tensor, colour: Tensor) -> tuple[Tensor, ...]:
        sight = Sight.of(echo, snr_db, colour)
        recalled = self.face.recall(sight)
        lips = self.face.lips(sight, recalled)
        features = echo_features(echo[:, NEAR], lips, snr_db, self.scale)
        seen, inferred = zip(*(generator(features) for generator in self.generators), strict=True)
        mean = sum(inferred[1:], inferred[0]) / len(inferred)
        return torch.cat(seen, dim=1), mean, *_transposed(recalled)


class Verifier(nn.Module):
    """Three cues: does the face move with this speech, is it the wearer's, and is the voice too?"""

    def __init__(
        self, pairs: Sequence[Pair], scale: float, norms: Norms, face: Face, voice: Voice
    ) -> None:
        super().__init__()
        self.pairs = nn.ModuleList(pairs)
        self.listen = [pair.heard_movement for pair in pairs]
        self.scale, self.norms, self.face, self.voice = scale, norms, face, voice

    def forward(
        self,
        movement_seen: Tensor,
        echo: Tensor,
        snr_db: Tensor,
        mel: Tensor,
        speech: Tensor,
        colour: Tensor,
        *recalled: Tensor,
    ) -> tuple[Tensor, Tensor]:
        heard = torch.cat([listen(mel) for listen in self.listen], dim=1)
        agreement = (movement_seen * heard).sum(dim=1, keepdim=True) / len(self.listen)
        agreement = nn.functional.avg_pool1d(agreement, STEP_SLOTS // 2)
        norms = self.norms
        moves = agreement * (MOVEMENT_RANGE / (norms.agreement - norms.chance_agreement))

        ratios = self.face.ratios(Sight.of(echo, snr_db, colour), _transposed(recalled), mel)
        face = (ratios * torch.ones(STEPS_PER_BLOCK)).reshape(1, 1, -1)
        person = face - self.voice.doubt(mel, speech, norms.voice)

        clarity = nn.functional.avg_pool1d(blur(trust(snr_db, self.scale), 4), STEP_SLOTS)
        return torch.cat([moves, face, person], dim=1), clarity / norms.trust


def exported(generators: Generators, verifier: Verifier, wearing: Material) -> tuple[bytes, bytes]:
    """Both as ONNX, traced on the start of any `wearing`."""
    example = wearing.pieces(torch.arange(2 * SLOTS_PER_S)[None])
    echo = {"echo": example.echo, "snr_db": example.snr_db, "colour": example.colour}
    movement, _, *recalled = generators(*echo.values())
    seen = dict(zip((f"seconds_{name}" for name in Seconds._fields), recalled, strict=True))
    everything = {"movement": movement, **vars(example), **seen}
    return (
        in_bytes(to_onnx(generators, echo, ["movement", "inferred", *seen]), MOST_UNROUNDED),
        in_bytes(to_onnx(verifier, everything, ["cues", "clarity"]), MOST_UNROUNDED),
    )


def _transposed(seconds: Sequence[Tensor]) -> Seconds:
    """Between the graphs, time is the last axis."""
    return Seconds(*(rows.transpose(1, 2) for rows in seconds))
