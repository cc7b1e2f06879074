"""Signed times: whole seconds since 1970, in UTC."""

from datetime import UTC, datetime, timedelta

from f2seal.wire import cbor

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_END_OF_9999_S = 253_402_300_799


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def time_to_cbor(at: datetime) -> int:
    return int(at.timestamp())


def time_from_cbor(value: object) -> datetime:
    return _EPOCH + timedelta(seconds=cbor.expect_count(value, "the time", most=_END_OF_9999_S))


def time_to_json(at: datetime) -> str:
    return at.strftime("%Y-%m-%dT%H:%M:%SZ")


def time_to_words(at: datetime) -> str:
    return at.strftime("%Y-%m-%d %H:%M:%S UTC")
