"""Fuzz the reader of the recorder's journal, and what `seal` makes of one that it accepts."""

import io
import tempfile
import wave
from pathlib import Path

import atheris
from harness import fuzz
from mutating import in_json, in_one_part

with atheris.instrument_imports(include=["f2seal"]):
    from f2seal.sealing.journal import FOLDER, Journal, Take
    from f2seal.sealing.probe_events import ProbeEvents

from f2seal import Event, EventKind, F2SealError, Probe, SpeakerStatus
from f2seal.echo.band import Band
from f2seal.wire import times
from f2seal.wire.statement import Statement
from f2seal_formats.recognise import parse
from f2seal_formats.region import Region

RATE_HZ, SECONDS = 64, 4
SCRATCH = tempfile.TemporaryDirectory()
HOME = Path(SCRATCH.name)
HEARD = ProbeEvents(Band(Probe(), Probe().rate_hz))


def recording():
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 1, RATE_HZ, 0, "NONE", ""))
        writer.writeframes(bytes(range(RATE_HZ * SECONDS)))
    return parse(Region.of_bytes(file.getvalue()))


AUDIO = recording()


def exercise(data):
    """Any journal is passed over, or gives a statement that is valid or refused in words."""
    path = HOME / FOLDER / "take.jsonl"
    path.unlink(missing_ok=True)  # a file that is overwritten would wait for the disk
    path.write_bytes(data)
    journal = Journal.of(Path("take.wav"), AUDIO, HOME)
    if journal is None:
        return
    with journal:
        take = journal.take
    statement = Statement(
        *(take.registration_id, times.now(), AUDIO.format, bytes(32 * SECONDS)),
        *(SpeakerStatus.NOT_ATTESTED, take.notes, take.nonce, take.signed_events(HEARD, SECONDS)),
    )
    try:
        Statement.from_bytes(statement.to_bytes())
    except F2SealError:
        return


def seeds():
    take = Take("take.wav", bytes(32), bytes(16), Probe(), ("a note",))
    with Journal.begin(take, HOME) as journal:
        for block in AUDIO.blocks():
            journal.add_block(block.data)
        journal.add_event(Event(EventKind.DROPOUT, 1.5, 1.75))
        journal.add_event(Event(EventKind.DROPOUT, 2.0, 2.25))
        journal.finish()
        yield next((HOME / FOLDER).iterdir()).read_bytes()
        journal.discard()


if __name__ == "__main__":
    (HOME / FOLDER).mkdir()
    fuzz(exercise, seeds, max_len=1500, mutate=in_one_part(in_json, b"\n"))
