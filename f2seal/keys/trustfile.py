"""A file handed to `trust`, told by what it holds rather than by its name."""

import os
from pathlib import Path

from f2seal.errors import F2SealError
from f2seal.keys import revocation
from f2seal.keys.certificates import Root, read_pem_or_der, read_roots
from f2seal.keys.registration import Registration
from f2seal.keys.revocation import Revocation

_COSE_SIGN1 = b"\xd2\x84"
_DER_SEQUENCE = b"\x30"
_HEADER_BYTES = 64  # enough to reach the content type


def read_trust_file(path: str | os.PathLike[str]) -> Registration | Revocation | list[Root]:
    if not Path(path).is_file():
        raise F2SealError(f"{path}: there is no such file.")
    with Path(path).open("rb") as file:
        head = file.read(_HEADER_BYTES)
    if revocation.CONTENT_TYPE.encode() in head:
        return Revocation.load(path)
    if head.startswith(_COSE_SIGN1) or Path(path).suffix == ".f2reg":
        return Registration.load(path)
    if not head.startswith(_DER_SEQUENCE) and b"-----BEGIN" not in read_pem_or_der(path):
        raise F2SealError(f"{path} is not a registration, a revocation or a certificate.")
    return read_roots(path)
