"""A revocation: a key's own signed word that it is no longer to be believed."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from f2seal.errors import F2SealError
from f2seal.keys.registration import require_name
from f2seal.wire import cbor
from f2seal.wire.cose import Envelope

CONTENT_TYPE = "application/vnd.f2seal.revocation+cbor"
VERSION = 1
MAX_REVOCATION_BYTES = 4096
FILE_NAME = "revocation.f2rev"


@dataclass(frozen=True)
class Revocation:
    """It states no date: it may be made years ahead, or by a thief, who would choose a late one."""

    name: str
    public_key: bytes
    encoded: bytes = field(repr=False)

    @classmethod
    def sign(cls, name: str, key: Ed25519PrivateKey) -> Revocation:
        payload = cbor.encode({"version": VERSION, "name": name})
        return cls.from_bytes(Envelope.sign(payload, content_type=CONTENT_TYPE, key=key).to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> Revocation:
        if len(data) > MAX_REVOCATION_BYTES:
            raise cbor.Malformed("it is too large")
        envelope = Envelope.from_bytes(data, content_type=CONTENT_TYPE)
        if envelope.attachments:
            raise cbor.Malformed("it has unsigned parts")
        signed = envelope.verify()
        fields = cbor.decode(signed.payload)
        cbor.expect_version(fields, "it", version=VERSION)
        cbor.expect_map(fields, "it", keys={"version", "name"})
        name = require_name(cbor.expect(fields.get("name"), str, "the name"))
        return cls(name, signed.public_key, data)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Revocation:
        try:
            if not Path(path).is_file():
                raise F2SealError("there is no such file")
            with Path(path).open("rb") as file:
                return cls.from_bytes(file.read(MAX_REVOCATION_BYTES + 1))
        except F2SealError as error:
            reason = str(error).rstrip(".")
            raise F2SealError(f"{path}: not a usable revocation: {reason}.") from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """To a new file that only its owner reads: whoever has it can revoke the key."""
        from f2seal_formats import atomic_write

        with atomic_write(path, mode=0o600) as file:
            file.write(self.encoded)
