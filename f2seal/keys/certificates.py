"""X.509 certificates, as people save them: PEM in any text encoding, or DER."""

from __future__ import annotations

import codecs
import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from f2seal.errors import F2SealError
from f2seal.keys.registration import fingerprint_of

MAX_FILE_BYTES = 4 << 20


@dataclass(frozen=True)
class Root:
    """The self-signed certificate that a timestamp authority's own leads up to."""

    encoded: bytes = field(repr=False)

    @property
    def id(self) -> bytes:
        return hashlib.sha256(self.encoded).digest()

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.id)

    @property
    def certificate(self) -> x509.Certificate:
        return x509.load_der_x509_certificate(self.encoded)

    @property
    def name(self) -> str:
        return name_of(self.certificate)


def name_of(certificate: x509.Certificate) -> str:
    common = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    return str(common[0].value) if common else certificate.subject.rfc4514_string()


def read_roots(path: str | os.PathLike[str]) -> list[Root]:
    """The roots among a file's certificates."""
    certificates = read_certificates(path)
    roots = [Root(c.public_bytes(Encoding.DER)) for c in certificates if c.issuer == c.subject]
    if not roots:
        issuer = certificates[-1].issuer.rfc4514_string()
        raise F2SealError(f"{path} holds no root certificate. Get that of its issuer, {issuer}.")
    return list(dict.fromkeys(roots))


def read_certificates(path: str | os.PathLike[str]) -> list[x509.Certificate]:
    data = read_pem_or_der(path)
    try:
        if b"-----BEGIN" in data:
            return x509.load_pem_x509_certificates(data)
        return [x509.load_der_x509_certificate(data)]
    except (ValueError, x509.InvalidVersion):
        raise F2SealError(f"{path} holds no readable certificate, in PEM or DER.") from None


def read_pem_or_der(path: str | os.PathLike[str]) -> bytes:
    if Path(path).stat().st_size > MAX_FILE_BYTES or not Path(path).is_file():
        raise F2SealError(f"{path} is not a certificate or key file.")
    data = Path(path).read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell's > writes
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)
