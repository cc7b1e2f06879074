"""The signer question: who sealed it?"""

from f2seal.checking.findings import SignerFinding, SignerStatus
from f2seal.checking.problems import Code, Problem
from f2seal.keys.registration import fingerprint_of
from f2seal.keys.trust import Trust
from f2seal.wire.stream import Seal


def identify_signer(seal: Seal, trust: Trust) -> tuple[SignerFinding, list[Problem]]:
    fingerprint = fingerprint_of(seal.statement.registration_id)
    trusted = trust.lookup(seal.statement.registration_id)
    if trusted is None:
        message = (
            "Anyone could have made this seal. Get the signer's registration, confirm its "
            "fingerprint with them, and pass it with --registration."
        )
        finding = SignerFinding(SignerStatus.UNKNOWN, fingerprint)
        return finding, [Problem(Code.SIGNER_UNKNOWN, message)]
    if trusted.registration.public_key != seal.public_key:
        message = "The seal names a trusted registration, but another key signed it."
        return SignerFinding(SignerStatus.INVALID), [Problem(Code.SIGNER_WRONG_KEY, message)]
    registration, source = trusted.registration, trusted.source
    return SignerFinding(SignerStatus.TRUSTED, fingerprint, registration, source), []
