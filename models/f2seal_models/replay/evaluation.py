"""Scoring a corpus of real replays with detectors that never heard the clip's speaker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from f2seal.replay.features import Features
from f2seal.replay.findings import HeldOut, ReplayStatus, Tally
from f2seal.replay.model import TOPS_HZ, ReplayDetector, Scores, ratios
from f2seal.replay.pieces import Piece, pieces
from f2seal.replay.scoring import judge
from f2seal_formats import open_audio, to_float
from f2seal_models.evaluation.metrics import Estimate, equal_error_estimate
from f2seal_models.replay.training import train

FrontEnd = Callable[[Piece], Features | None]

TOP_HZ = TOPS_HZ[0]
FUSED = -1


@dataclass(frozen=True)
class Clip:
    speaker: str
    genuine: bool
    speech: Sequence[Features]


@dataclass(frozen=True)
class Trial:
    """scores: each back end's, then the fused one. All are 0 where no speech was heard."""

    clip: Clip
    scores: Scores
    status: ReplayStatus


def read_set(folder: Path, front_end: FrontEnd, *, without: Sequence[str] = ()) -> list[Clip]:
    """From `{genuine,replay}/<speaker>_<utterance>.flac`, less the speakers in `without`."""
    clips = []
    for path in sorted([*folder.glob("genuine/*.flac"), *folder.glob("replay/*.flac")]):
        if (speaker := path.stem.partition("_")[0]) in without:
            continue
        with open_audio(path) as audio:
            blocks = (to_float(block.data, audio.format) for block in audio.blocks())
            made = map(front_end, pieces(blocks, audio.format.rate_hz, TOP_HZ))
            clips.append(Clip(speaker, path.parent.name == "genuine", list(filter(None, made))))
    return clips


def trials(training: Sequence[Clip], test: Sequence[Clip]) -> Iterator[Trial]:
    genuine, replayed = (
        [
            np.stack([piece.moments for piece in clip.speech])
            for clip in training
            if clip.speech and clip.genuine is wanted
        ]
        for wanted in (True, False)
    )
    back_ends, fusion = train(genuine, replayed)
    detector = ReplayDetector(TOP_HZ, back_ends, fusion, HeldOut(Tally(), Tally()))
    for clip in test:
        scores = np.zeros(len(fusion.weights) + 1)
        if clip.speech:
            likelihoods = back_ends.likelihoods(np.stack([piece.moments for piece in clip.speech]))
            scores = np.append(ratios(likelihoods).mean(axis=0), fusion.scores(likelihoods).mean())
        yield Trial(clip, scores, judge(clip.speech, detector).status)


def held_out_trials(clips: Sequence[Clip], *, folds: int) -> Iterator[Trial]:
    speakers = sorted({clip.speaker for clip in clips})
    for held in (speakers[fold::folds] for fold in range(folds)):
        yield from trials(
            [clip for clip in clips if clip.speaker not in held],
            [clip for clip in clips if clip.speaker in held],
        )


def equal_error(made: Sequence[Trial], score: int = FUSED) -> Estimate:
    """At one threshold for all the speakers."""
    speakers = sorted({trial.clip.speaker for trial in made})
    genuine, replayed = (
        [
            np.array(
                [t.scores[score] for t in made if (t.clip.speaker, t.clip.genuine) == (s, wanted)]
            )
            for s in speakers
        ]
        for wanted in (True, False)
    )
    return equal_error_estimate(genuine, replayed)
