"""A front end: one kind of evidence, and the network inputs that an engine gets from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.band import Band, Samples
from f2seal.echo.evidence import Evidence
from f2seal.echo.tracker import Lock
from f2seal.speaker.model import FRONT_ENDS
from f2seal.speaker.spectrogram import BANDS

Signal = NDArray[np.float32]
Inputs = dict[str, Signal]
Locked = Iterable[tuple[Samples, Lock]]


def _no_inputs(blocks: Iterable[Samples], band: Band) -> Iterator[Inputs]:
    return ({} for _ in blocks)


@dataclass(frozen=True)
class FrontEnd:
    """`derive` and `speech_inputs` give one item a block, and may look three blocks either way.

    columns: the signed bytes of evidence in each slot.
    derive: quantised evidence from locked sweeps and the probe's nonce. It must be continuous in
        the samples, so that two machines agree to within `Evidence.differs_from`.
    echo_rows, echo_inputs: what the generator is offered, each float32 (rows, slots). One is
        `snr_db`: a row that is the direct path over the noise, or 0 where there is no sweep.
    speech_rows, speech_inputs: what the verifier is offered beside those, `mel` and `speech`,
        each float32 (channels, rows, slots). None may depend on the probe's band, which a derived
        copy lacks.
    most_batch_blocks: how many blocks one run may score, where the graphs are large.
    """

    columns: int
    derive: Callable[[Locked, Band, bytes | None], Iterator[Evidence]]
    echo_rows: Mapping[str, int]
    echo_inputs: Callable[[Evidence], Inputs]
    speech_rows: Mapping[str, int] = field(default_factory=dict)
    speech_inputs: Callable[[Iterable[Samples], Band], Iterator[Inputs]] = _no_inputs
    most_batch_blocks: int | None = None

    @property
    def rows(self) -> dict[str, int]:
        """Every network input by name, and its rows."""
        return {**self.echo_rows, "mel": BANDS, "speech": 1, **self.speech_rows}

    def parse(self, data: bytes, band: Band, channels: int) -> Evidence:
        return Evidence.from_bytes(data, band, channels, self.columns)


def load_front_end(name: str) -> FrontEnd:
    front_end: FrontEnd = import_module(FRONT_ENDS[name]).FRONT_END
    return front_end
