"""Who signs a C2PA manifest: the user's own certificate, or one made for their f2seal key."""

import os
from dataclasses import dataclass, field
from datetime import timedelta

import c2pa
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.x509.oid import ExtendedKeyUsageOID

from f2seal.errors import F2SealError
from f2seal.keys.certificates import read_certificates, read_pem_or_der
from f2seal.keys.identity import Identity
from f2seal.recording import StrPath
from f2seal.wire import times
from f2seal_formats import atomic_write

FILE_NAME = "c2pa.pem"

_Key = Ed25519PrivateKey | ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey
_CURVES = {
    "secp256r1": (c2pa.C2paSigningAlg.ES256, hashes.SHA256()),
    "secp384r1": (c2pa.C2paSigningAlg.ES384, hashes.SHA384()),
    "secp521r1": (c2pa.C2paSigningAlg.ES512, hashes.SHA512()),
}
_LIFETIME = timedelta(days=50 * 365)  # a manifest with no timestamp expires with its certificate
_NAME_BYTES = 64  # X.509's limit


@dataclass(frozen=True)
class ContentSigner:
    chain: tuple[x509.Certificate, ...]
    """The signer's certificate first."""
    key: _Key = field(repr=False)

    @classmethod
    def made_for(cls, identity: Identity) -> "ContentSigner":
        """A certificate for the f2seal key itself, so that there is no second secret to guard."""
        path = identity.home / FILE_NAME
        if not path.exists() or not _certifies(read_certificates(path)[0], identity.key):
            with atomic_write(path, overwrite=True) as file:
                file.write(_pem(_issue(identity)))
        return cls(tuple(read_certificates(path)), identity.key)

    @classmethod
    def load(
        cls, certificates: StrPath, key: StrPath, *, passphrase: str | None = None
    ) -> "ContentSigner":
        """With no `passphrase`, an encrypted key takes F2SEAL_C2PA_PASSPHRASE."""
        private = _read_key(key, passphrase or os.environ.get("F2SEAL_C2PA_PASSPHRASE"))
        chain = sorted(read_certificates(certificates), key=lambda c: not _certifies(c, private))
        if not _certifies(chain[0], private):
            raise F2SealError(f"no certificate in {certificates} is for the key in {key}.")
        return cls(tuple(chain), private)

    def open(self) -> c2pa.Signer:
        algorithm = c2pa.C2paSigningAlg.ED25519
        if isinstance(self.key, ec.EllipticCurvePrivateKey):
            algorithm = _CURVES[self.key.curve.name][0]
        elif isinstance(self.key, rsa.RSAPrivateKey):
            algorithm = c2pa.C2paSigningAlg.PS256
        issued = [c for c in self.chain if c is self.chain[0] or c.issuer != c.subject]
        return c2pa.Signer.from_callback(self._sign, algorithm, _pem(issued).decode())

    def _sign(self, data: bytes) -> bytes:
        if isinstance(self.key, ec.EllipticCurvePrivateKey):
            return self.key.sign(data, ec.ECDSA(_CURVES[self.key.curve.name][1]))
        if isinstance(self.key, rsa.RSAPrivateKey):
            pss = padding.PSS(padding.MGF1(hashes.SHA256()), padding.PSS.DIGEST_LENGTH)
            return self.key.sign(data, pss, hashes.SHA256())
        return self.key.sign(data)


def _read_key(path: StrPath, passphrase: str | None) -> _Key:
    data = read_pem_or_der(path)
    pem = b"-----BEGIN" in data
    load = serialization.load_pem_private_key if pem else serialization.load_der_private_key
    try:
        key = load(data, passphrase.encode() if passphrase else None)
    except TypeError:
        advice = "is not encrypted. Unset" if passphrase else "is encrypted. Set"
        raise F2SealError(f"{path} {advice} F2SEAL_C2PA_PASSPHRASE.") from None
    except (ValueError, UnsupportedAlgorithm):
        raise F2SealError(f"{path} holds no private key, or the passphrase is wrong.") from None
    if isinstance(key, (Ed25519PrivateKey, rsa.RSAPrivateKey)) or (
        isinstance(key, ec.EllipticCurvePrivateKey) and key.curve.name in _CURVES
    ):
        return key
    raise F2SealError(f"{path}: C2PA takes Ed25519, RSA, P-256, P-384 and P-521 keys only.")


def _certifies(certificate: x509.Certificate, key: _Key) -> bool:
    return certificate.public_key() == key.public_key()


def _issue(identity: Identity) -> list[x509.Certificate]:
    """C2PA refuses a self-signed certificate, so a root is made, used once, and its key dropped."""
    root_key, start = Ed25519PrivateKey.generate(), times.now() - timedelta(days=1)
    root_name = _name(f"f2seal home-made root {identity.public_key[:4].hex()}")
    issued = x509.CertificateBuilder(
        issuer_name=root_name, not_valid_before=start, not_valid_after=start + _LIFETIME
    ).add_extension(
        x509.AuthorityKeyIdentifier.from_issuer_public_key(root_key.public_key()), False
    )

    def certify(name: x509.Name, key: Ed25519PrivateKey, *, ca: bool) -> x509.CertificateBuilder:
        usage = x509.KeyUsage(not ca, False, False, False, False, ca, False, False, False)
        return (
            issued.subject_name(name)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .add_extension(x509.BasicConstraints(ca=ca, path_length=None), True)
            .add_extension(usage, True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        )

    purpose = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.EMAIL_PROTECTION])
    leaf = certify(_name(identity.name), identity.key, ca=False).add_extension(purpose, False)
    return [leaf.sign(root_key, None), certify(root_name, root_key, ca=True).sign(root_key, None)]


def _name(text: str) -> x509.Name:
    short = text.encode()[:_NAME_BYTES].decode(errors="ignore")
    parts = (x509.NameOID.ORGANIZATION_NAME, x509.NameOID.COMMON_NAME)
    return x509.Name([x509.NameAttribute(part, short) for part in parts])


def _pem(certificates: list[x509.Certificate]) -> bytes:
    return b"".join(c.public_bytes(serialization.Encoding.PEM) for c in certificates)
