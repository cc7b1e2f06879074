"""Examining a take that the recorder left without a seal."""

from collections.abc import Callable
from dataclasses import dataclass

from f2seal.echo.band import Band
from f2seal.echo.tracker import track
from f2seal.progress import Progress, reported_blocks
from f2seal.sealing.attest import fill_draft
from f2seal.sealing.draft import Draft
from f2seal.sealing.journal import Take
from f2seal.sealing.probe_events import ProbeEvents
from f2seal.speaker.findings import SpeakerFinding
from f2seal.speaker.model import SpeakerModel
from f2seal.wire.statement import Event
from f2seal_formats import Audio, FormatError, to_float


@dataclass(frozen=True)
class Recovered:
    draft: Draft
    speaker: SpeakerFinding
    events: tuple[Event, ...]
    remarks: tuple[str, ...]


def recover(
    audio: Audio,
    take: Take,
    model: SpeakerModel | None,
    new_draft: Callable[[], Draft],
    progress: Progress,
) -> Recovered:
    """A take cannot be had again, so a model that does not run costs it only its evidence."""
    remarks = []
    draft = new_draft()
    try:
        speaker = fill_draft(draft, reported_blocks(audio, "Sealing", progress), model, take.nonce)
    except (OSError, FormatError):
        raise
    except Exception as error:
        remarks.append(f"the speaker could not be examined: {str(error).rstrip('.')}")
        draft = new_draft()
        speaker = fill_draft(draft, reported_blocks(audio, "Sealing", progress), None, None)

    band = Band(take.probe, take.probe.rate_hz)
    heard = ProbeEvents(band)
    if audio.format.rate_hz == band.rate_hz:
        blocks = reported_blocks(audio, "Following the probe", progress)
        for _, lock in track((to_float(b.data, audio.format) for b in blocks), band, take.nonce):
            heard.add(lock)
    return Recovered(draft, speaker, take.signed_events(heard, draft.duration_s), tuple(remarks))
