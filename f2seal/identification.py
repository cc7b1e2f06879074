"""Naming the speaker of a recording, from among enrolled people."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from f2seal.capture import open_capture
from f2seal.errors import F2SealError
from f2seal.keys.registration import Registration
from f2seal.progress import Progress, unreported
from f2seal.recording import StrPath
from f2seal.speaker.findings import SpeakerStatus
from f2seal.speaker.lineup import Lineup, choose
from f2seal.speaker.model import SpeakerModel


@dataclass(frozen=True)
class Candidate:
    """`score` is above zero where the speech is more like this wearer's than like a stranger's.

    It is None where there was too little speech, or no probe. `speaker` is what sealing under
    this registration would find.
    """

    wearer: str
    signer: str
    fingerprint: str
    score: float | None
    speaker: SpeakerStatus
    engine: str


@dataclass(frozen=True)
class Identification:
    """`named` is None if it was none of them, or cannot be told. Candidates go best first."""

    path: str
    named: Candidate | None
    candidates: tuple[Candidate, ...]

    def to_json(self) -> dict[str, object]:
        return asdict(self)


def identify(
    path: StrPath,
    registrations: Iterable[Registration | StrPath],
    *,
    progress: Progress = unreported,
) -> Identification:
    """Which of these registrations' wearers speaks in a capture. It checks no seal."""
    enrolled = _enrolled(registrations)
    lineup = Lineup([model for _, model in enrolled])
    with open_capture(path, "Listening", progress) as capture:
        matches = lineup.hear(capture.blocks, capture.rate_hz, capture.nonce)
    candidates = [
        Candidate(
            model.wearer, given.name, given.fingerprint, match.likeness, match.status, model.engine
        )
        for (given, model), match in zip(enrolled, matches, strict=True)
    ]
    best = choose(matches, [(given.public_key, model.wearer) for given, model in enrolled])
    ranked = sorted(candidates, key=lambda c: (c.score is None, -(c.score or 0)))
    return Identification(str(path), None if best is None else candidates[best], tuple(ranked))


def _enrolled(
    registrations: Iterable[Registration | StrPath],
) -> list[tuple[Registration, SpeakerModel]]:
    by_id = {}
    for given in registrations:
        registration = given if isinstance(given, Registration) else Registration.load(given)
        if registration.model is None:
            name = registration.fingerprint if given is registration else given
            raise F2SealError(f"{name}: no wearer is enrolled in it.")
        by_id[registration.id] = registration, registration.model
    if not by_id:
        raise F2SealError("name the registrations of the people to choose from.")
    return list(by_id.values())
