"""Running a registration's generator and verifier over a stream of blocks."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, repeat

import numpy as np
import onnxruntime

from f2seal.speaker.features import Features, joined
from f2seal.speaker.findings import STEPS_PER_BLOCK
from f2seal.speaker.front_end import Signal, load_front_end
from f2seal.speaker.graph import Shape, UnsafeGraph, vet
from f2seal.speaker.model import NETWORK_CONTEXT_BLOCKS, SpeakerModel
from f2seal.speaker.scores import CUE_STEPS, QUIETEST_DB, SHARE_STEPS
from f2seal.speaker.spectrogram import BANDS

BATCH_BLOCKS = 18


@dataclass(frozen=True)
class Scored:
    """One block. `inferred` is float32 (BANDS, slots): the spectrogram that the echo suggests."""

    features: Features
    score: bytes
    inferred: Signal


class _Graph:
    def __init__(self, encoded: bytes, offered: dict[str, Shape]) -> None:
        vetted, self.shapes = vet(encoded, offered)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # the graphs are small
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(vetted, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors have no common class
            raise UnsafeGraph("it does not load") from error
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def run(self, offered: dict[str, Signal]) -> dict[str, Signal]:
        try:
            outputs = self._session.run(list(self.shapes), {n: offered[n] for n in self._inputs})
        except Exception as error:
            raise UnsafeGraph("it does not run") from error
        return dict(zip(self.shapes, outputs, strict=True))


class Networks:
    def __init__(self, model: SpeakerModel, batch_blocks: int) -> None:
        self._slots = model.probe.sweeps_per_block
        self._cues = len(model.cues)
        front_end = load_front_end(model.front_end)
        self._batch = min(batch_blocks, front_end.most_batch_blocks or batch_blocks)
        blocks = self._batch + 2 * NETWORK_CONTEXT_BLOCKS
        slots, steps = blocks * self._slots, blocks * STEPS_PER_BLOCK
        shapes: dict[str, Shape] = {n: (1, rows, slots) for n, rows in front_end.rows.items()}
        # The generator never hears the speech.
        self._generator = _Graph(model.generator, {n: shapes[n] for n in front_end.echo_rows})
        self._verifier = _Graph(model.verifier, self._generator.shapes | shapes)
        if (
            self._generator.shapes.get("inferred") != (1, BANDS, slots)
            or self._verifier.shapes.get("cues") != (1, self._cues, steps)
            or self._verifier.shapes.get("clarity") != (1, 1, steps)
        ):
            raise UnsafeGraph("its outputs have the wrong shape")

    def score(self, blocks: Iterable[Features]) -> Iterator[Scored]:
        """A block's score is the same wherever it falls in a batch."""
        reach = NETWORK_CONTEXT_BLOCKS
        stream = chain(repeat(None, reach), blocks, repeat(None))
        window = list(islice(stream, self._batch + 2 * reach))
        # The graphs run on one batch while the front end makes the next.
        with ThreadPoolExecutor(1) as graphs:
            while window[reach] is not None:
                scored = graphs.submit(list, self._score_middle(window))
                window = [*window[self._batch :], *islice(stream, self._batch)]
                yield from scored.result()

    def _score_middle(self, window: Sequence[Features | None]) -> Iterator[Scored]:
        blocks = len(window)
        cues = np.zeros((self._cues, blocks * STEPS_PER_BLOCK), np.float32)
        clarity = np.zeros((1, blocks * STEPS_PER_BLOCK), np.float32)
        inferred = np.zeros((BANDS, blocks * self._slots), np.float32)
        if any(block and block.evidence.lock.stretches for block in window):
            inputs = {name: rows[None] for name, rows in joined(window).items()}
            generated = self._generator.run(inputs)
            verified = self._verifier.run(generated | inputs)
            sound = np.isfinite(verified["cues"][0]).all(axis=0)  # or the step is not judged
            cues = np.nan_to_num(verified["cues"][0])
            clarity = np.nan_to_num(verified["clarity"][0]) * sound
            inferred = generated["inferred"][0]
        for index in range(NETWORK_CONTEXT_BLOCKS, blocks - NETWORK_CONTEXT_BLOCKS):
            if (block := window[index]) is not None:
                steps = slice(index * STEPS_PER_BLOCK, (index + 1) * STEPS_PER_BLOCK)
                slots = slice(index * self._slots, (index + 1) * self._slots)
                score = _block_score(block, clarity[0, steps], cues[:, steps])
                yield Scored(block, score, inferred[:, slots])


def _block_score(block: Features, clarity: Signal, cues: Signal) -> bytes:
    by_slot = np.array([block.inputs["speech"][0], block.unheard, block.audible, block.level_db])
    by_step = by_slot.reshape(len(by_slot), STEPS_PER_BLOCK, -1)
    speech, unheard, audible = by_step[:3].mean(axis=2)
    if not block.evidence.lock.stretches:
        clarity, cues = np.zeros_like(clarity), np.zeros_like(cues)
    clarity = clarity * audible * np.maximum(1 - 3 * unheard, 0)
    return score_bytes(np.maximum(speech, unheard), by_step[3].max(axis=1), clarity, cues)


def score_bytes(speech: Signal, level_db: Signal, clarity: Signal, cues: Signal) -> bytes:
    """The inverse of `scores.read_steps`. cues: (cues, steps). The others: (steps,)."""
    most = 127 / CUE_STEPS
    codes = [
        speech * SHARE_STEPS,
        np.clip(level_db, QUIETEST_DB, 127),
        np.clip(clarity, 0, 2) * SHARE_STEPS,
        np.clip(cues, -most, most) * CUE_STEPS,
    ]
    return bytes(np.rint(np.vstack(codes).T).astype(np.int8).tobytes())


@lru_cache(maxsize=4)
def load_networks(model: SpeakerModel, batch_blocks: int = BATCH_BLOCKS) -> Networks:
    """Vets and loads a model's graphs, once however many files are checked against it."""
    return Networks(model, batch_blocks)
