"""What an envelope's unsigned header carries: timestamp tokens and countersignatures."""

from collections.abc import Sequence

from f2seal.wire import cbor
from f2seal.wire.cose import Envelope
from f2seal_formats import replace

FIRST_TOKEN = 270  # 3161-ctt of RFC 9921, which has room for one token
LATER_TOKENS = -65537  # this and the next are in COSE's range for private use
COUNTERSIGNATURES = -65538
KNOWN = frozenset({FIRST_TOKEN, LATER_TOKENS, COUNTERSIGNATURES})

MAX_TOKENS = 16
MAX_TOKEN_BYTES = 32 << 10
MAX_COUNTERSIGNATURES = 32


def tokens_of(envelope: Envelope) -> list[bytes]:
    """Oldest first."""
    later = _byte_strings(envelope, LATER_TOKENS, "later timestamps", MAX_TOKENS - 1)
    if FIRST_TOKEN not in envelope.attachments and not later:
        return []
    tokens = [cbor.expect(envelope.attachments.get(FIRST_TOKEN), bytes, "the first token"), *later]
    cbor.expect_count(max(map(len, tokens)), "the size of a token", most=MAX_TOKEN_BYTES)
    return tokens


def with_tokens(envelope: Envelope, tokens: Sequence[bytes]) -> Envelope:
    later = {LATER_TOKENS: list(tokens[1:])} if tokens[1:] else {}
    return replace(envelope, attachments={**envelope.attachments, FIRST_TOKEN: tokens[0], **later})


def stamped_message(envelope: Envelope, earlier_tokens: Sequence[bytes]) -> bytes:
    """What a token is over. A renewal covers the tokens before it, and so vouches for them."""
    return cbor.encode(envelope.signature) + b"".join(earlier_tokens)


def countersignatures_of(envelope: Envelope) -> list[bytes]:
    """Each is an envelope of its own. Oldest first."""
    return _byte_strings(envelope, COUNTERSIGNATURES, "countersignatures", MAX_COUNTERSIGNATURES)


def with_countersignatures(envelope: Envelope, encoded: Sequence[bytes]) -> Envelope:
    added = {COUNTERSIGNATURES: list(encoded)} if encoded else {}
    return replace(envelope, attachments={**envelope.attachments, **added})


def _byte_strings(envelope: Envelope, label: int, what: str, most: int) -> list[bytes]:
    if label not in envelope.attachments:
        return []
    items = cbor.expect(envelope.attachments[label], list, f"the list of {what}")
    cbor.expect_count(len(items), f"the number of {what}", least=1, most=most)
    return [cbor.expect(item, bytes, f"one of the {what}") for item in items]
