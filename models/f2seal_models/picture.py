"""A picture of one examination: the echo, the inferred and the real spectrogram, and the spans."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from f2seal import Span, SpanFinding, SpeakerModel
from f2seal.echo.band import Band
from f2seal.echo.cir import FACE_TAPS
from f2seal.speaker.features import Features
from f2seal.speaker.front_ends.taps import taps_of
from f2seal.speaker.networks import load_networks
from f2seal.speaker.spectrogram import BANDS

SPAN_STYLES = {
    SpanFinding.LIVE: ("#1b7837", "live"),
    SpanFinding.NOT_LIVE: ("#b2182b", "not the wearer speaking"),
    SpanFinding.INCONCLUSIVE: ("#b8860b", "inconclusive"),
    SpanFinding.SILENCE: ("#bbbbbb", ""),
}


def draw_examination(
    path: Path,
    blocks: Sequence[Features],
    model: SpeakerModel,
    spans: Sequence[Span],
    *,
    title: str,
) -> None:
    scored = list(load_networks(model).score(blocks))
    seconds = len(blocks)
    figure = Figure(figsize=(11, 7), layout="constrained")
    figure.suptitle(title)
    echo, inferred, real, timeline = figure.subplots(4, sharex=True, height_ratios=[3, 3, 3, 1])

    taps = np.concatenate([taps_of(block.evidence) for block in blocks])
    taps[:, FACE_TAPS.index(0)].real = 0  # the microphone's gain
    cell_cm = 100 * Band(model.probe, model.probe.rate_hz).cell_m
    detours = (FACE_TAPS.start - 0.5) * cell_cm, (FACE_TAPS.stop - 0.5) * cell_cm
    size = np.abs(taps).T
    echo.imshow(
        size,
        origin="lower",
        aspect="auto",
        extent=(0, seconds, *detours),
        vmax=np.quantile(size, 0.99),
    )
    echo.set(title="Echo: what moved", ylabel="Extra path (cm)")

    for axes, name, mel in (
        (inferred, "Speech, inferred from the echo alone", [s.inferred for s in scored]),
        (real, "Speech, as recorded", [block.inputs["mel"] for block in blocks]),
    ):
        extent = (0, seconds, 0, BANDS)
        axes.imshow(
            np.hstack(mel), "magma", origin="lower", aspect="auto", extent=extent, vmin=0, vmax=1
        )
        axes.set(title=name, ylabel="Mel band")

    for span in spans:
        colour, words = SPAN_STYLES[span.finding]
        timeline.axvspan(span.start_s, span.end_s, color=colour)
        if span.end_s - span.start_s > seconds * len(words) / 140:
            middle = (span.start_s + span.end_s) / 2
            timeline.text(middle, 0.5, words, color="white", ha="center", va="center")
    timeline.set(title="Finding", xlabel="Seconds", yticks=[], xlim=(0, seconds))
    figure.savefig(path, dpi=100)
