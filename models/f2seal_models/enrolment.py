"""Enrolment: reading a wearer's captures, refusing poor ones, and training an engine on them."""

import hashlib
import inspect
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from f2seal import F2SealError, Probe, Progress, SpeakerModel
from f2seal.capture import open_capture
from f2seal.echo.band import Band, Samples, carries
from f2seal.echo.cir import COLOUR_BANDS
from f2seal.probe import PHONE_PROBE
from f2seal.progress import unreported
from f2seal.speaker.features import Features, capture_features
from f2seal.speaker.findings import STEPS_PER_BLOCK
from f2seal.speaker.front_end import Signal, load_front_end
from f2seal.speaker.scores import spoken_share

MIN_PROBE_SHARE = 0.8
MIN_SNR_DB = 15.0
EMPTY_COLOUR = -3.55  # 21 dB below the band's mean; a face's own notch is shallower
HEADSET_PROBE = Probe()


@dataclass(frozen=True)
class Engine:
    """What an engine learns from.

    Its `module` holds `train(wearings, *, wearer, probe, progress)`, whose other keywords are the
    engine's options.
    """

    module: str
    front_end: str
    probe: Probe = HEADSET_PROBE
    min_wearings: int = 2
    min_speech_s: float = 35.0  # in all; a minute of talking holds 40 to 50 s between its pauses
    min_wearing_speech_s: float = 5.0
    advice: str = (
        "Record at least a minute of talking, better five, over four to eight captures, taking "
        "the headset off and putting it on again between them."
    )
    to_play: str = "Play `f2seal probe` in the headset while you record."
    to_strengthen: str = "Play it louder, or let more escape from the ear cup."

    @property
    def by_phone(self) -> bool:
        return self.probe == PHONE_PROBE


ENGINES = {
    "compact": Engine("f2seal_models.compact.engine", "taps"),
    "f2key": Engine("f2seal_models.f2key.engine", "profiles"),
    "vocallock": Engine(
        "f2seal_models.vocallock.engine",
        "beats",
        PHONE_PROBE,
        min_wearings=3,
        min_speech_s=3.0,
        min_wearing_speech_s=1.0,
        advice="Record three utterances, each of a sentence or, better, ten seconds, putting the "
        "phone down and picking it up again between them.",
        to_play="Play `f2seal probe --phone` on the phone while it records.",
        to_strengthen="Turn the phone's volume up.",
    ),
}
DEFAULT_ENGINE = "compact"


def engine_named(name: str) -> Engine:
    if name not in ENGINES:
        raise F2SealError(f"there is no engine {name!r}. Choose from: {', '.join(ENGINES)}.")
    return ENGINES[name]


@dataclass(frozen=True)
class Wearing:
    """One capture, after an engine's front end."""

    name: str
    blocks: Sequence[Features]
    engine: str = DEFAULT_ENGINE

    @classmethod
    def of(
        cls,
        name: str,
        blocks: Iterable[Samples],
        rate_hz: int,
        probe: Probe,
        engine: str = DEFAULT_ENGINE,
        nonce: bytes | None = None,
    ) -> "Wearing":
        if not carries(probe, rate_hz):
            raise F2SealError(f"at {rate_hz} Hz it cannot hold the probe. Record at 48 or 96 kHz.")
        band, front_end = Band(probe, rate_hz), load_front_end(engine_named(engine).front_end)
        return cls(name, list(capture_features(blocks, band, front_end, nonce)), engine)

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        probe: Probe,
        progress: Progress = unreported,
        engine: str = DEFAULT_ENGINE,
    ) -> "Wearing":
        with open_capture(path, f"Reading {path}", progress) as capture:
            return cls.of(str(path), capture.blocks, capture.rate_hz, probe, engine, capture.nonce)

    @property
    def speech_s(self) -> float:
        steps = (b.inputs["speech"].reshape(STEPS_PER_BLOCK, -1).mean(axis=1) for b in self.blocks)
        return sum(spoken_share(float(step)) for block in steps for step in block) / STEPS_PER_BLOCK

    def faults(self) -> Iterator[str]:
        """What makes it unfit to learn from, and what to do about it."""
        engine = ENGINES[self.engine]
        if lack := self.lack_of_probe():
            yield lack
        elif self.speech_s < (least_s := engine.min_wearing_speech_s):
            yield (
                f"it holds only {self.speech_s:.0f} s of speech. "
                f"Talk for {3 * least_s:.0f} s or more in each."
            )
        elif np.median(self._snr_db_in_speech()) < MIN_SNR_DB:
            yield f"the probe is too faint. {engine.to_strengthen}"
        elif engine.front_end == "taps" and np.median(self._lowest_colour()) < EMPTY_COLOUR:
            # A sweep that starts higher is still found, but other faces then pass more easily.
            yield (
                "the start of the probe's sweep is missing. If it was played with --start-khz 16, "
                "give that here too."
            )

    def lack_of_probe(self) -> str | None:
        if not any(block.evidence.lock.stretches for block in self.blocks):
            return f"the probe is not in it. {ENGINES[self.engine].to_play}"
        heard = self._snr_db_in_speech() > 0
        if heard.sum() < MIN_PROBE_SHARE * len(heard):
            return (
                f"the probe is heard during only {heard.mean():.0%} of the speech. Keep it playing "
                "throughout, and turn off voice processing."
            )
        return None

    def _snr_db_in_speech(self) -> Signal:
        return np.concatenate([b.inputs["snr_db"][b.inputs["speech"] > 0] for b in self.blocks])

    def _lowest_colour(self) -> Signal:
        lowest = np.s_[0, ::COLOUR_BANDS]
        inputs = (block.inputs for block in self.blocks)
        return np.concatenate([i["colour"][lowest][i["snr_db"][lowest] > 0] for i in inputs])

    def digest(self) -> bytes:
        return hashlib.sha256(b"".join(b.evidence.codes.tobytes() for b in self.blocks)).digest()


def enroll(
    captures: Sequence[str | os.PathLike[str] | Wearing],
    *,
    wearer: str,
    engine: str = DEFAULT_ENGINE,
    probe: Probe | None = None,
    progress: Progress = unreported,
    **options: Any,
) -> SpeakerModel:
    """Learn a wearer from one capture per wearing. Hand the result to `f2seal.register`.

    `options` are the engine's own: its model card lists them.
    """
    chosen = engine_named(engine)
    train = import_module(chosen.module).train
    if unknown := options.keys() - inspect.signature(train).parameters.keys():
        raise F2SealError(f"the {engine} engine has no option {min(unknown)!r}.")
    probe = probe or chosen.probe
    wearings = [
        c if isinstance(c, Wearing) else Wearing.read(c, probe, progress, engine) for c in captures
    ]
    _require_enough(wearings, chosen)
    blocks = [wearing.blocks for wearing in wearings]
    model: SpeakerModel = train(blocks, wearer=wearer, probe=probe, progress=progress, **options)
    return replace(model, front_end=chosen.front_end)


def _require_enough(wearings: Sequence[Wearing], engine: Engine) -> None:
    seen: dict[bytes, Wearing] = {}
    advice = engine.advice
    for wearing in wearings:
        if ENGINES[wearing.engine].front_end != engine.front_end:
            raise F2SealError(f"{wearing.name} was read for the {wearing.engine} engine.")
        for fault in wearing.faults():
            raise F2SealError(f"{wearing.name}: {fault}")
        if (first := seen.setdefault(wearing.digest(), wearing)) is not wearing:
            raise F2SealError(f"{first.name} and {wearing.name} are the same capture. {advice}")
    if (speech_s := sum(wearing.speech_s for wearing in wearings)) < engine.min_speech_s:
        raise F2SealError(f"the captures hold only {speech_s:.0f} s of speech. {advice}")
    if len(wearings) < engine.min_wearings:
        few = "one wearing leaves none" if len(wearings) == 1 else "these wearings leave too few"
        raise F2SealError(f"{few} on which to test the result. {advice}")
