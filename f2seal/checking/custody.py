"""The chain of custody: who countersigned the seal, each judged as a signer is."""

from f2seal.checking.findings import CountersignatureFinding, SignerStatus, TimeStatus
from f2seal.checking.problems import Code, Problem
from f2seal.checking.signer import identify_signer
from f2seal.checking.survey import present_blocks
from f2seal.checking.time import verify_time
from f2seal.keys.trust import Trust
from f2seal.wire import attachments
from f2seal.wire.cbor import Malformed
from f2seal.wire.cose import Envelope
from f2seal.wire.countersignature import CONTENT_TYPE, Countersignature
from f2seal.wire.stream import Seal

CustodyAnswer = tuple[tuple[CountersignatureFinding, ...], list[Problem]]


def trace_custody(seal: Seal, trust: Trust) -> CustodyAnswer:
    """Those that hold, up to the first that does not. For a seal whose leaves were verified."""
    findings, problems = [], []
    if seal.stored.envelope.attachments.keys() - attachments.KNOWN:
        message = "The seal carries an attachment of an unknown kind. It counts for nothing."
        problems.append(Problem(Code.SEAL_ATTACHMENT_UNCHECKED, message))
    try:
        encoded = attachments.countersignatures_of(seal.stored.envelope)
        present = present_blocks(seal) if encoded else ()
        earlier = None
        for data in encoded:
            envelope = Envelope.from_bytes(data, content_type=CONTENT_TYPE)
            findings.append(_judge(envelope, seal, earlier, present, trust))
            earlier = envelope.digest
    except Malformed as error:
        message = f"Countersignature {len(findings) + 1} is damaged or forged: {error}."
        problems.append(Problem(Code.COUNTERSIGNATURE_INVALID, message))
    return tuple(findings), problems


def _judge(
    envelope: Envelope, seal: Seal, earlier: bytes | None, present: tuple[range, ...], trust: Trust
) -> CountersignatureFinding:
    signed = envelope.verify()
    said = Countersignature.from_bytes(signed.payload)
    if said.seal_id != seal.id or any(blocks.stop > seal.statement.blocks for blocks in said.held):
        raise Malformed("it is for another seal")
    if said.earlier != earlier:
        raise Malformed("one before it was taken out or moved")
    time, _ = verify_time(envelope, said.time, trust)
    if time.status is TimeStatus.INVALID:
        raise Malformed("its timestamp does not hold")
    signer, _ = identify_signer(signed.public_key, said.registration_id, time, trust)
    if signer.status is SignerStatus.INVALID:
        raise Malformed("it names a trusted registration, but another key signed it")
    held = {index for blocks in said.held for index in blocks}
    covers_all = all(held.issuperset(blocks) for blocks in present)
    return CountersignatureFinding(signer, time, said.notes, covers_all)
