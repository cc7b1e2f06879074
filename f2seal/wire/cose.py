"""COSE_Sign1 with Ed25519 (RFC 9052): the envelope of all that f2seal signs."""

import hashlib
from collections.abc import Mapping

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from f2seal.wire import cbor
from f2seal.wire.cbor import Malformed
from f2seal_formats import frozen

PUBLIC_KEY_BYTES = 32
SIGNATURE_BYTES = 64

_SIGN1_TAG = b"\xd2"
_ALGORITHM, _CONTENT_TYPE, _KEY_ID = 1, 3, 4
_ED25519 = -19

# The y coordinates of the eight points of small order. Under such a key one signature fits many
# messages, so anyone could sign, and a timestamp over the signature would date nothing.
_PRIME = 2**255 - 19
_ORDER_8_Y = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_SMALL_ORDER_Y = {0, 1, _PRIME - 1, _ORDER_8_Y, _PRIME - _ORDER_8_Y}


class BadSignature(Malformed):
    """The signature does not match what it is said to sign."""


@frozen
class Verified:
    """A payload that the holder of `public_key` did sign. Only `Envelope.verify` makes one."""

    public_key: bytes
    payload: bytes
    digest: bytes


@frozen
class Envelope:
    """A message whose signature has not been checked."""

    content_type: str
    public_key: bytes
    unverified_payload: bytes
    signature: bytes
    attachments: Mapping[int, object]
    """The unprotected header: timestamps and countersignatures, which vouch for themselves."""

    @classmethod
    def sign(cls, payload: bytes, *, content_type: str, key: Ed25519PrivateKey) -> "Envelope":
        public_key = key.public_key().public_bytes_raw()
        signature = key.sign(_signed_bytes(content_type, public_key, payload))
        return cls(content_type, public_key, payload, signature, {})

    @classmethod
    def from_bytes(cls, data: bytes, *, content_type: str) -> "Envelope":
        if not data.startswith(_SIGN1_TAG):
            raise Malformed("it is not a COSE_Sign1 message")
        parts = cbor.expect(cbor.decode(data[1:]), list, "the message")
        if len(parts) != 4:
            raise Malformed("it is not a COSE_Sign1 message")
        protected = cbor.expect(parts[0], bytes, "the protected header")
        header = cbor.expect(cbor.decode(protected), dict, "the protected header")
        public_key = cbor.expect_bytes(header.get(_KEY_ID), "the key", size=PUBLIC_KEY_BYTES)
        if protected != _protected(content_type, public_key):
            raise Malformed("its header names another algorithm or kind of content")
        attachments = cbor.expect(parts[1], dict, "the unprotected header")
        for label in attachments:
            if cbor.expect(label, int, "an attachment's label") in header:
                raise Malformed("an attachment repeats a signed header")
        return cls(
            content_type,
            public_key,
            cbor.expect(parts[2], bytes, "the payload"),
            cbor.expect_bytes(parts[3], "the signature", size=SIGNATURE_BYTES),
            attachments,
        )

    def to_bytes(self) -> bytes:
        protected = _protected(self.content_type, self.public_key)
        parts = [protected, dict(self.attachments), self.unverified_payload, self.signature]
        return _SIGN1_TAG + cbor.encode(parts)

    @property
    def signed_bytes(self) -> bytes:
        return _signed_bytes(self.content_type, self.public_key, self.unverified_payload)

    @property
    def digest(self) -> bytes:
        """Names what was signed, and stays the same when attachments are added."""
        return hashlib.sha256(self.signed_bytes).digest()

    def verify(self) -> Verified:
        if int.from_bytes(self.public_key, "little") % 2**255 % _PRIME in _SMALL_ORDER_Y:
            raise BadSignature("its key is one that anyone can sign with")
        try:
            key = Ed25519PublicKey.from_public_bytes(self.public_key)
            key.verify(self.signature, self.signed_bytes)
        except InvalidSignature:
            raise BadSignature("its signature does not match its contents") from None
        return Verified(self.public_key, self.unverified_payload, self.digest)


def _protected(content_type: str, public_key: bytes) -> bytes:
    return cbor.encode({_ALGORITHM: _ED25519, _CONTENT_TYPE: content_type, _KEY_ID: public_key})


def _signed_bytes(content_type: str, public_key: bytes, payload: bytes) -> bytes:
    return cbor.encode(["Signature1", _protected(content_type, public_key), b"", payload])
