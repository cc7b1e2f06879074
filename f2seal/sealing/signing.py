"""From a full draft to a seal stream: the part that `seal` and the recorder share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from f2seal.checking.findings import TimeFinding
from f2seal.checking.time import verify_time
from f2seal.errors import F2SealError, TimestampError
from f2seal.keys.identity import Identity
from f2seal.keys.registration import Registration
from f2seal.keys.store import current_registration
from f2seal.keys.trust import Trust
from f2seal.sealing.draft import Draft
from f2seal.wire.statement import Statement

if TYPE_CHECKING:
    from f2seal.timestamps.authority import Authority


@dataclass(frozen=True)
class Signed:
    seal_id: bytes
    time: TimeFinding
    remarks: tuple[str, ...]


def signing_registration(identity: Identity, wearer: str | None) -> Registration:
    registration = current_registration(wearer=wearer, home=identity.home)
    if registration.public_key != identity.public_key:
        raise F2SealError(f"the current registration in {identity.home} is for another key.")
    return registration


def authority_of(tsa: str | Authority | None) -> Authority | None:
    if not tsa:
        return None
    from f2seal.timestamps.authority import Authority

    return Authority.of(tsa)


def sign_draft(
    draft: Draft,
    statement: Statement,
    identity: Identity,
    authority: Authority | None,
    trust: Trust,
    stream: BinaryIO,
) -> Signed:
    """Append the seal to `stream`. An authority that fails costs only the timestamp."""
    remarks = []
    if trust.revocation(identity.public_key):
        remarks.append("your key is revoked, so this seal will be unproven")
    envelope = draft.sign(statement, identity)
    try:
        envelope = authority.stamp(envelope) if authority else envelope
    except TimestampError as error:
        remarks.append(f"it has no timestamp: {error} `f2seal stamp` adds one later")
    time, _ = verify_time(envelope, statement.time, trust)
    draft.write(envelope, stream)
    return Signed(envelope.digest, time, tuple(remarks))
