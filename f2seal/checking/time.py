"""The time question: by when did it exist?"""

from datetime import datetime

from f2seal.checking.findings import Stamp, TimeFinding, TimeStatus
from f2seal.checking.problems import Code, Problem
from f2seal.errors import DamagedTrustStore, F2SealError
from f2seal.keys.trust import Trust
from f2seal.wire import attachments
from f2seal.wire.cose import Envelope
from f2seal.wire.times import time_to_words

_CLOCK_SLACK_S = 300


def verify_time(
    envelope: Envelope, claimed: datetime, trust: Trust
) -> tuple[TimeFinding, list[Problem]]:
    """For an envelope whose signature holds, and which says that it was signed at `claimed`."""
    try:
        stamps = _verified_stamps(envelope, trust)
    except DamagedTrustStore:
        raise
    except F2SealError as error:
        problem = Problem(Code.TIME_INVALID, f"A timestamp is damaged or forged: {error}.")
        return TimeFinding(TimeStatus.INVALID, claimed, claimed), [problem]
    if not stamps:
        return TimeFinding(TimeStatus.CLAIMED, claimed, claimed), []
    trusted = [stamp.at for stamp in stamps if stamp.root]
    if not trusted:
        message = (
            "The timestamp is from an authority that you have not chosen to trust, so it counts "
            "for nothing. `f2seal trust add` takes the authority's root certificate."
        )
        finding = TimeFinding(TimeStatus.UNTRUSTED, claimed, claimed, stamps)
        return finding, [Problem(Code.TIME_UNTRUSTED, message)]
    finding, problems = TimeFinding(TimeStatus.STAMPED, min(trusted), claimed, stamps), []
    if (claimed - min(trusted)).total_seconds() > _CLOCK_SLACK_S:
        message = (
            f"The signer's clock was wrong: it said {time_to_words(claimed)}, after the stamp."
        )
        problems.append(Problem(Code.TIME_CLOCK_WRONG, message))
    return finding, problems


def _verified_stamps(envelope: Envelope, trust: Trust) -> tuple[Stamp, ...]:
    tokens = attachments.tokens_of(envelope)
    if not tokens:
        return ()
    from f2seal.timestamps.token import verify_token

    verified = (
        verify_token(token, attachments.stamped_message(envelope, tokens[:index]), trust.roots)
        for index, token in enumerate(tokens)
    )
    return tuple(Stamp(token.at, token.authority, token.root) for token in verified)
