"""The time question: by when did it exist?"""

from f2seal.checking.findings import TimeFinding, TimeStatus
from f2seal.checking.problems import Code, Problem
from f2seal.wire.stream import Seal


def verify_time(seal: Seal) -> tuple[TimeFinding, list[Problem]]:
    problems = []
    if seal.stored.envelope.attachments:
        message = (
            "The seal carries a timestamp or another attachment that this f2seal does not "
            "examine. It counts for nothing here."
        )
        problems.append(Problem(Code.SEAL_ATTACHMENT_UNCHECKED, message))
    return TimeFinding(TimeStatus.CLAIMED, seal.statement.time), problems
