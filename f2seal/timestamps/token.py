"""Verifying a timestamp token offline, as of the time that it states."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding
from rfc3161_client import (
    TimeStampResponse,
    VerificationError,
    VerifierBuilder,
    decode_timestamp_response,
)

from f2seal.errors import F2SealError
from f2seal.keys.certificates import Root, name_of
from f2seal.timestamps.der import as_response

_UNREADABLE = (
    ValueError,
    TypeError,
    KeyError,
    UnsupportedAlgorithm,
    x509.DuplicateExtension,
    x509.InvalidVersion,
    x509.UnsupportedGeneralNameType,
)


class BadToken(F2SealError):
    """A token that is damaged, forged, or for something else."""


@dataclass(frozen=True)
class Token:
    """A token that its certificate's key did sign. Without a `root`, anyone could have made it."""

    at: datetime
    authority: str
    root: Root | None
    nonce: int | None


def verify_token(token: bytes, message: bytes, roots: Iterable[Root]) -> Token:
    try:
        response = decode_timestamp_response(as_response(token))
        certificate = _signing_certificate(response)
        _require_signed_by(certificate, token, message)
        root = next((root for root in roots if _holds(response, message, root.certificate)), None)
        return Token(
            response.tst_info.gen_time, name_of(certificate), root, response.tst_info.nonce
        )
    except _UNREADABLE as error:
        raise BadToken("it is not a readable RFC 3161 token") from error


def _signing_certificate(response: TimeStampResponse) -> x509.Certificate:
    (signer,) = response.signed_data.signer_infos
    # Exactly one, or the certificate that is examined might not be the one that signed.
    (certificate,) = (
        certificate
        for certificate in map(x509.load_der_x509_certificate, response.signed_data.certificates)
        if certificate.serial_number == signer.serial_number
    )
    return certificate


def _require_signed_by(certificate: x509.Certificate, token: bytes, message: bytes) -> None:
    """Everything but who issued the certificate.

    The library verifies only up to a root. So that a broken token is told from an unknown
    authority's, the certificate is issued again under a throwaway root, which confers no trust.
    """
    key = Ed25519PrivateKey.generate()
    issued = x509.CertificateBuilder(
        issuer_name=certificate.issuer,
        not_valid_before=certificate.not_valid_before_utc,
        not_valid_after=certificate.not_valid_after_utc,
    )
    root = (
        issued.subject_name(certificate.issuer)
        .serial_number(x509.random_serial_number())
        .public_key(key.public_key())
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .sign(key, None)
    )
    copy = (
        issued.subject_name(x509.Name.from_rfc4514_string("CN=stand-in"))
        .serial_number(certificate.serial_number)
        .public_key(certificate.public_key())
    )
    for extension in certificate.extensions:
        if isinstance(extension.value, x509.ExtendedKeyUsage):
            copy = copy.add_extension(extension.value, extension.critical)
    response = as_response(token, [copy.sign(key, None).public_bytes(Encoding.DER)])
    if not _holds(decode_timestamp_response(response), message, root):
        raise BadToken("it is for something else, or was not signed by a timestamp authority")


def _holds(response: TimeStampResponse, message: bytes, root: x509.Certificate) -> bool:
    try:
        return VerifierBuilder(roots=[root]).build().verify_message(response, message)
    except VerificationError:
        return False
