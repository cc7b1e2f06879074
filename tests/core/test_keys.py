import stat

import pytest

import f2seal
from f2seal import F2SealError, Registration


def test_an_encrypted_key_opens_only_with_its_passphrase(home, monkeypatch):
    made = f2seal.create_identity("Ana", passphrase="caf\u00e9")
    stored = home / "identity.json"
    assert stat.S_IMODE(stored.stat().st_mode) == 0o600
    assert made.key.private_bytes_raw().hex() not in stored.read_text()
    with pytest.raises(F2SealError, match="F2SEAL_PASSPHRASE"):
        f2seal.load_identity()
    with pytest.raises(F2SealError, match="wrong passphrase"):
        f2seal.load_identity(passphrase="cafe")
    monkeypatch.setenv("F2SEAL_PASSPHRASE", "cafe\u0301")
    assert f2seal.load_identity().public_key == made.public_key


def test_a_key_without_a_passphrase_never_asks(identity):
    assert f2seal.load_identity(passphrase=pytest.fail).public_key == identity.public_key


def test_a_key_is_never_overwritten(identity):
    with pytest.raises(F2SealError, match="never overwritten"):
        f2seal.create_identity("Other", passphrase=None)
    assert f2seal.load_identity().public_key == identity.public_key


@pytest.mark.parametrize(
    ("name", "passphrase"), [(" ", None), ("x" * 201, None), ("\udcff", None), ("Ana", "")]
)
def test_a_bad_name_or_passphrase_leaves_no_key(home, name, passphrase):
    with pytest.raises(F2SealError):
        f2seal.create_identity(name, passphrase=passphrase)
    assert not home.exists()


@pytest.mark.parametrize("content", [b"", b"[]", b'{"cipher": null}', b"\xff"])
def test_a_damaged_key_file_is_named(identity, home, content):
    (home / "identity.json").write_bytes(content)
    with pytest.raises(F2SealError, match=r"identity\.json is damaged"):
        f2seal.load_identity()


def test_old_seals_check_after_a_new_registration(sealed, identity, monkeypatch):
    old = f2seal.current_registration()
    monkeypatch.setattr("f2seal.wire.times.now", lambda: old.created.replace(year=2099))
    new = f2seal.register(identity)
    assert f2seal.current_registration().id == new.id != old.id
    finding = f2seal.check(sealed)
    assert (finding.verdict, finding.signer.fingerprint) == ("verified", old.fingerprint)


def test_no_byte_of_a_registration_can_change(identity):
    data = f2seal.current_registration().encoded
    changed = [data + b"\0", data[:-1]]
    for at in range(len(data)):
        changed += [data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :] for bit in range(8)]
    for variant in changed:
        with pytest.raises(F2SealError):
            Registration.from_bytes(variant)


def test_saving_a_registration_replaces_only_a_registration(identity, take, tmp_path):
    registration, before = f2seal.current_registration(), take.read_bytes()
    registration.save(tmp_path / "me.f2reg")
    registration.save(tmp_path / "me.f2reg")
    assert Registration.load(tmp_path / "me.f2reg") == registration
    with pytest.raises(F2SealError, match="not a registration"):
        registration.save(take)
    assert take.read_bytes() == before


def test_a_wearer_who_was_never_enrolled_is_refused(identity, take):
    with pytest.raises(F2SealError, match="no registration for Guest"):
        f2seal.seal(take, identity, wearer="Guest")


def test_a_registration_never_replaces_someone_elses(identity, stranger, tmp_path):
    theirs = f2seal.current_registration(home=stranger.home)
    theirs.save(tmp_path / "desk.f2reg")
    with pytest.raises(f2seal.F2SealError, match="another key's"):
        f2seal.current_registration().save(tmp_path / "desk.f2reg")
    assert (tmp_path / "desk.f2reg").read_bytes() == theirs.encoded
