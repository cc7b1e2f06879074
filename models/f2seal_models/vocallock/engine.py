"""Enrolment with the vocallock engine: from a few holdings of a phone to a speaker model."""

from collections.abc import Sequence

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor

from f2seal.errors import F2SealError
from f2seal.probe import PHONE_PROBE, Probe
from f2seal.progress import Progress
from f2seal.speaker.features import Features, joined
from f2seal.speaker.model import SpeakerModel
from f2seal_models.onnx_export import to_onnx
from f2seal_models.vocallock.calibration import Trial, choose_cues, error_rates
from f2seal_models.vocallock.ednn import Pretrained
from f2seal_models.vocallock.graphs import Generator, Verifier, present
from f2seal_models.vocallock.mixture import Matrix, Mixture, Person
from f2seal_models.vocallock.movement import fit_listener
from f2seal_models.vocallock.signals import SLOTS_PER_S, by_step
from f2seal_models.vocallock.voice import learn_voice
from f2seal_models.vocallock.words import words

NAME = "vocallock"
FOLDS = 3
DUB_SHIFTS = (0.29, 0.47, 0.71)  # as shares of the holding's length
_ECHO_SIDE = ("mfcc", "mouth", "echo", "snr_db")
_SPEECH_SIDE = ("mel", "speech", "voice")

Holding = dict[str, Tensor]  # the verifier's inputs in order, each (1, rows, slots)


def train(
    wearings: Sequence[Sequence[Features]], *, wearer: str, probe: Probe, progress: Progress
) -> SpeakerModel:
    if probe != PHONE_PROBE:
        raise F2SealError(f"the {NAME} engine needs the probe of `f2seal probe --phone`.")
    pretrained = Pretrained.load()
    generator = Generator(pretrained.ednn)
    with torch.no_grad(), threadpool_limits(1):
        holdings = [_seen(blocks, generator) for blocks in wearings]
        honest, dubbed = [], []
        for fold in range(FOLDS):
            progress("Testing on held-out holdings", fold, FOLDS)
            taught = [h for index, h in enumerate(holdings) if index % FOLDS != fold]
            verifier = _learn(taught, pretrained.background)
            for holding in holdings[fold::FOLDS]:
                honest.append(_trial(verifier, holding))
                dubbed += [_trial(verifier, _dubbed(holding, shift)) for shift in DUB_SHIFTS]
        cues = choose_cues(honest)
        verifier = _learn(holdings, pretrained.background)
        example = {name: rows[..., :SLOTS_PER_S] for name, rows in holdings[0].items()}
        echo = {name: example[name] for name in ("echo", "snr_db")}
        return SpeakerModel(
            wearer=wearer,
            engine=NAME,
            probe=probe,
            generator=to_onnx(generator, echo, ["mfcc", "mouth", "inferred"]),
            verifier=to_onnx(verifier, example, ["cues", "clarity"]),
            cues=cues,
            rates=error_rates(honest, dubbed, cues),
        )


def _seen(blocks: Sequence[Features], generator: Generator) -> Holding:
    given = {name: torch.tensor(rows[None]) for name, rows in joined(blocks).items()}
    given["mfcc"], given["mouth"], _ = generator(given["echo"], given["snr_db"])
    return {name: given[name] for name in (*_ECHO_SIDE, *_SPEECH_SIDE)}


def _learn(holdings: Sequence[Holding], background: Mixture) -> Verifier:
    taught = {name: torch.cat([h[name] for h in holdings], dim=2) for name in holdings[0]}
    swept = present(taught["snr_db"])

    def frames(name: str, where: Tensor) -> Matrix:
        return np.asarray(taught[name][0].T[where.ravel() > 0.5].numpy(), np.float64)

    return Verifier(
        fit_listener(taught["mel"], taught["mouth"], swept),
        learn_voice(frames("voice", taught["speech"])),
        Person.adapt(background, frames("mfcc", words(taught["speech"]) * swept)),
    )


def _dubbed(holding: Holding, shift: float) -> Holding:
    slots = round(shift * holding["echo"].shape[2])
    return holding | {name: holding[name].roll(slots, dims=2) for name in _ECHO_SIDE}


def _trial(verifier: Verifier, holding: Holding) -> Trial:
    cues, clarity = verifier(**holding)
    return Trial(by_step(holding["speech"])[0, 0].numpy(), clarity[0, 0].numpy(), cues[0].numpy())
