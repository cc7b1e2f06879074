"""What the networks are given for each block: the evidence, and the speech heard with it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from f2seal.echo.band import Band, Samples
from f2seal.echo.context import fork, on_one_thread
from f2seal.echo.evidence import Evidence
from f2seal.echo.tracker import track
from f2seal.speaker.front_end import FrontEnd, Inputs, Signal
from f2seal.speaker.scores import MASKED
from f2seal.speaker.spectrogram import Spectrogram, spectrograms

SPEECH_EDGE_DB = 6.0  # the speech decision is soft, so that rounding cannot flip it
SAME_SPEECH_CORRELATION = (0.4, 0.6)
NEARER_DB = (10, 16)  # so much louder on another channel than usual, speech is from elsewhere
MASKED_CONTRAST_DB = (12, 26)
HELD_VARIETY_DB = (1.5, 4.0)  # speech has more, and a held vowel or a laugh less
HELD = 0.2  # too little to be judged: the face rightly keeps still
LOUDEST_SAMPLE = 1e4  # float files may pass full scale, and may hold anything


@dataclass(frozen=True)
class Features:
    """One block: the networks' inputs and, each float32 (slots,), what bears on their answer.

    unheard: other speech, on another channel.
    level_db: of the loudest channel.
    audible: 1, or less as background sound masks the speech, or as one sound is held.
    """

    evidence: Evidence
    inputs: Inputs
    unheard: Signal
    level_db: Signal
    audible: Signal


def finite(block: Samples) -> Samples:
    if block.min(initial=0) >= -LOUDEST_SAMPLE and block.max(initial=0) <= LOUDEST_SAMPLE:
        return block
    return np.asarray(np.clip(np.nan_to_num(block), -LOUDEST_SAMPLE, LOUDEST_SAMPLE), np.float32)


def capture_features(
    blocks: Iterable[Samples], band: Band, front_end: FrontEnd, nonce: bytes | None = None
) -> Iterator[Features]:
    """The whole front end, on one-second blocks of float32 (frames, channels)."""
    ours, theirs = fork(track(map(finite, blocks), band, nonce))
    evidence = front_end.derive(ours, band, nonce)
    return with_speech(evidence, (block for block, _ in theirs), band, front_end)


def with_speech(
    evidence: Iterable[Evidence], blocks: Iterable[Samples], band: Band, front_end: FrontEnd
) -> Iterator[Features]:
    ours, theirs = fork(blocks)
    speech_side = spectrograms(map(_with_downmix, ours), band.rate_hz, band.probe.sweeps_per_block)
    sides = zip(evidence, speech_side, front_end.speech_inputs(theirs, band), strict=True)
    for echo, heard, more in on_one_thread(sides):
        channel, levels = echo.lock.channel, heard.levels
        speech = np.clip(levels.speech_db / SPEECH_EDGE_DB + 0.5, 0, 1)
        inputs = {
            **front_end.echo_inputs(echo),
            "mel": heard.mel[channel].T,
            "speech": speech[channel][None],
            **{name: rows[channel] for name, rows in more.items()},
        }
        audible = np.minimum(
            np.interp(levels.contrast_db[channel], MASKED_CONTRAST_DB, (MASKED, 1)),
            np.interp(levels.variety_db[channel], HELD_VARIETY_DB, (HELD, 1)),
        )
        unheard, level_db = _unheard(heard, speech, channel), levels.own_db.max(axis=0)
        yield Features(echo, inputs, unheard, level_db, audible.astype(np.float32))


def _with_downmix(block: Samples) -> Samples:
    """As one more channel. A voice can cancel itself there, and leave another to be heard."""
    channels = block.shape[1]
    if channels == 1:
        return block
    return np.column_stack([block, block @ np.full(channels, 1 / channels, np.float32)])


def _unheard(heard: Spectrogram, speech: Signal, channel: int) -> Signal:
    """A listener hears every channel. Speech on another one counts unless it is the same speech.

    A guest's voice is faintly on this channel too. Only the balance tells it from the wearer's.
    """
    if len(speech) == 1:
        return np.zeros(speech.shape[1], np.float32)
    change = (heard.mel - heard.mel.mean(axis=1, keepdims=True)).reshape(len(speech), -1)
    size = np.linalg.norm(change, axis=1) + 1e-3
    alike = change @ change[channel] / (size * size[channel])
    different = np.interp(alike, SAME_SPEECH_CORRELATION, (1, 0))
    different[channel] = 0
    levels = heard.levels
    expected_db = levels.loudest_db + (levels.ringing_db - levels.loudest_db)[channel]
    nearer_db = levels.own_db - expected_db
    other = np.maximum(different[:, None], np.interp(nearer_db, NEARER_DB, (0, 1)))
    return np.asarray((speech * other).max(axis=0), np.float32)


def joined(blocks: Sequence[Features | None]) -> Inputs:
    """The inputs of consecutive blocks, end to end. Any but one may be absent, and is zeros."""
    absent = {name: np.zeros_like(rows) for name, rows in next(filter(None, blocks)).inputs.items()}
    inputs = [absent if block is None else block.inputs for block in blocks]
    return {name: np.concatenate([block[name] for block in inputs], axis=1) for name in absent}
