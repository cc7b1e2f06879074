"""A countersignature: someone's signed word that they held a sealed recording."""

from datetime import datetime

from f2seal.wire import cbor, times
from f2seal.wire.statement import DIGEST_BYTES, MAX_BLOCKS, require_notes, stretches_within
from f2seal_formats import frozen

CONTENT_TYPE = "application/vnd.f2seal.countersignature+cbor"
VERSION = 1

_KEYS = {"version", "registration", "time", "seal", "held", "notes", "earlier"}


@frozen
class Countersignature:
    registration_id: bytes
    time: datetime
    seal_id: bytes
    held: tuple[range, ...]
    """The blocks that the countersigner had, so that their word on an excerpt covers no more."""
    notes: tuple[str, ...]
    earlier: bytes | None
    """The id of the countersignature before this one."""

    def to_bytes(self) -> bytes:
        fields = {
            "version": VERSION,
            "registration": self.registration_id,
            "time": times.time_to_cbor(self.time),
            "seal": self.seal_id,
            "held": [[blocks.start, blocks.stop] for blocks in self.held],
            "notes": list(self.notes),
        }
        return cbor.encode(fields | ({"earlier": self.earlier} if self.earlier else {}))

    @classmethod
    def from_bytes(cls, payload: bytes) -> "Countersignature":
        fields = cbor.decode(payload)
        cbor.expect_version(fields, "a countersignature", version=VERSION)
        cbor.expect_map(fields, "it", keys=_KEYS)

        def digest(key: str) -> bytes:
            return cbor.expect_bytes(fields.get(key), f"its {key} id", size=DIGEST_BYTES)

        return cls(
            registration_id=digest("registration"),
            time=times.time_from_cbor(fields.get("time")),
            seal_id=digest("seal"),
            held=stretches_within(fields.get("held"), range(MAX_BLOCKS), "the held blocks"),
            notes=require_notes(cbor.expect(fields.get("notes"), list, "the notes")),
            earlier=digest("earlier") if "earlier" in fields else None,
        )
