import codecs
import json
import stat
import zipfile
from datetime import timedelta

import cbor2
import pytest

import f2seal
from core.takes import codes, noise, run, write_wav
from f2seal import F2SealError, Registration
from f2seal.keys.lookalike import look_alike
from f2seal.keys.registration import CONTENT_TYPE, MAX_REGISTRATION_BYTES
from f2seal.wire import times
from f2seal.wire.cose import BadSignature, Envelope


@pytest.fixture
def theirs(stranger, take, tmp_path):
    """The registration of someone else, who sealed `take`."""
    f2seal.seal(take, stranger)
    f2seal.current_registration(home=stranger.home).save(tmp_path / "theirs.f2reg")
    return tmp_path / "theirs.f2reg"


def listed():
    return [json.loads(line) for line in run("trust", "list", "--json").splitlines()]


def shift_clock(monkeypatch, **delta):
    at = times.now() + timedelta(**delta)
    monkeypatch.setattr(times, "now", lambda: at)
    return at


@pytest.mark.parametrize("by", ["file", "name", "fingerprint", "start"])
def test_a_signer_is_trusted_from_add_until_remove(take, theirs, by):
    fingerprint = Registration.load(theirs).fingerprint
    assert fingerprint in run("trust", "add", theirs)
    assert "in your trust store" in run("check", take)
    assert [(e["name"], e["fingerprint"]) for e in listed()] == [("Stranger", fingerprint)]
    ways = {
        "file": theirs,
        "name": "Stranger",
        "fingerprint": fingerprint,
        "start": fingerprint[:9],
    }
    run("trust", "remove", ways[by])
    run("check", take, expect=3)
    assert listed() == []


def test_a_fingerprint_read_over_the_phone_must_match_in_full(theirs):
    fingerprint = Registration.load(theirs).fingerprint
    assert "not the one given" in run("trust", "add", theirs, "--fingerprint", "0" * 32, expect=2)
    assert "all 32" in run("trust", "add", theirs, "--fingerprint", fingerprint[:14], expect=2)
    assert listed() == []
    run("trust", "add", theirs, "--fingerprint", fingerprint.upper().replace("-", " "))


SAVED = {
    "der": lambda pem, der: der,
    "crlf": lambda pem, der: pem.replace("\n", "\r\n").encode(),
    "bom": lambda pem, der: codecs.BOM_UTF8 + pem.encode(),
    "utf-16": lambda pem, der: pem.replace("\n", "\r\n").encode("utf-16"),
    "commented": lambda pem, der: f"# Zürich\n{pem}\n{pem}".encode("latin-1"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_root_is_read_as_people_save_it(tsa, tmp_path, how):
    (root,) = f2seal.read_roots(tsa.root)
    (tmp_path / "root.crt").write_bytes(SAVED[how](tsa.root.read_text(), root.encoded))
    run("trust", "add", tmp_path / "root.crt")
    assert f2seal.TrustStore().roots() == [root]
    run("trust", "remove", root.fingerprint)
    assert listed() == []


def test_the_wrong_file_is_named_and_nothing_is_added(theirs, stranger, tsa, take):
    for path, words in {
        tsa.root.with_name("signer.pem"): "Get that of its issuer, CN=Example Time Root",
        tsa.root.with_name("signer.key"): "no readable certificate",
        stranger.home / "revocation.f2rev": "trust revoke",
        take: "not a registration, a revocation or a certificate",
        take.parent: "no such file",
    }.items():
        assert words in run("trust", "add", theirs, path, expect=2)
    assert listed() == []


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Newsdesk", "news desk.", True),
        ("Newsdesk", "N\u0435w\u0455desk", True),
        ("Newsdesk", "\u039dewsdesk", True),
        ("Newsdesk", "News\u200bdesk\u3164", True),
        ("Newsdesk", "Ｎｅｗｓｄｅｓｋ", True),
        ("BBC", "\u0412\u0412\u0421", True),
        ("Il Globo", "II G1ob0", True),
        ("Modern", "Modem", True),
        ("José", "Jose", True),
        ("علي", "عل\u06cc", True),
        ("力一", "カー", True),
        ("Newsdesk", "Newsroom", False),
        ("新华社", "路透社", False),
        ("علي", "عمر", False),
        ("Иван", "Анна", False),
    ],
)
def test_names_that_a_reader_could_confuse(one, other, alike):
    assert look_alike(one, other) == look_alike(other, one) == alike


def test_namesakes_are_told_apart_on_the_first_line(take, theirs, tmp_path):
    twin = f2seal.create_identity("Stranger", passphrase=None, home=tmp_path / "twin")
    f2seal.current_registration(home=twin.home).save(tmp_path / "twin.f2reg")
    run("trust", "add", theirs)
    fingerprint = Registration.load(theirs).fingerprint
    assert fingerprint not in run("check", take).splitlines()[0]
    assert fingerprint in run("trust", "add", tmp_path / "twin.f2reg")
    assert fingerprint in run("check", take).splitlines()[0]
    assert "Give one fingerprint" in run("trust", "remove", "Stranger", expect=2)


def test_someone_using_my_own_name_is_pointed_out(take, theirs):
    f2seal.create_identity("Str\u0430nger", passphrase=None)
    signer = f2seal.check(take, registrations=[theirs]).signer
    assert signer.namesakes == (f2seal.current_registration().fingerprint,)


def test_checking_does_not_need_my_key_to_be_sound(take, theirs, identity, home):
    (home / "identity.json").write_bytes(b"")
    assert f2seal.check(take, registrations=[theirs]).verdict == "verified"


def test_a_keys_own_registrations_are_not_namesakes(take, theirs, stranger, monkeypatch):
    shift_clock(monkeypatch, days=1)
    assert codes(f2seal.check(take, registrations=[theirs, f2seal.register(stranger)])) == []


def test_a_revocation_spares_only_seals_stamped_before_the_doubt(
    stranger, trusted_tsa, tmp_path, monkeypatch
):
    early, back_dated = (write_wav(tmp_path / f"{n}.wav", noise(1, n)) for n in range(2))
    first = f2seal.current_registration(home=stranger.home)
    at = f2seal.seal(early, stranger, tsa=trusted_tsa.url).time.stamps[0].at
    shift_clock(monkeypatch, days=-400)
    second = f2seal.register(stranger)
    f2seal.seal(back_dated, stranger)
    shift_clock(monkeypatch, days=401)

    def verdicts():
        findings = [f2seal.check(p, registrations=[first, second]) for p in (early, back_dated)]
        return [(finding.verdict, finding.signer.status) for finding in findings]

    valid, doubted = ("verified", "trusted"), ("unproven", "revoked")
    assert verdicts() == [valid, valid]
    revocation = stranger.home / "revocation.f2rev"
    run("trust", "revoke", revocation, "--from", (at + timedelta(seconds=1)).isoformat())
    assert verdicts() == [valid, doubted]
    f2seal.stamp(back_dated, trusted_tsa.url)
    run("trust", "revoke", revocation, "--from", at.isoformat())
    assert verdicts() == [doubted, doubted]
    run("trust", "remove", "--revocation", revocation)
    assert verdicts() == [valid, valid]


def test_a_revocation_outlasts_removing_and_adding_the_signer(take, theirs):
    run("trust", "add", theirs)
    run("trust", "revoke", "Stranger")
    run("trust", "remove", "Stranger")
    assert "Revoked" in run("trust", "add", theirs)
    assert 'revoked key of "Stranger"' in run("check", take, expect=3)


def test_a_forged_revocation_or_a_bad_date_is_refused(stranger, tmp_path):
    genuine, forged = stranger.home / "revocation.f2rev", tmp_path / "forged.f2rev"
    forged.write_bytes(genuine.read_bytes().replace(b"Stranger", b"Newsdesk"))
    assert "signature" in run("trust", "revoke", forged, expect=2)
    assert "future" in run("trust", "revoke", genuine, "--from", "2999-01-01", expect=2)
    assert "not a date" in run("trust", "revoke", genuine, "--from", "1/2/27", expect=2)
    assert listed() == []


def test_a_key_whose_passphrase_is_lost_can_still_be_revoked(take, tmp_path):
    identity = f2seal.create_identity("Ana", passphrase="forgotten")
    run("trust", "revoke", "-o", tmp_path / "ana.f2rev")
    assert f2seal.seal(take, identity).remarks == ()
    run("trust", "revoke", tmp_path / "ana.f2rev")
    assert f2seal.check(take).signer.status == "revoked"
    assert "revoked" in f2seal.seal(take, identity, again=True).remarks[-1]


@pytest.mark.parametrize("content", [b"", b"{}", b'{"name": "", "doubted_from": "soon"}'])
def test_a_damaged_revocation_never_brings_a_key_back(sealed, home, content):
    run("trust", "revoke", home / "revocation.f2rev")
    (stored,) = (home / "trust" / "revoked").iterdir()
    stored.write_bytes(content)
    assert codes(f2seal.check(sealed)) == ["trust.damaged"]


def test_an_earlier_registration_can_be_written_again(identity, tmp_path, monkeypatch):
    old = f2seal.current_registration()
    shift_clock(monkeypatch, days=1)
    f2seal.register(identity)
    run("registration", tmp_path / "old.f2reg", "--fingerprint", old.fingerprint)
    assert Registration.load(tmp_path / "old.f2reg") == old


def test_a_changed_passphrase_replaces_the_old_one(home, monkeypatch):
    made = f2seal.create_identity("Ana", passphrase="old")
    monkeypatch.setenv("F2SEAL_PASSPHRASE", "old")
    assert "F2SEAL_NEW_PASSPHRASE" in run("key", "passphrase", expect=2)
    monkeypatch.setenv("F2SEAL_NEW_PASSPHRASE", "new")
    run("key", "passphrase")
    assert "wrong passphrase" in run("key", "passphrase", expect=2)
    assert f2seal.load_identity(passphrase="new").public_key == made.public_key
    assert stat.S_IMODE((home / "identity.json").stat().st_mode) == 0o600


def test_a_backup_restores_everything_and_overwrites_nothing(
    identity, theirs, trusted_tsa, home, tmp_path, monkeypatch
):
    def contents(folder):
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    backup = tmp_path / "backup.zip"
    run("trust", "add", theirs)
    run("trust", "revoke", theirs)
    run("stamp", "--tsa", trusted_tsa.url, "--save")
    assert "not encrypted" in run("key", "backup", backup)
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    run("key", "backup", backup, expect=2)
    assert "never overwritten" in run("key", "restore", backup, expect=2)
    with zipfile.ZipFile(backup, "a") as archive:
        archive.writestr("../outside", "")
    monkeypatch.setenv("F2SEAL_HOME", str(tmp_path / "new"))
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-40])
    assert "not a whole" in run("key", "restore", tmp_path / "cut.zip", expect=2)
    run("key", "restore", backup)
    assert contents(tmp_path / "new") == contents(home)
    assert not (tmp_path / "outside").exists()


def array_keys(count):
    return b"\xb9" + count.to_bytes(2) + b"".join(cbor2.dumps([n, 0]) + b"\0" for n in range(count))


HOSTILE = {
    "larger than": lambda: bytes(MAX_REGISTRATION_BYTES + 1),
    "depth": lambda: b"\x81" * 100_000 + b"\0",
    "more than 200000 items": lambda: b"\x9a\x03\0\0\0" + bytes(3 << 20),
    "neither an integer nor text": lambda: array_keys(40_000),
    "CBOR tag": lambda: b"\xd8\x23" + cbor2.dumps("(a+)+$"),
    "not valid CBOR": lambda: b"\x5b" + (2**62).to_bytes(8),
    "1 to 200 characters": lambda: cbor2.dumps({"name": "x" * 10**6, "time": 0, "version": 1}),
}


@pytest.mark.parametrize("words", HOSTILE)
def test_a_hostile_registration_is_refused_though_properly_signed(stranger, words):
    envelope = Envelope.sign(HOSTILE[words](), content_type=CONTENT_TYPE, key=stranger.key)
    with pytest.raises(F2SealError, match=words):
        Registration.from_bytes(envelope.to_bytes())


SMALL_ORDER = [
    "01" + "00" * 31,
    "00" * 32,
    "ec" + "ff" * 30 + "7f",
    "ee" + "ff" * 30 + "7f",
    "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
    "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac03fa",
]


@pytest.mark.parametrize(
    "key", list(map(bytes.fromhex, SMALL_ORDER)), ids=lambda key: key.hex()[:4]
)
def test_a_key_that_anyone_can_sign_with_is_refused(key):
    signature = (1).to_bytes(32, "little") + bytes(32)
    with pytest.raises(BadSignature, match="anyone can sign"):
        Envelope(CONTENT_TYPE, key, b"anything", signature, {}).verify()
