"""Asking an authority for a token. Only a hash and a random number leave the machine."""

import http.client
import time
import urllib.error
import urllib.request

from rfc3161_client import HashAlgorithm, TimestampRequestBuilder

from f2seal.errors import TimestampError
from f2seal.timestamps.address import require_tsa
from f2seal.timestamps.der import token_in
from f2seal.timestamps.token import BadToken, verify_token
from f2seal.wire import attachments
from f2seal.wire.cose import Envelope

TIMEOUT_S = 15.0
_MAX_MISSES = 2


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class _Unreachable(TimestampError):
    pass


class Authority:
    """Reuse one across files: after two failures in a row to reach it, it is not tried again."""

    def __init__(self, url: str) -> None:
        self.url = require_tsa(url)
        self._misses: list[str] = []

    @classmethod
    def of(cls, tsa: "str | Authority") -> "Authority":
        return cls(tsa) if isinstance(tsa, str) else tsa

    def stamp(self, envelope: Envelope) -> Envelope:
        """`envelope` with one more token, verified first, since a bad one would fail the file."""
        tokens = attachments.tokens_of(envelope)
        if len(tokens) >= attachments.MAX_TOKENS:
            raise TimestampError(f"it has {len(tokens)} timestamps, which is the limit.")
        message = attachments.stamped_message(envelope, tokens)
        request = TimestampRequestBuilder(message, HashAlgorithm.SHA256).build()
        token = self._ask(request.as_bytes())
        try:
            if verify_token(token, message, ()).nonce != request.nonce:
                raise BadToken("it answers another request")
        except BadToken as error:
            raise TimestampError(f"{self.url} gave a bad timestamp: {error}.") from error
        return attachments.with_tokens(envelope, [*tokens, token])

    def _ask(self, query: bytes) -> bytes:
        if len(self._misses) >= _MAX_MISSES:
            raise TimestampError(self._misses[-1])
        try:
            reply = _post(self.url, query)
        except _Unreachable as error:
            self._misses.append(str(error))
            raise TimestampError(str(error)) from error
        self._misses.clear()
        try:
            token = token_in(reply)
        except ValueError:
            raise TimestampError(f"{self.url} did not answer with a timestamp.") from None
        if token is None:
            raise TimestampError(f"{self.url} declined to give a timestamp.")
        return token


def _post(url: str, query: bytes) -> bytes:
    request = urllib.request.Request(url, query, {"Content-Type": "application/timestamp-query"})
    deadline, reply = time.monotonic() + TIMEOUT_S, b""
    try:
        with urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_S) as response:
            while part := response.read1(attachments.MAX_TOKEN_BYTES):
                reply += part
                if len(reply) > attachments.MAX_TOKEN_BYTES:
                    raise TimestampError(f"{url} sent far more than a timestamp.")
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
    except urllib.error.HTTPError as error:
        error.close()
        raise TimestampError(f"{url} answered with HTTP status {error.code}.") from error
    except (OSError, http.client.HTTPException, UnicodeError) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        words = getattr(cause, "strerror", None) or cause
        raise _Unreachable(f"{url} could not be reached ({words}).") from error
    return reply
