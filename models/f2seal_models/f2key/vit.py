"""The Siamese network's backbone: a vision transformer over a picture of speech."""

import torch
from torch import Tensor, nn

from f2seal_models.f2key.norm import LayerNorm
from f2seal_models.f2key.pictures import MEL_CLIPS
from f2seal_models.f2key.presets import Preset


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, tokens: int) -> None:
        super().__init__()
        self.by_head = (-1, tokens, heads, width // heads)
        self.norm = LayerNorm(width)
        self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(3))
        self.merge = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.GELU("tanh"),
            nn.Linear(2 * width, width),
        )

    def forward(self, tokens: Tensor) -> Tensor:
        _, count, heads, width = self.by_head
        normed = self.norm(tokens)
        query, key, value = (
            part(normed).reshape(self.by_head).transpose(1, 2)
            for part in (self.query, self.key, self.value)
        )
        attention = (query @ key.transpose(2, 3) * width**-0.5).softmax(dim=3)
        tokens = tokens + self.merge(
            (attention @ value).transpose(1, 2).reshape(-1, count, heads * width)
        )
        fed: Tensor = tokens + self.feed_forward(tokens)
        return fed


class ViT(nn.Module):
    def __init__(self, preset: Preset) -> None:
        super().__init__()
        (rows, columns), width, colours = preset.patch, preset.embedding, len(MEL_CLIPS)
        down, across = preset.side // rows, preset.side // columns
        self.by_patch = (-1, colours, down, rows, across, columns)
        self.flat = (-1, down * across, colours * rows * columns)
        self.embed = nn.Sequential(nn.Linear(self.flat[2], width), LayerNorm(width))
        tokens = 1 + down * across
        self.positions = nn.Parameter(torch.randn(tokens, width))  # the first is the class token
        self.layers = nn.Sequential(
            *(_Layer(width, preset.heads, tokens) for _ in range(preset.layers))
        )
        self.head = nn.Sequential(LayerNorm(width), nn.Linear(width, width))

    def forward(self, picture: Tensor) -> Tensor:
        """(pictures, 1, embedding)."""
        patches = picture.reshape(self.by_patch).permute(0, 2, 4, 1, 3, 5).reshape(self.flat)
        tokens = self.embed(patches)
        tokens = torch.cat([0 * tokens[:, :1], tokens], dim=1) + self.positions
        features: Tensor = self.head(self.layers(tokens)[:, :1])
        return features
