"""A generator and the speech encoder that it is compared with, and how the two are trained."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from f2seal.speaker.spectrogram import BANDS
from f2seal_models.compact.encoder import MOVEMENT, WIDTH, Encoder, as_movement
from f2seal_models.compact.examples import Examples, fidgeting, in_another_mood, refitted
from f2seal_models.compact.generator import Generator, echo_features
from f2seal_models.compact.material import EchoSize
from f2seal_models.compact.muon import Muon
from f2seal_models.compact.variations import in_a_din, stretched, with_other_effort

BATCH = 16
PIECE_SLOTS = 96
MATCH_STEPS = 8  # 0.4 s at the networks' rate: the length on which a match is scored in training
SHARPNESS = 8.0
MEL_LOSS = 10.0
DROPOUT = 0.1
PACE_SPREAD = 0.15
THROAT_SPREAD = 0.04
LEARNING_RATE, DECAY = 0.02, 0.25
RISING = 0.1  # of the steps
_BAND = torch.arange(float(BANDS))
_APART = (_BAND - _BAND[:, None]) / (2.6 - _BAND[:, None] / 20)  # in SDs, which narrow upwards
_ACROSS_HARMONICS = (-0.5 * _APART**2).softmax(dim=1) * (_APART.abs() < 5)


class Pair(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.generator = Generator()
        self.listener = Encoder(BANDS)
        self.to_movement = nn.Conv1d(WIDTH, MOVEMENT + 1, 1)

    def heard_movement(self, mel: Tensor, kept: Tensor | None = None) -> Tensor:
        """Its product with the generator's movement is a log-likelihood ratio, for 0.4 s.

        So speech that says little of the mouth, or is masked, counts neither way.
        """
        hidden = self.listener(3 * (_envelope(mel) - 0.4))
        heard, readiness = as_movement(self.to_movement(hidden if kept is None else hidden * kept))
        return torch.cat([SHARPNESS * heard, 0 * readiness + 1, readiness - 2], dim=1)


def _envelope(mel: Tensor) -> Tensor:
    """Without the harmonics. Pitch says little of the mouth, and a new one would mislead."""
    return nn.functional.conv1d(torch.exp(7 * mel), _ACROSS_HARMONICS[..., None]).log() / 7


def train_pair(
    pair: Pair, examples: Examples, size: EchoSize, steps: int, seed: int, tick: Callable[[], None]
) -> None:
    rng = torch.Generator().manual_seed(seed)
    muon = Muon(pair, range(steps), rate=LEARNING_RATE, rising=RISING, decay=DECAY)
    spoken = examples.speech[0, 0] + 1e-3  # long pauses teach nothing
    chosen = torch.multinomial(spoken, steps * BATCH, replacement=True, generator=rng)
    for centres in chosen.split(BATCH):
        pace = (PACE_SPREAD * torch.randn(BATCH, 1, generator=rng)).exp()
        slots = centres[:, None] + ((torch.arange(PIECE_SLOTS) - PIECE_SLOTS / 2) * pace).floor()
        batch = refitted(examples.pieces(slots.long()), size, rng)
        batch = fidgeting(in_another_mood(batch, size, rng), rng)
        pair.zero_grad()
        _loss(pair, batch, size, rng).backward()
        muon.step()
        tick()


def _loss(pair: Pair, batch: Examples, size: EchoSize, rng: torch.Generator) -> Tensor:
    """Each piece of speech must pick out its own echo, from the batch's and from a forged one."""
    parts, lips = (torch.cat(rows.chunk(2, dim=1)) for rows in (batch.parts, batch.lips))
    features = echo_features(parts, lips, batch.snr_db.repeat(2, 1, 1), size.scale)
    seen, inferred = pair.generator(features)
    kept = (torch.rand(BATCH, WIDTH, 1, generator=rng) > DROPOUT) / (1 - DROPOUT)
    mel = with_other_effort(batch.mel, rng)
    mel = stretched(mel, THROAT_SPREAD * torch.randn(BATCH, 1, generator=rng), rng)
    mel = in_a_din(mel + 0.02 * torch.randn(mel.shape, generator=rng), rng)
    heard = _matches(pair.heard_movement(mel, kept)) / MATCH_STEPS

    among_batch = heard @ _matches(seen[:BATCH]).T
    forged = (heard * _matches(seen[BATCH:])).sum(dim=1, keepdim=True)
    choices = torch.cat([among_batch, forged + math.log(len(heard))], dim=1)
    losses = nn.functional.cross_entropy(choices, torch.arange(len(heard)), reduction="none")
    # Choosing fixes only the differences between ratios. This fixes their zero.
    softplus = nn.functional.softplus
    losses += (
        softplus(-among_batch.diag()) + (softplus(among_batch).mean(1) + softplus(forged[:, 0])) / 2
    )
    spoken = _matches(batch.speech[..., ::2]).mean(dim=1)
    mel_error = (inferred[:BATCH] - batch.mel).abs().mean()
    loss: Tensor = (losses * spoken).sum() / (spoken.sum() + 1e-6) + MEL_LOSS * mel_error
    return loss


def _matches(signal: Tensor) -> Tensor:
    """(batch, rows, steps) as one flat vector for each run of MATCH_STEPS."""
    runs: Tensor = signal.unflatten(2, (-1, MATCH_STEPS))
    return runs.transpose(1, 2).flatten(2).flatten(0, 1)
