"""A wearer's speaker model, as a registration holds it. Nothing here runs it."""

import math
from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypeVar

from f2seal.errors import F2SealError
from f2seal.probe import Probe
from f2seal.speaker.findings import STEPS_PER_BLOCK
from f2seal.wire.cbor import Malformed, expect, expect_map

FRONT_ENDS = {  # each module holds a `FRONT_END`; one that changes takes a new name
    "taps": "f2seal.speaker.front_ends.taps",
    "beats": "f2seal.speaker.front_ends.beats",
    "profiles": "f2seal.speaker.front_ends.profiles",
}
FEWEST_SWEEPS = {"profiles": 40}  # a second; its memory grows with the square of the period
NETWORK_CONTEXT_BLOCKS = 3
CONTEXT_BLOCKS = NETWORK_CONTEXT_BLOCKS + 3  # the spectrogram and the CIR each reach three more
MAX_CUES = 8
MAX_RATES = 16
MAX_TOLERANCE = 4
MAX_TEXT_CHARACTERS = 200
MAX_NUMBER = 10**9

Record = TypeVar("Record", "Cue", "ErrorRate", Probe)


@dataclass(frozen=True)
class Cue:
    """One of the verifier's tests, and how its scores become findings.

    Scores count from `boundary`. Stretches are divided where they change side for long enough to
    pay `switch_cost`, which is in score times seconds. A stretch with `t` seconds of speech passes
    if its mean is at least `live + live_margin / sqrt(t)`, and fails if it is at most
    `not_live - not_live_margin / sqrt(t)`. Within one that passes, a dip below `dip_level` that
    pays `dip_cost`, if there is one, is inconclusive. `weight` scales the score that is reported.
    """

    name: str
    live: float
    live_margin: float
    not_live: float
    not_live_margin: float
    switch_cost: float
    boundary: float = 0.0
    weight: float = 1.0
    dip_cost: float = 0.0
    dip_level: float = 0.0


@dataclass(frozen=True)
class ErrorRate:
    name: str
    errors: int
    trials: int


@dataclass(frozen=True)
class SpeakerModel:
    wearer: str
    engine: str
    probe: Probe
    generator: bytes = field(repr=False)
    verifier: bytes = field(repr=False)
    cues: tuple[Cue, ...]
    rates: tuple[ErrorRate, ...] = ()
    tolerance: int = 2  # quantiser steps by which a recomputed score may differ
    front_end: str = "taps"

    def to_cbor(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_cbor(cls, value: object) -> "SpeakerModel":
        keys = {member.name for member in fields(cls)}
        given = expect_map(value, "the speaker model", keys=keys)
        if (front_end := _plain(given.get("front_end"), str, "the front end")) not in FRONT_ENDS:
            raise F2SealError("its speaker model was made by a newer f2seal. Upgrade to use it.")
        model = cls(
            wearer=_plain(given.get("wearer"), str, "the wearer"),
            engine=_plain(given.get("engine"), str, "the engine"),
            probe=_record(Probe, given.get("probe")),
            generator=expect(given.get("generator"), bytes, "the generator"),
            verifier=expect(given.get("verifier"), bytes, "the verifier"),
            cues=_records(Cue, given.get("cues"), MAX_CUES),
            rates=_records(ErrorRate, given.get("rates"), MAX_RATES),
            tolerance=_plain(given.get("tolerance"), int, "the tolerance"),
            front_end=front_end,
        )
        if not model.cues or not 0 <= model.tolerance <= MAX_TOLERANCE:
            raise Malformed("the speaker model has no cue, or too wide a tolerance")
        if any(
            min(c.live_margin, c.not_live_margin, c.switch_cost, c.weight, c.dip_cost) < 0
            for c in model.cues
        ):
            raise Malformed("a cue has a negative margin, cost or weight")
        if any(not 0 <= rate.errors <= rate.trials for rate in model.rates):
            raise Malformed("an error rate has more errors than trials")
        if model.probe.sweeps_per_block % STEPS_PER_BLOCK:
            raise Malformed(f"the probe's sweeps do not divide into {STEPS_PER_BLOCK} a second")
        if model.probe.sweeps_per_block < FEWEST_SWEEPS.get(front_end, 0):
            raise Malformed("the probe's sweeps are too long for its front end")
        return model


def _plain(value: Any, kind: Any, what: str) -> Any:
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise Malformed(f"{what} is missing, or of the wrong type")
    if len(value) > MAX_TEXT_CHARACTERS if kind is str else not math.fabs(value) <= MAX_NUMBER:
        raise Malformed(f"{what} is out of range")
    return kind(value)


def _record(kind: type[Record], value: object) -> Record:
    members = {member.name: member.type for member in fields(kind)}
    given = expect_map(value, f"a {kind.__name__}", keys=set(members))
    types = {"float": float, "int": int}  # `Probe` postpones its annotations
    return kind(
        **{
            name: _plain(given.get(name), types.get(str(written), written), name)
            for name, written in members.items()
        }
    )


def _records(kind: type[Record], value: object, most: int) -> tuple[Record, ...]:
    if not isinstance(value, (list, tuple)) or len(value) > most:
        raise Malformed(f"the list of each {kind.__name__} is missing or too long")
    return tuple(_record(kind, item) for item in value)
