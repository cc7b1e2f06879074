"""The reader, acquainted with one wearer."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import torch
from torch import Tensor, nn

from f2seal.speaker.findings import STEPS_PER_BLOCK
from f2seal.speaker.model import NETWORK_CONTEXT_BLOCKS
from f2seal_models.compact.guide import fit_guide, guides, loudness_swings
from f2seal_models.compact.layout import STEP_SLOTS
from f2seal_models.compact.material import Material
from f2seal_models.compact.reader import overlap
from f2seal_models.compact.reader.layers import WIDTH
from f2seal_models.compact.reader.lips import MOVEMENTS
from f2seal_models.compact.reader.moments import Swing
from f2seal_models.compact.reader.network import Reader
from f2seal_models.compact.reader.seconds import Seconds
from f2seal_models.compact.reader.sight import Sight

MOST_WEARINGS = 16  # as in pretraining: a blend of many more would fit any face
MOST_SECONDS = 320
TALK_SHARE = 0.25  # of a second; in less, the face is mostly at rest
LOTS = 4  # into which the wearings are dealt, to make up panels
BRIEF_REACH_S = 1
LOWEST_CEILING = -4.0  # a brief window may doubt, and never accuse
FRAME_RIDGE = 0.01
_BETWEEN_SAMPLES = torch.tensor([0.25, 0.75, 0.75, 0.25])
# The generator needs the last second of a score's context.
_LIPS_WINDOWS = partial(overlap.around_each_step, reach_s=NETWORK_CONTEXT_BLOCKS - 1)


class Face(nn.Module):
    """Of too many wearings, the latest count."""

    def __init__(self, reader: Reader, wearings: Sequence[Material]) -> None:
        super().__init__()
        wearings = wearings[-MOST_WEARINGS:]
        talk = [_talk_in(wearing, MOST_SECONDS // len(wearings)) for wearing in wearings]
        members = torch.block_diag(*(weights for weights, *_ in talk))[None]
        _, heard, *seen = (torch.cat(rows, dim=1) for rows in zip(*talk, strict=True))
        sight = Sight(*seen)
        swing = Swing.of(sight)
        self.reader, self.frame, self.guide = reader, torch.eye(MOVEMENTS), fit_guide(heard, swing)
        guided = swing.with_guides(guides(heard, self.guide))
        self.memory, places = reader.meet(reader.seconds(sight, swing), guided, members)
        panels = _panels(len(wearings))
        self.expected = reader.comparator.expectations(places.expand(len(panels), -1, -1), panels)

    def recall(self, sight: Sight) -> Seconds:
        seconds = self.reader.seconds(sight, Swing.of(sight))
        recalled: Seconds = self.reader.recall(seconds, self.memory)
        return recalled

    def lips(self, sight: Sight, recalled: Seconds | None = None) -> Tensor:
        """From the echo alone: (1, MOVEMENTS, slots)."""
        recalled = recalled or self.recall(sight)
        weight = overlap.over_each_step(recalled.weight) + 1e-3
        features = overlap.over_each_step(recalled.features * recalled.weight) / weight
        parts, trust = overlap.by_step(sight.parts), overlap.by_step(sight.trust)
        lips = self.reader.lips(parts, trust, features, recalled, _LIPS_WINDOWS)
        mixing = self.frame.T[..., None] * _BETWEEN_SAMPLES
        return nn.functional.conv_transpose1d(lips, mixing, stride=2, padding=1)

    def ratios(self, sight: Sight, recalled: Seconds, mel: Tensor) -> Tensor:
        """The log-likelihood ratio of this face to another: (1, blocks, 1).

        The wearer's seconds would outweigh a few of another face in a long window, so a brief one
        sets a ceiling. That is low only where the brief window speaks against the wearer.
        """
        guided = Swing.of(sight).with_guides(guides(loudness_swings(mel), self.guide))
        places = self.reader.places(recalled, guided, _long_and_brief_windows)
        by_panel = self.reader.comparator(places.reshape(1, -1, WIDTH), self.expected)
        both = by_panel.mean(dim=0).reshape(2, -1, 1)
        return torch.minimum(both[:1], (2 * both[1:] + 2).clamp(min=LOWEST_CEILING))

    def read_like(self, other: "Face", sights: Sequence[Sight]) -> None:
        """Mixes the lips' movements as `other` does: pretraining leaves the mixture free."""
        ours, theirs = (torch.cat([*map(face.lips, sights)], dim=2)[0] for face in (self, other))
        pull = FRAME_RIDGE * ours.shape[1] * torch.eye(MOVEMENTS)
        self.frame = torch.linalg.solve(ours @ ours.T + pull, ours @ theirs.T + pull).T @ self.frame


def _talk_in(wearing: Material, most: int) -> list[Tensor]:
    """Of some of its seconds: how much each adds, the `loudness_swings`, and the `Sight`."""
    spoken = overlap.by_second(wearing.speech, STEP_SLOTS).mean(dim=(0, 2, 3))
    talking = (spoken >= min(TALK_SHARE, float(spoken.max()))).nonzero()[:, 0]
    chosen = talking[torch.linspace(0, len(talking) - 1, min(most, len(talking))).round().long()]
    weights = torch.full((1, len(chosen)), min(len(talking) / STEPS_PER_BLOCK / len(chosen), 1))
    return [weights, *(rows[:, chosen] for rows in (loudness_swings(wearing.mel), *wearing.sight))]


def _long_and_brief_windows(seconds: Tensor) -> Tensor:
    reaches_s = NETWORK_CONTEXT_BLOCKS, BRIEF_REACH_S
    return torch.cat([overlap.around_each_block(seconds, reach_s) for reach_s in reaches_s])


def _panels(wearings: int) -> Tensor:
    """(panels, wearings, 1): every choice of two lots or more.

    A few wearings can agree, or differ, by chance. The mean over panels leans less on that.
    """
    lots = min(wearings, LOTS)
    sizes = range(min(2, lots), lots + 1)
    chosen = [panel for size in sizes for panel in combinations(range(lots), size)]
    return torch.tensor([[[float(w % lots in panel)] for w in range(wearings)] for panel in chosen])
