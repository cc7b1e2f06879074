"""The speaker examination: run once to seal, and again, from the file alone, to check."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby, repeat

import numpy as np

from f2seal.echo.band import Band, Samples, carries
from f2seal.echo.context import fork
from f2seal.echo.evidence import Evidence
from f2seal.errors import F2SealError
from f2seal.speaker.features import capture_features, finite, with_speech
from f2seal.speaker.findings import Agreement, Attestation
from f2seal.speaker.front_end import load_front_end
from f2seal.speaker.model import CONTEXT_BLOCKS, SpeakerModel
from f2seal.speaker.networks import BATCH_BLOCKS, load_networks

DERIVED_TOLERANCE_FACTOR = 3  # a derived copy was filtered and rounded again after it was scored

Sealed = tuple[Samples, Attestation]


def attest(
    blocks: Iterable[Samples],
    *,
    rate_hz: int,
    model: SpeakerModel,
    nonce: bytes | None = None,
    batch_blocks: int = BATCH_BLOCKS,
) -> Iterator[Attestation]:
    """One attestation for each one-second block, float32 (frames, channels), in order.

    Each comes up to 2 * `batch_blocks` + 9 blocks late. Smaller batches cost more in all.
    """
    if not carries(model.probe, rate_hz):
        return (Attestation() for _ in blocks)
    band, front_end = Band(model.probe, rate_hz), load_front_end(model.front_end)
    features = capture_features(blocks, band, front_end, nonce)
    return (
        Attestation(block.features.evidence.to_bytes(), block.score)
        for block in load_networks(model, batch_blocks).score(features)
    )


def reexamine(
    blocks: Iterable[Sealed | None],
    *,
    rate_hz: int,
    model: SpeakerModel,
    nonce: bytes | None = None,
    master: bool = True,
) -> Iterator[Agreement]:
    """Whether each block's attestation follows from the audio. None is a block that is absent.

    Only a `master` holds the ultrasound from which the evidence can be derived afresh.
    """
    after_gap = False
    undecided: deque[Agreement] = deque()  # these may yet turn out to lie just before a gap
    for absent, run in groupby(blocks, lambda block: block is None):
        if absent:
            yield from repeat(Agreement.NOT_RECOMPUTED, len(undecided) + sum(1 for _ in run))
            undecided.clear()
            after_gap = True
            continue
        agreements = _compare(filter(None, run), rate_hz, model, nonce, master)
        for index, agreement in enumerate(agreements):
            lacks_context = after_gap and index < CONTEXT_BLOCKS
            undecided.append(Agreement.NOT_RECOMPUTED if lacks_context else agreement)
            if len(undecided) > CONTEXT_BLOCKS:
                yield undecided.popleft()
    yield from undecided


def _compare(
    blocks: Iterable[Sealed], rate_hz: int, model: SpeakerModel, nonce: bytes | None, master: bool
) -> Iterator[Agreement]:
    if not carries(model.probe, rate_hz):
        for _, sealed in blocks:
            yield Agreement.AGREES if sealed == Attestation() else Agreement.EVIDENCE_DIFFERS
        return
    band, front_end = Band(model.probe, rate_hz), load_front_end(model.front_end)
    absent = Evidence.absent(model.probe.sweeps_per_block, front_end.columns)
    claims: deque[tuple[bytes, bool]] = deque()  # each score, and whether its evidence parsed
    derives: deque[bool] = deque()

    def parsed() -> Iterator[tuple[Samples, Evidence]]:
        for samples, sealed in blocks:
            try:
                evidence = front_end.parse(sealed.evidence, band, samples.shape[1])
            except F2SealError:
                evidence = None
            claims.append((sealed.score, evidence is not None))
            yield finite(samples), evidence or absent

    def held_to_the_audio(pairs: Iterator[tuple[Samples, Evidence]]) -> Iterator[Evidence]:
        ahead, behind = fork(pairs)
        fresh = front_end.derive(((samples, sealed.lock) for samples, sealed in ahead), band, nonce)
        for _, sealed in behind:
            derives.append(not master or not next(fresh).differs_from(sealed))
            if not master:
                next(ahead)
            yield sealed

    for_echo, for_speech = fork(parsed())
    heard = (samples for samples, _ in for_speech)
    features = with_speech(held_to_the_audio(for_echo), heard, band, front_end)
    tolerance = model.tolerance * (1 if master else DERIVED_TOLERANCE_FACTOR)
    for block in load_networks(model).score(features):
        (score, readable), derived = claims.popleft(), derives.popleft()
        if not (readable and derived):
            yield Agreement.EVIDENCE_DIFFERS
        elif _within(score, block.score, tolerance):
            yield Agreement.AGREES
        else:
            yield Agreement.SCORE_DIFFERS


def _within(sealed: bytes, fresh: bytes, tolerance: int) -> bool:
    if len(sealed) != len(fresh):
        return False
    ours, theirs = (np.frombuffer(score, np.int8).astype(np.int16) for score in (sealed, fresh))
    return bool(np.abs(ours - theirs).max() <= tolerance)
