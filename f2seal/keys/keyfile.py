"""The file that holds the private key, encrypted under a passphrase unless the user opted out."""

import json
import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from f2seal.errors import F2SealError

FILE_NAME = "identity.json"

# PKCS #8 as cryptography writes it stretches a passphrase too little to slow down guessing.
_CIPHER = "scrypt-32768-8-3+chacha20-poly1305"
_SALT_BYTES = 16
_NONCE = bytes(12)  # a fresh salt gives a fresh key, which encrypts one message


@dataclass(frozen=True)
class KeyFile:
    name: str
    public_key: bytes
    secret: bytes = field(repr=False)
    salt: bytes | None

    @property
    def encrypted(self) -> bool:
        return self.salt is not None

    @classmethod
    def lock(cls, name: str, key: Ed25519PrivateKey, passphrase: str | None) -> "KeyFile":
        public_key, secret = key.public_key().public_bytes_raw(), key.private_bytes_raw()
        if passphrase is None:
            return cls(name, public_key, secret, None)
        salt = os.urandom(_SALT_BYTES)
        cipher = ChaCha20Poly1305(_stretch(passphrase, salt))
        return cls(name, public_key, cipher.encrypt(_NONCE, secret, public_key), salt)

    def unlock(self, passphrase: str | None) -> Ed25519PrivateKey:
        secret = self.secret
        if self.salt is not None:
            if passphrase is None:
                raise F2SealError("the key needs its passphrase. Set F2SEAL_PASSPHRASE.")
            cipher = ChaCha20Poly1305(_stretch(passphrase, self.salt))
            try:
                secret = cipher.decrypt(_NONCE, secret, self.public_key)
            except InvalidTag:
                raise F2SealError("wrong passphrase. Nothing was changed.") from None
        if len(secret) == 32:
            key = Ed25519PrivateKey.from_private_bytes(secret)
            if key.public_key().public_bytes_raw() == self.public_key:
                return key
        raise F2SealError(f"{FILE_NAME} is damaged. Restore it from a backup.")


def require_no_key_file(home: Path) -> None:
    if (home / FILE_NAME).exists():
        raise F2SealError(
            f"{home} already holds an identity, and it is never overwritten. "
            "For a second one, set F2SEAL_HOME to another folder."
        )


def write_key_file(key_file: KeyFile, home: Path, *, overwrite: bool = False) -> None:
    from f2seal_formats import atomic_write

    fields = {
        "name": key_file.name,
        "public_key": key_file.public_key.hex(),
        "private_key": key_file.secret.hex(),
        "cipher": None if key_file.salt is None else _CIPHER,
        "salt": None if key_file.salt is None else key_file.salt.hex(),
    }
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with atomic_write(home / FILE_NAME, overwrite=overwrite, mode=0o600) as file:
        file.write(json.dumps(fields, indent=2).encode())


def read_key_file(home: Path) -> KeyFile:
    path = home / FILE_NAME
    if not path.exists():
        raise F2SealError(f"{home} holds no identity. Run `f2seal init --name NAME` first.")
    try:
        fields = json.loads(path.read_bytes())
        if fields["cipher"] not in (None, _CIPHER):
            raise F2SealError(f"{path} is encrypted in a way that this f2seal does not know.")
        return KeyFile(
            name=str(fields["name"]),
            public_key=bytes.fromhex(fields["public_key"]),
            secret=bytes.fromhex(fields["private_key"]),
            salt=bytes.fromhex(fields["salt"]) if fields["cipher"] else None,
        )
    except (KeyError, TypeError, ValueError):
        raise F2SealError(f"{path} is damaged. Restore it from a backup.") from None


def _stretch(passphrase: str, salt: bytes) -> bytes:
    # Keyboards differ in how they compose accents.
    typed = unicodedata.normalize("NFC", passphrase).encode(errors="surrogatepass")
    return Scrypt(salt=salt, length=32, n=32768, r=8, p=3).derive(typed)
