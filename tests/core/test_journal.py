"""A damaged journal must not keep a take from being sealed."""

import pytest

import f2seal
from f2seal import Event, EventKind, Probe
from f2seal.sealing.journal import FOLDER, Journal, Take
from f2seal_formats import open_audio

DROPOUT = Event(EventKind.DROPOUT, 0.5, 0.75)


@pytest.mark.parametrize(
    "line",
    [
        '{"event": [0.5, 1, 2]}',
        '{"event": ["dropout", 1, Infinity]}',
        '{"event": ["dropout", 1, NaN]}',
        '{"event": ["dropout", -1, 2]}',
        "[" * 5000,
    ],
    ids=["kind", "endless", "nan", "negative", "nested"],
)
def test_a_damaged_line_costs_only_itself(take, identity, line):
    begun = Take(str(take), f2seal.current_registration().id, b"a fresh nonce", Probe(), ())
    with Journal.begin(begun, identity.home) as journal, open_audio(take) as audio:
        journal.add_block(next(audio.blocks()).data)
        journal.add_event(DROPOUT)
    with next((identity.home / FOLDER).iterdir()).open("a") as file:
        file.write(line + "\n")
    f2seal.seal(take, identity)
    seal = f2seal.check(take).seal
    assert seal.coded_probe and [e for e in seal.events if e.kind == "dropout"] == [DROPOUT]
