import hashlib
import subprocess
import sys
import threading
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rfc3161_client import HashAlgorithm, TimestampRequestBuilder

import f2seal
from core.takes import assemble, codes, ffmpeg, noise, parts, run, seal_bytes, sidecar, write_wav
from f2seal.timestamps.der import token_in
from f2seal.timestamps.token import BadToken, verify_token
from f2seal.wire.attachments import MAX_TOKENS, stamped_message
from local_authority import LocalAuthority

REAL = {
    "digicert": datetime(2025, 3, 24, 11, 17, 47, tzinfo=UTC),
    "identrust": datetime(2025, 3, 11, 8, 52, 8, tzinfo=UTC),  # its certificate has since expired
    "sigstore-staging": datetime(2025, 5, 9, 11, 58, 55, tzinfo=UTC),
}


def real(shared, name):
    stem = shared / "data" / "timestamps" / name
    token = token_in(stem.with_suffix(".tsr").read_bytes())
    return token, stem.with_suffix(".data").read_bytes(), f2seal.read_roots(f"{stem}.root.pem")


@pytest.mark.parametrize("name", REAL)
def test_real_authorities_verify_under_their_own_root_only(shared, name):
    token, message, roots = real(shared, name)
    others = [real(shared, other)[2][0] for other in REAL if other != name]
    verified = verify_token(token, message, others + roots)
    assert (verified.at, verified.root) == (REAL[name], roots[0])
    assert verify_token(token, message, others).root is None
    with pytest.raises(BadToken):
        verify_token(token, message + b"!", roots)
    back_dated = token.replace(b"\x18\x0f2025", b"\x18\x0f2024")
    for trusted in (roots, []):
        with pytest.raises(BadToken):
            verify_token(back_dated, message, trusted)


@settings(max_examples=300)
@given(st.sampled_from(list(REAL)), st.integers(0, 6000), st.binary(max_size=2), st.integers(0, 2))
def test_no_damage_to_a_token_changes_its_time_or_crashes(shared, name, at, put, dropped):
    token, message, roots = real(shared, name)
    at %= len(token)
    try:
        verified = verify_token(token[:at] + put + token[at + dropped :], message, roots)
    except BadToken:
        return
    assert verified.at == REAL[name]


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "m4a", "ogg"])
def test_a_stamp_added_later_keeps_the_seal(take, identity, trusted_tsa, suffix):
    path = take.with_name(f"field.{suffix}")
    ffmpeg("-i", take, path)
    sealed = f2seal.seal(path, identity)
    finding = f2seal.stamp(path, trusted_tsa.url)
    assert (finding.verdict, finding.time.status) == ("verified", "stamped")
    assert finding.seal.id == sealed.seal_id


def test_the_authority_is_sent_only_a_hash_of_the_signature(take, identity, trusted_tsa):
    assert f2seal.seal(take, identity, tsa=trusted_tsa.url).time.status == "stamped"
    (query,) = trusted_tsa.queries
    signature = parts(seal_bytes(take))[0].signature
    assert hashlib.sha256(b"\x58\x40" + signature).digest() in query and len(query) < 80


def test_every_seal_of_a_file_is_stamped(sealed, identity, trusted_tsa):
    f2seal.seal(sealed, identity, again=True)
    f2seal.seal(sealed, identity, again=True, sidecar=True)
    finding = f2seal.stamp(sealed, trusted_tsa.url)
    assert [each.time.status for each in (finding, *finding.other_seals)] == ["stamped"] * 3


def test_a_stamp_that_cannot_be_embedded_leaves_the_sidecar_alone(
    sealed, identity, trusted_tsa, monkeypatch
):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    f2seal.seal(sealed, identity, again=True, sidecar=True)
    before = sidecar(sealed).read_bytes()
    monkeypatch.setattr("f2seal.sealing.amend.embed", full_disk)
    with pytest.raises(f2seal.F2SealError, match="No space"):
        f2seal.stamp(sealed, trusted_tsa.url)
    assert sidecar(sealed).read_bytes() == before


def test_an_excerpt_keeps_the_stamp(take, identity, trusted_tsa, tmp_path):
    f2seal.seal(take, identity, tsa=trusted_tsa.url)
    finding = f2seal.export(take, tmp_path / "part.flac", start_s=1).finding
    assert (finding.verdict, finding.time.status) == ("partial", "stamped")


def test_renewals_stop_at_the_limit_and_the_earliest_counts(beside, trusted_tsa):
    for _ in range(MAX_TOKENS):
        time = f2seal.stamp(beside, trusted_tsa.url).time
    assert len(time.stamps) == MAX_TOKENS and time.at == time.stamps[0].at
    with pytest.raises(f2seal.TimestampError, match="limit"):
        f2seal.stamp(beside, trusted_tsa.url)


def test_a_root_inside_the_token_is_not_trusted(beside, trusted_tsa, tmp_path):
    own = LocalAuthority(tmp_path / "own")
    envelope, held, leaves = parts(sidecar(beside).read_bytes())
    query = TimestampRequestBuilder(stamped_message(envelope, []), HashAlgorithm.SHA256).build()
    token = own.reply(query.as_bytes(), "-token_out", "-chain", "root.pem")
    assert f2seal.read_roots(own.root)[0].encoded in token
    sidecar(beside).write_bytes(assemble(replace(envelope, attachments={270: token}), held, leaves))
    finding = f2seal.check(beside)
    assert (finding.time.status, codes(finding)) == ("untrusted", ["time.untrusted"])


def with_another_nonce(query):
    return query[:-4] + bytes([query[-4] ^ 1]) + query[-3:]


FAILURES = {
    "HTTP status 503": lambda tsa, query: (503, b""),
    "HTTP status 302": lambda tsa, query: (302, b""),
    "could not be reached": lambda tsa, query: None,
    "did not answer with a timestamp": lambda tsa, query: (200, b"<html>Sign in</html>"),
    "far more than": lambda tsa, query: (200, bytes(40_000)),
    "declined": lambda tsa, query: (200, tsa.reply(b"not a query")),
    "another request": lambda tsa, query: (200, tsa.reply(with_another_nonce(query))),
    "for something else": lambda tsa, query: (200, tsa.reply(query)[:-8] + bytes(8)),
}


@pytest.mark.parametrize("words", FAILURES)
def test_a_failing_authority_costs_neither_recording_nor_seal(take, identity, tsa, words):
    tsa.answer = lambda query: FAILURES[words](tsa.authority, query)
    assert words in run("seal", take, "--tsa", tsa.url)
    finding, before = f2seal.check(take), take.read_bytes()
    assert (finding.verdict, finding.time.status) == ("verified", "claimed")
    assert words in run("stamp", take, "--tsa", tsa.url, expect=2)
    assert take.read_bytes() == before and len(tsa.queries) == 2


def test_a_silent_authority_is_given_up_on(identity, tsa, tmp_path, monkeypatch):
    monkeypatch.setattr("f2seal.timestamps.authority.TIMEOUT_S", 0.05)
    over = threading.Event()
    tsa.answer = lambda query: over.wait(10) and None
    sealed = f2seal.seal(write_wav(tmp_path / "a.wav", noise(1)), identity, tsa=tsa.url)
    over.set()
    assert "timed out" in sealed.remarks[0] and sealed.time.status == "claimed"


def test_a_folder_does_not_wait_for_a_dead_authority_once_per_file(identity, tsa, tmp_path):
    tsa.answer = lambda query: None
    takes = [write_wav(tmp_path / f"{n}.wav", noise(1, n)) for n in range(5)]
    assert run("seal", *takes, "--tsa", tsa.url, "--jobs", 1).count("no timestamp") == 5
    assert len(tsa.queries) == 2


def test_the_saved_authority_serves_until_it_is_forgotten(identity, trusted_tsa, tmp_path):
    a, b, c = (write_wav(tmp_path / f"{n}.wav", noise(1, n)) for n in range(3))
    run("stamp", "--tsa", trusted_tsa.url, "--save")
    assert '"Example Time"' in run("seal", a)
    run("seal", b, "--no-tsa")
    run("stamp", "--forget")
    run("seal", c)
    assert [f2seal.check(p).time.status for p in (a, b, c)] == ["stamped", "claimed", "claimed"]
    assert "--tsa URL" in run("stamp", c, expect=2)


@pytest.mark.parametrize("url", ["", "tsa.invalid", "ftp://tsa.invalid", "http://", "http://[1"])
def test_a_mistyped_address_is_refused_before_any_work(take, identity, url):
    before = take.read_bytes()
    assert "address" in run("seal", take, "--tsa", url, expect=2)
    assert take.read_bytes() == before


def test_only_a_sound_seal_is_stamped(beside, tsa, tmp_path):
    assert "sidecar" in run("stamp", sidecar(beside), "--tsa", tsa.url, expect=2)
    write_wav(beside, noise(3.5, seed=1))
    assert "fails its check" in run("stamp", beside, "--tsa", tsa.url, expect=2)
    plain = write_wav(tmp_path / "plain.wav", noise(1))
    assert "no seal" in run("stamp", plain, "--tsa", tsa.url, expect=2)
    assert not tsa.queries


def test_a_check_loads_timestamp_code_only_for_a_stamp_and_never_the_network(sealed, trusted_tsa):
    def loaded():
        script = "import f2seal, sys; f2seal.check(sys.argv[1], speaker=False); print(*sys.modules)"
        return set(
            subprocess.check_output([sys.executable, "-c", script, sealed], text=True).split()
        )

    assert not loaded() & {"rfc3161_client", "cryptography.x509", "confusable_homoglyphs", "c2pa"}
    f2seal.stamp(sealed, trusted_tsa.url)
    assert loaded() & {"rfc3161_client", "urllib.request", "numpy"} == {"rfc3161_client"}
