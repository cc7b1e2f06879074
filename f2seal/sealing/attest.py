"""Filling a draft with leaves, and with the speaker's evidence where there is a model."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from f2seal.sealing.draft import Draft
from f2seal.speaker.findings import SpeakerFinding, SpeakerStatus
from f2seal.wire.leaf import Leaf
from f2seal_formats import SAMPLE_BYTES, Block, to_float

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from f2seal.speaker.model import SpeakerModel


def fill_draft(
    draft: Draft, blocks: Iterable[Block], model: SpeakerModel | None, nonce: bytes | None
) -> SpeakerFinding:
    format = draft.format
    if model is None or format.sample_kind not in SAMPLE_BYTES:
        for block in blocks:
            draft.add(draft.describe(block))
        return SpeakerFinding(SpeakerStatus.NOT_ATTESTED)

    from f2seal.speaker.examine import attest
    from f2seal.speaker.spans import judge

    waiting: deque[Leaf] = deque()

    def samples() -> Iterator[NDArray[np.float32]]:
        for block in blocks:
            waiting.append(draft.describe(block))
            yield to_float(block.data, format)

    for attestation in attest(samples(), rate_hz=format.rate_hz, model=model, nonce=nonce):
        draft.add(replace(waiting.popleft(), attestation=attestation))
    if not draft.has_evidence:
        return SpeakerFinding(SpeakerStatus.NOT_ATTESTED)
    finding = judge(draft.scores(), model=model, duration_s=draft.duration_s)
    draft.add_spans(finding.spans)
    return finding
