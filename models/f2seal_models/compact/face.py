"""The reader, acquainted with one wearer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from f2seal_models.compact.guide import fit_guide, guides
from f2seal_models.compact.layout import SLOTS_PER_S
from f2seal_models.compact.material import Material
from f2seal_models.compact.reader.lips import MOVEMENTS
from f2seal_models.compact.reader.moments import Swing
from f2seal_models.compact.reader.network import Reader
from f2seal_models.compact.reader.seconds import Seconds
from f2seal_models.compact.reader.sight import Sight
from f2seal_models.signals import smooth

MOST_WEARINGS = 16  # as in pretraining: a blend of many more would fit any face
MOST_SECONDS = 320
TALK_SHARE = 0.25  # of a second; in less, the face is mostly at rest
# A score may depend on three seconds either way. The generator and the guides need one of them.
WINDOW_S = 5
FRAME_RIDGE = 0.01
_BETWEEN_SAMPLES = torch.tensor([0.25, 0.75, 0.75, 0.25])


class Face(nn.Module):
    """Of too many wearings, the latest count."""

    def __init__(self, reader: Reader, wearings: Sequence[Material]) -> None:
        super().__init__()
        wearings = wearings[-MOST_WEARINGS:]
        swings = [Swing.of(wearing.sight) for wearing in wearings]
        self.reader, self.frame = reader, torch.eye(MOVEMENTS)
        self.guide = fit_guide([wearing.mel for wearing in wearings], swings)

        def talk(wearing: Material, swing: Swing) -> list[Tensor]:
            chosen = _seconds_of_talk(wearing, MOST_SECONDS // len(wearings))
            guided = swing.with_guides(guides(wearing.mel, self.guide))
            return [rows[:, chosen] for rows in (*reader.seconds(wearing.sight, swing), guided)]

        each = [*map(talk, wearings, swings)]
        members = torch.block_diag(*(torch.ones(rows[0].shape[1]) for rows in each))
        *enrolled, guided = (torch.cat(rows, dim=1) for rows in zip(*each, strict=True))
        self.memory, self.expected = reader.meet(Seconds(*enrolled), guided, members[None])

    def recall(self, sight: Sight) -> Seconds:
        seconds = self.reader.seconds(sight, Swing.of(sight))
        recalled: Seconds = self.reader.recall(seconds, self.memory)
        return recalled

    def lips(self, sight: Sight, recalled: Seconds | None = None) -> Tensor:
        """From the echo alone: (1, MOVEMENTS, slots)."""
        lips = self.reader.lips(sight, recalled or self.recall(sight), _around_each_second)
        mixing = self.frame.T[..., None] * _BETWEEN_SAMPLES
        return nn.functional.conv_transpose1d(lips, mixing, stride=2, padding=1)

    def ratios(self, sight: Sight, recalled: Seconds, mel: Tensor) -> Tensor:
        """The log-likelihood ratio of this face to another: (1, seconds, 1)."""
        guided = Swing.of(sight).with_guides(guides(mel, self.guide))
        places = self.reader.places(recalled, guided, _around_each_second)
        ratios: Tensor = self.reader.comparator(places, self.expected)
        return ratios

    def read_like(self, other: "Face", sights: Sequence[Sight]) -> None:
        """Mixes the lips' movements as `other` does: pretraining leaves the mixture free."""
        ours, theirs = (torch.cat([*map(face.lips, sights)], dim=2)[0] for face in (self, other))
        pull = FRAME_RIDGE * ours.shape[1] * torch.eye(MOVEMENTS)
        self.frame = torch.linalg.solve(ours @ ours.T + pull, ours @ theirs.T + pull).T @ self.frame


def _seconds_of_talk(wearing: Material, most: int) -> Tensor:
    spoken = wearing.speech.reshape(-1, SLOTS_PER_S).mean(dim=1)
    talking = (spoken >= min(TALK_SHARE, float(spoken.max()))).nonzero()[:, 0]
    return talking[torch.linspace(0, len(talking) - 1, min(most, len(talking))).round().long()]


def _around_each_second(rows: Tensor) -> Tensor:
    return smooth(rows.transpose(1, 2), torch.ones(WINDOW_S)).transpose(1, 2)
