"""The trust store: the registrations and timestamp roots that a user added, and the keys doubted.

One file per entry, so that two commands at once cannot lose each other's change.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from f2seal.errors import DamagedTrustStore, F2SealError
from f2seal.keys.home import find_home
from f2seal.keys.registration import Registration, fingerprint_of
from f2seal.wire import times
from f2seal_formats import frozen

if TYPE_CHECKING:
    from f2seal.keys.certificates import Root


@frozen
class Signer:
    """Who a registration is for. Kept beside it, so that listing reads no speaker model."""

    registration_id: bytes
    name: str
    public_key: bytes
    wearer: str | None

    @classmethod
    def of(cls, registration: Registration) -> Signer:
        return cls(registration.id, registration.name, registration.public_key, registration.wearer)

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.registration_id)


@frozen
class RevokedKey:
    public_key: bytes
    name: str
    doubted_from: datetime | None
    """Seals that a trusted authority stamped before this stay valid. None doubts them all."""

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.public_key)

    def spares(self, stamped_at: datetime | None) -> bool:
        return bool(stamped_at and self.doubted_from and stamped_at < self.doubted_from)


class TrustStore:
    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self.folder = find_home(home) / "trust"

    def add(self, *registrations: Registration) -> None:
        """Adds none if any has a speaker model that `check` would refuse to run."""
        for registration in registrations:
            _require_runnable(registration)
        for registration in registrations:
            self._keep(registration)

    def _keep(self, registration: Registration) -> None:
        card = {
            "name": registration.name,
            "public_key": registration.public_key.hex(),
            "wearer": registration.wearer,
        }
        self._write(self._path("signers", registration.id, ".f2reg"), registration.encoded)
        self._write(self._path("signers", registration.id, ".json"), _to_json(card))

    def add_root(self, root: Root) -> None:
        self._write(self._path("roots", root.id, ".der"), root.encoded)

    def revoke(self, key: RevokedKey) -> None:
        """Doubt every registration of a key. Revoking it again replaces the date."""
        at = key.doubted_from
        if at and at > times.now():
            raise F2SealError(
                "the date is in the future, and a thief could get seals stamped until then. "
                "Give the last moment at which the key was surely safe."
            )
        fields = {"name": key.name, "doubted_from": at and times.time_to_cbor(at)}
        self._write(self._path("revoked", key.public_key, ".json"), _to_json(fields))

    def remove(self, entry: Signer | Root | RevokedKey) -> None:
        """Removing a signer leaves any revocation of their key in force."""
        if isinstance(entry, Signer):
            self._path("signers", entry.registration_id, ".json").unlink()
            self._path("signers", entry.registration_id, ".f2reg").unlink(missing_ok=True)
        elif isinstance(entry, RevokedKey):
            self._path("revoked", entry.public_key, ".json").unlink()
        else:
            self._path("roots", entry.id, ".der").unlink()

    def registration(self, registration_id: bytes) -> Registration | None:
        if not self._path("signers", registration_id, ".json").exists():
            return None
        path = self._path("signers", registration_id, ".f2reg")
        with _reading(path):
            registration = Registration.load(path)
            if registration.id != registration_id:
                raise ValueError
        return registration

    def revocation(self, public_key: bytes) -> RevokedKey | None:
        path = self._path("revoked", public_key, ".json")
        return _revoked_key(path) if path.exists() else None

    def signers(self) -> list[Signer]:
        return [_signer(path) for path in self._entries("signers", ".json")]

    def roots(self) -> list[Root]:
        return [_root(path) for path in self._entries("roots", ".der")]

    def revoked_keys(self) -> list[RevokedKey]:
        return [_revoked_key(path) for path in self._entries("revoked", ".json")]

    def _path(self, kind: str, name: bytes, suffix: str) -> Path:
        return self.folder / kind / f"{name.hex()}{suffix}"

    def _entries(self, kind: str, suffix: str) -> list[Path]:
        # Not glob, which takes a folder that cannot be read for an empty one.
        folder = self.folder / kind
        paths = folder.iterdir() if folder.exists() else ()
        return sorted(p for p in paths if p.suffix == suffix and not p.name.startswith("."))

    def _write(self, path: Path, data: bytes) -> None:
        from f2seal_formats import atomic_write

        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path, overwrite=True) as file:
            file.write(data)


def _require_runnable(registration: Registration) -> None:
    if registration.model is None:
        return
    from f2seal.speaker.trial import try_out

    try:
        try_out(registration.model)
    except F2SealError as error:
        raise F2SealError(f"{registration.fingerprint}: {error} Nothing was added.") from error


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (F2SealError, OSError, KeyError, TypeError, ValueError) as error:
        raise DamagedTrustStore(
            f"{path}, in your trust store, cannot be read. Restore it, or add or revoke it again."
        ) from error


def _to_json(fields: object) -> bytes:
    import json  # here and below, since a check against an empty store needs none

    return json.dumps(fields).encode()


def _read_json(path: Path) -> Any:
    import json

    return json.loads(path.read_bytes())


def _signer(path: Path) -> Signer:
    with _reading(path):
        card = _read_json(path)
        key = bytes.fromhex(card["public_key"])
        return Signer(bytes.fromhex(path.stem), str(card["name"]), key, card["wearer"])


def _revoked_key(path: Path) -> RevokedKey:
    with _reading(path):
        fields = _read_json(path)
        at = fields["doubted_from"]
        doubted_from = None if at is None else times.time_from_cbor(at)
        return RevokedKey(bytes.fromhex(path.stem), str(fields["name"]), doubted_from)


def _root(path: Path) -> Root:
    from f2seal.keys.certificates import read_roots

    with _reading(path):
        (root,) = read_roots(path)
        if root.id.hex() != path.stem:
            raise ValueError
        return root
