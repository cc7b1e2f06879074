"""A registration: a self-signed name and key, with any speaker model and replay detector."""

from __future__ import annotations

import hashlib
import os
import stat
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from f2seal.errors import F2SealError
from f2seal.wire import cbor, times
from f2seal.wire.cose import Envelope
from f2seal_formats import frozen, unshown

if TYPE_CHECKING:
    from f2seal.speaker.model import SpeakerModel

CONTENT_TYPE = "application/vnd.f2seal.registration+cbor"
VERSION = 1
MAX_REGISTRATION_BYTES = 112 << 20
MAX_NAME_CHARACTERS = 200


def fingerprint_of(registration_id: bytes) -> str:
    """The first 128 bits of an id, in groups that can be read aloud."""
    return registration_id[:16].hex("-", 2)


def require_name(name: str) -> str:
    if not name.strip() or len(name) > MAX_NAME_CHARACTERS:
        raise F2SealError(f"a name needs 1 to {MAX_NAME_CHARACTERS} characters.")
    if name != name.encode(errors="replace").decode():
        raise F2SealError("the name is not valid Unicode text.")
    return name


@frozen
class Registration:
    """A registration whose self-signature holds. Its name and rates are its owner's claims."""

    id: bytes
    name: str
    public_key: bytes
    created: datetime
    model: SpeakerModel | None = unshown()
    encoded: bytes = unshown()
    detector: bytes | None = unshown(default=None)
    """The replay detector. It is parsed only to be run, so no verdict depends on its content."""

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.id)

    @property
    def wearer(self) -> str | None:
        return self.model.wearer if self.model else None

    @classmethod
    def sign(
        cls,
        name: str,
        model: SpeakerModel | None,
        key: Ed25519PrivateKey,
        detector: bytes | None = None,
    ) -> Registration:
        fields = {"version": VERSION, "name": name, "time": times.time_to_cbor(times.now())}
        if model:
            fields["speaker"] = model.to_cbor()
        if detector is not None:
            fields["replay"] = detector
        envelope = Envelope.sign(cbor.encode(fields), content_type=CONTENT_TYPE, key=key)
        return cls.from_bytes(envelope.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> Registration:
        if len(data) > MAX_REGISTRATION_BYTES:
            raise cbor.Malformed(f"it is larger than {MAX_REGISTRATION_BYTES >> 20} MiB")
        envelope = Envelope.from_bytes(data, content_type=CONTENT_TYPE)
        if envelope.attachments:
            raise cbor.Malformed("it has unsigned parts")
        signed = envelope.verify()
        fields = cbor.decode(signed.payload)
        cbor.expect_version(fields, "it", version=VERSION)
        cbor.expect_map(fields, "it", keys={"version", "name", "time", "speaker", "replay"})
        model = None
        if "speaker" in fields:
            from f2seal.speaker.model import SpeakerModel

            model = SpeakerModel.from_cbor(fields["speaker"])
        return cls(
            id=hashlib.sha256(data).digest(),
            name=require_name(cbor.expect(fields.get("name"), str, "the name")),
            public_key=signed.public_key,
            created=times.time_from_cbor(fields.get("time")),
            model=model,
            encoded=data,
            detector=cbor.expect(fields["replay"], bytes, "the replay detector")
            if "replay" in fields
            else None,
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Registration:
        if not stat.S_ISREG(Path(path).stat().st_mode):
            raise F2SealError(f"{path}: not a usable registration: it is not a file.")
        with Path(path).open("rb") as file:
            data = file.read(MAX_REGISTRATION_BYTES + 1)
        try:
            return cls.from_bytes(data)
        except F2SealError as error:
            reason = str(error).rstrip(".")
            raise F2SealError(f"{path}: not a usable registration: {reason}.") from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file to hand out. It replaces nothing but a registration of the same key."""
        from f2seal_formats import atomic_write

        target = Path(path)
        if target.exists():
            try:
                existing = Registration.load(target)
            except F2SealError:
                raise F2SealError(
                    f"{target} exists and is not a registration. Nothing was changed."
                ) from None
            if existing.public_key != self.public_key:
                raise F2SealError(f"{target} is another key's registration. Nothing was changed.")
        with atomic_write(target, overwrite=True) as file:
            file.write(self.encoded)
