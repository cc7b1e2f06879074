"""The signer question: who sealed it?"""

from f2seal.checking.findings import SignerFinding, SignerStatus, TimeFinding, TimeStatus
from f2seal.checking.problems import Code, Problem
from f2seal.keys.registration import fingerprint_of
from f2seal.keys.trust import Trust
from f2seal.keys.truststore import RevokedKey
from f2seal.wire.times import time_to_words


def identify_signer(
    public_key: bytes, registration_id: bytes, time: TimeFinding, trust: Trust
) -> tuple[SignerFinding, list[Problem]]:
    """For a valid signature by `public_key` that names a registration."""
    trusted = trust.lookup(registration_id)
    if trusted and trusted.registration.public_key != public_key:
        message = "The seal names a trusted registration, but another key signed it."
        return SignerFinding(SignerStatus.INVALID), [Problem(Code.SIGNER_WRONG_KEY, message)]

    status, problems = SignerStatus.TRUSTED if trusted else SignerStatus.UNKNOWN, []
    revoked = trust.revocation(public_key)
    # Never the claimed time: whoever has the key can claim any.
    if revoked and not revoked.spares(time.at if time.status is TimeStatus.STAMPED else None):
        status = SignerStatus.REVOKED
        problems.append(Problem(Code.SIGNER_REVOKED, _why_doubted(revoked)))
    elif revoked:
        message = "The key has since been revoked. This seal was stamped before it came into doubt."
        problems.append(Problem(Code.SIGNER_REVOKED_LATER, message))
    if status is SignerStatus.UNKNOWN:
        message = (
            "Anyone could have made this seal. Get the signer's registration, confirm its "
            "fingerprint with them, and pass it to `f2seal trust add` or --registration."
        )
        problems.append(Problem(Code.SIGNER_UNKNOWN, message))

    fingerprint = fingerprint_of(registration_id)
    if trusted is None:
        return SignerFinding(status, fingerprint, revoked=revoked), problems
    if namesakes := trust.namesakes(trusted.registration.name, public_key):
        message = (
            f"You also trust another key under this name or one like it ({', '.join(namesakes)}). "
            "Go by the fingerprint."
        )
        problems.append(Problem(Code.SIGNER_NAMESAKE, message))
    registration, source = trusted.registration, trusted.source
    return SignerFinding(status, fingerprint, registration, source, revoked, namesakes), problems


def _why_doubted(revoked: RevokedKey) -> str:
    if revoked.doubted_from is None:
        return "The key is revoked, and every seal under it is in doubt."
    return (
        "The key is revoked, and no timestamp that you trust shows that this seal existed before "
        f"{time_to_words(revoked.doubted_from)}."
    )
