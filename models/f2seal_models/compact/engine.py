"""Enrolment with the compact engine: from wearings to a speaker model."""

from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

import torch

from f2seal.cores import usable_cores
from f2seal.errors import F2SealError
from f2seal.probe import Probe
from f2seal.progress import Progress
from f2seal.speaker.features import Features
from f2seal.speaker.model import SpeakerModel
from f2seal_models.compact import calibration
from f2seal_models.compact.examples import Examples
from f2seal_models.compact.face import Face
from f2seal_models.compact.layout import SLOTS_PER_S
from f2seal_models.compact.material import EchoSize, Material
from f2seal_models.compact.pair import Pair, train_pair
from f2seal_models.compact.reader.weights import pretrained
from f2seal_models.compact.verifier import Generators, Verifier, exported
from f2seal_models.compact.voice import Voice
from f2seal_models.training import repeatable

NAME = "compact"
MAX_FOLDS = 4
STEPS_PER_SECOND_OF_SPEECH = 9
STEP_RANGE = (300, 900)
MIN_SEPARATION = 2.0
UNRELATED = (
    "the echo in these captures does not follow the speech closely enough to tell live speech "
    "from a recording. Put the microphone within 5 cm of the lips, make sure that the probe can "
    "escape from the ear cup towards it, turn off voice processing, and record again somewhere "
    "quiet, speaking clearly."
)


@dataclass(frozen=True)
class Fold:
    pair: Pair
    face: Face
    taught: list[Material]
    held_out: list[Material]


def train(
    wearings: Sequence[Sequence[Features]], *, wearer: str, probe: Probe, progress: Progress
) -> SpeakerModel:
    """One pair is trained for each fold of the wearings, and tested on the fold that it lacks.

    The model is all the pairs together, so every wearing serves both to teach and to test.
    """
    if probe.sweeps_per_block != SLOTS_PER_S:
        raise F2SealError(f"the {NAME} engine needs a probe of {SLOTS_PER_S} sweeps a second.")
    materials = [Material.of(wearing) for wearing in wearings]
    size = EchoSize.of(Material.end_to_end(materials))
    # The networks are too small to share among threads; whole networks are shared instead.
    with repeatable(threads=1):
        face = Face(pretrained(), materials)
        folds = _folds(materials, face)
        _train_pairs(folds, size, progress)
        progress("Testing on held-out wearings", 0, None)
        with torch.no_grad():
            return _calibrated(folds, face, materials, size, wearer, probe)


def _folds(materials: Sequence[Material], face: Face) -> list[Fold]:
    count, folds = min(len(materials), MAX_FOLDS), []
    for fold in range(count):
        taught = [material for index, material in enumerate(materials) if index % count != fold]
        known = Face(face.reader, taught)
        known.read_like(face, [material.sight for material in taught])
        folds.append(Fold(Pair(), known, taught, list(materials[fold::count])))
    return folds


def _train_pairs(folds: Sequence[Fold], size: EchoSize, progress: Progress) -> None:
    speech_s = sum(float(m.speech.sum()) for f in folds for m in f.held_out) / SLOTS_PER_S
    steps = min(max(round(speech_s * STEPS_PER_SECOND_OF_SPEECH), STEP_RANGE[0]), STEP_RANGE[1])
    examples = [[Examples.of(w, fold.face, size) for w in fold.held_out] for fold in folds]
    done, stopping = 0, False

    def tick() -> None:
        nonlocal done
        if stopping:
            raise CancelledError
        done += 1

    def teach(fold: int) -> None:
        taught = Examples.end_to_end([*chain(*examples[:fold], *examples[fold + 1 :])])
        train_pair(folds[fold].pair, taught, size, steps, fold, tick)

    with ThreadPoolExecutor(usable_cores()) as pool:
        jobs = [pool.submit(teach, fold) for fold in range(len(folds))]
        try:
            while wait(jobs, 0.2, FIRST_EXCEPTION).not_done:
                progress("Learning the wearer", done, steps * len(folds))
        finally:
            stopping = True
    for job in jobs:
        job.result()


def _calibrated(
    folds: Sequence[Fold],
    face: Face,
    materials: Sequence[Material],
    size: EchoSize,
    wearer: str,
    probe: Probe,
) -> SpeakerModel:
    voices = [Voice.learn(Material.end_to_end(fold.taught)) for fold in folds]
    usual_voice = fmean(
        voice.usual_ratio(wearing)
        for fold, voice in zip(folds, voices, strict=True)
        for wearing in fold.held_out
    )
    staged = [
        (fold, voice, seen)
        for fold, voice in zip(folds, voices, strict=True)
        for wearing in fold.held_out
        for seen in calibration.staged(
            Generators([fold.pair], size.scale, fold.face), wearing, size
        )
    ]
    norms = calibration.measure_norms([(f.pair, seen) for f, _, seen in staged], size, usual_voice)
    if not norms.agreement > max(norms.chance_agreement, 0):
        raise F2SealError(UNRELATED)
    clips = [
        clip
        for fold, voice, seen in staged
        for clip in calibration.held_out_clips(
            Verifier([fold.pair], size.scale, norms, fold.face, voice), seen
        )
    ]
    if not calibration.separation(clips) >= MIN_SEPARATION:
        raise F2SealError(UNRELATED)
    cues = calibration.choose_cues(clips)

    pairs, voice = [fold.pair for fold in folds], Voice.learn(Material.end_to_end(materials))
    generators = Generators(pairs, size.scale, face)
    verifier = Verifier(pairs, size.scale, norms, face, voice)
    generator_graph, verifier_graph = exported(generators, verifier, materials[0])
    return SpeakerModel(
        wearer=wearer,
        engine=NAME,
        probe=probe,
        generator=generator_graph,
        verifier=verifier_graph,
        cues=cues,
        rates=calibration.error_rates(clips, cues),
    )
