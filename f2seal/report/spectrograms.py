"""The real spectrogram above the one inferred from the echo, for a few stretches chosen by rule."""

import io
import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from PIL import Image, ImageOps

from f2seal.checking.findings import Finding
from f2seal.echo.band import Band
from f2seal.errors import F2SealError
from f2seal.recording import Recording, open_recording
from f2seal.report.document import Figure, Picture
from f2seal.report.request import Request
from f2seal.speaker.features import finite, with_speech
from f2seal.speaker.findings import Span, SpanFinding
from f2seal.speaker.front_end import Signal, load_front_end
from f2seal.speaker.model import CONTEXT_BLOCKS, SpeakerModel
from f2seal.speaker.networks import Scored, load_networks
from f2seal.wire.stream import Seal, read_seals
from f2seal.wording.timeline import span_words
from f2seal.wording.times import format_stretch
from f2seal_formats import Audio, to_float

STRETCH_S = 8
_PIXELS = (1280, 160)


def figures_of(finding: Finding, request: Request, model: SpeakerModel) -> tuple[Figure, ...]:
    spans = list(_longest_spans(finding))
    if not spans:
        return ()
    with open_recording(request.path, seal=request.seal) as recording:
        seal = _examined_seal(recording, finding)
        return tuple(_figure(span, recording.audio, seal, model) for span in spans)


def _longest_spans(finding: Finding) -> Iterator[Span]:
    for found in (SpanFinding.LIVE, SpanFinding.NOT_LIVE, SpanFinding.INCONCLUSIVE):
        if spans := [s for s in finding.speaker.spans if s.finding is found and s.recomputed]:
            yield max(spans, key=lambda span: span.end_s - span.start_s)


def _examined_seal(recording: Recording, finding: Finding) -> Seal:
    if finding.seal and (stream := recording.streams.get(finding.seal.place)):
        for unverified in read_seals(stream):
            if (seal := unverified.verify_signature()).id == finding.seal.id:
                return seal
    raise F2SealError("the seal changed while it was examined.")


def _figure(span: Span, audio: Audio, seal: Seal, model: SpeakerModel) -> Figure:
    start_s = max(span.start_s, (span.start_s + span.end_s - STRETCH_S) / 2)
    end_s = min(span.end_s, start_s + STRETCH_S)
    first = max(int(start_s) - CONTEXT_BLOCKS, 0)
    last = min(math.ceil(end_s) + CONTEXT_BLOCKS, len(seal.held))
    scored = _score(range(first, last), audio, seal, model)
    slots = model.probe.sweeps_per_block
    shown = slice(math.floor((start_s - first) * slots), math.ceil((end_s - first) * slots))
    real = np.hstack([block.features.inputs["mel"] for block in scored])[:, shown]
    inferred = np.hstack([block.inferred for block in scored])[:, shown]
    pictures = Picture("Real", _png(real)), Picture("Inferred", _png(inferred))
    return Figure(start_s, f"{format_stretch(start_s, end_s)}: {span_words(span)}", pictures)


def _score(blocks: range, audio: Audio, seal: Seal, model: SpeakerModel) -> list[Scored]:
    format, band = audio.format, Band(model.probe, audio.format.rate_hz)
    front_end = load_front_end(model.front_end)
    leaves = islice(seal.leaves(), seal.held.start + blocks.start, seal.held.start + blocks.stop)
    evidence = (
        front_end.parse(leaf.attestation.evidence if leaf else b"", band, format.channels)
        for leaf in leaves
    )
    samples = (
        finite(to_float(audio.read_frames(index * format.rate_hz, format.rate_hz), format))
        for index in blocks
    )
    return list(load_networks(model).score(with_speech(evidence, samples, band, front_end)))


def _png(spectrogram: Signal) -> bytes:
    """spectrogram: (bands, slots), from 0 to 1. Both pictures have this one scale."""
    levels = np.rint(np.nan_to_num(spectrogram[::-1]).clip(0, 1) * 255).astype(np.uint8)
    picture = Image.fromarray(levels).resize(_PIXELS, Image.Resampling.NEAREST)
    encoded = io.BytesIO()
    ImageOps.colorize(picture, black="white", mid="#6fa0cf", white="#061426").save(encoded, "PNG")
    return encoded.getvalue()
