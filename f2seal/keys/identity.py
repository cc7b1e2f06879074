"""The signer's identity: a name and an unlocked private key."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from f2seal.errors import F2SealError
from f2seal.keys.home import find_home
from f2seal.keys.keyfile import KeyFile, read_key_file, require_no_key_file, write_key_file
from f2seal.keys.registration import Registration, require_name
from f2seal.keys.revocation import FILE_NAME as REVOCATION_FILE
from f2seal.keys.revocation import Revocation
from f2seal.keys.store import current_registration, store_registration

if TYPE_CHECKING:
    from f2seal.replay.model import ReplayDetector
    from f2seal.speaker.model import SpeakerModel

Passphrase = str | Callable[[], str] | None
"""The passphrase, or a function that asks for it and is called only when it is needed."""


@dataclass(frozen=True)
class Identity:
    name: str
    home: Path
    key: Ed25519PrivateKey = field(repr=False)

    @property
    def public_key(self) -> bytes:
        return self.key.public_key().public_bytes_raw()


def create_identity(
    name: str, *, passphrase: Passphrase, home: str | os.PathLike[str] | None = None
) -> Identity:
    """Make a key, its registration and its revocation. `passphrase=None` leaves it unencrypted."""
    identity = Identity(require_name(name), find_home(home), Ed25519PrivateKey.generate())
    require_no_key_file(identity.home)
    write_key_file(_locked(identity, passphrase), identity.home)
    register(identity)
    # One that is already there belongs to a lost key, and may be the only way to revoke that.
    with suppress(FileExistsError):
        Revocation.sign(name, identity.key).save(identity.home / REVOCATION_FILE)
    return identity


def change_passphrase(identity: Identity, passphrase: Passphrase) -> None:
    """None stores the key unencrypted. Backups keep the passphrase that they were made under."""
    if read_key_file(identity.home).public_key != identity.public_key:
        raise F2SealError(f"{identity.home} holds another key. Nothing was changed.")
    write_key_file(_locked(identity, passphrase), identity.home, overwrite=True)


def own_revocation(
    *, passphrase: Passphrase = None, home: str | os.PathLike[str] | None = None
) -> Revocation:
    """The revocation made with the key, which needs no passphrase; if that is gone, a new one."""
    folder = find_home(home)
    key_file = read_key_file(folder)
    if (folder / REVOCATION_FILE).exists():
        revocation = Revocation.load(folder / REVOCATION_FILE)
        if revocation.public_key == key_file.public_key:
            return revocation
    return Revocation.sign(key_file.name, load_identity(passphrase=passphrase, home=folder).key)


def _locked(identity: Identity, passphrase: Passphrase) -> KeyFile:
    chosen = passphrase() if callable(passphrase) else passphrase
    if chosen == "":
        raise F2SealError("the passphrase is empty. Choose one, or use --no-passphrase.")
    return KeyFile.lock(identity.name, identity.key, chosen)


def load_identity(
    *, passphrase: Passphrase = None, home: str | os.PathLike[str] | None = None
) -> Identity:
    """Unlock the key. With no `passphrase`, an encrypted key takes F2SEAL_PASSPHRASE."""
    folder = find_home(home)
    key_file = read_key_file(folder)
    if callable(passphrase):
        passphrase = None if key_file.salt is None else passphrase()
    if passphrase is None:
        passphrase = os.environ.get("F2SEAL_PASSPHRASE")
    return Identity(key_file.name, folder, key_file.unlock(passphrase))


def register(identity: Identity, model: SpeakerModel | None = None) -> Registration:
    """Sign and keep a new registration, and make it the current one for the model's wearer.

    A new model keeps that wearer's replay detector.
    """
    detector = None
    if model:
        with suppress(F2SealError):  # a first enrolment, or one that replaces a damaged file
            detector = current_registration(wearer=model.wearer, home=identity.home).detector
    return _register(identity, model, detector)


def register_detector(
    identity: Identity, detector: ReplayDetector | None, *, wearer: str | None = None
) -> Registration:
    """Make a new current registration with this replay detector, and the same speaker model."""
    model = current_registration(wearer=wearer, home=identity.home).model
    return _register(identity, model, detector.to_bytes() if detector else None)


def _register(
    identity: Identity, model: SpeakerModel | None, detector: bytes | None
) -> Registration:
    registration = Registration.sign(identity.name, model, identity.key, detector)
    store_registration(registration, identity.home)
    return registration
