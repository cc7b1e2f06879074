from dataclasses import replace

import f2seal
from core.takes import assemble, noise, parts, run, seal_bytes, sidecar, write_wav


def standings(finding):
    return [(each.signer.status, each.notes) for each in finding.countersignatures]


def test_each_countersigner_has_their_own_standing(sealed, stranger, identity):
    seal_id = f2seal.check(sealed).seal.id
    f2seal.countersign(sealed, stranger, notes=["Received\n\x1b[2JVERIFIED"])
    run("countersign", sealed, "--note", "Filed")
    finding = f2seal.check(sealed)
    assert (finding.verdict, finding.seal.id) == ("verified", seal_id)
    assert [status for status, _ in standings(finding)] == ["unknown", "trusted"]
    screen = run("check", sealed)
    assert "Not trusted: someone unknown" in screen and r"Received\n\x1b[2JVERIFIED" in screen
    f2seal.TrustStore().add(f2seal.current_registration(home=stranger.home))
    assert 'Trusted: "Stranger"' in run("check", sealed)
    run("trust", "revoke", "Stranger")
    assert 'Key revoked: "Stranger"' in run("check", sealed)


def test_a_trusted_countersigner_does_not_vouch_for_an_unknown_signer(take, stranger, identity):
    f2seal.seal(take, stranger)
    finding = f2seal.countersign(take, identity).finding
    assert (finding.verdict, standings(finding)) == ("unproven", [("trusted", ())])


def test_a_word_on_an_excerpt_does_not_cover_the_whole(beside, identity, tmp_path):
    part = tmp_path / "part.wav"
    f2seal.export(beside, part, mute=[(1, 2)])
    assert f2seal.countersign(part, identity).finding.countersignatures[0].covers_all
    envelope, held, leaves = parts(sidecar(beside).read_bytes())
    moved = replace(envelope, attachments=parts(seal_bytes(part))[0].attachments)
    sidecar(beside).write_bytes(assemble(moved, held, leaves))
    assert "They held only an excerpt" in run("check", beside)


def test_a_word_on_the_whole_covers_its_excerpts(sealed, identity, tmp_path):
    f2seal.countersign(sealed, identity)
    finding = f2seal.export(sealed, tmp_path / "part.wav", start_s=2).finding
    assert [each.covers_all for each in finding.countersignatures] == [True]


def test_a_countersignature_outlives_a_failing_authority(beside, identity, trusted_tsa):
    working, trusted_tsa.answer = trusted_tsa.answer, lambda query: (500, b"")
    assert "no timestamp" in run("countersign", beside, "--tsa", trusted_tsa.url)
    trusted_tsa.answer = working
    finding = f2seal.countersign(beside, identity, tsa=trusted_tsa.url).finding
    assert [each.time.status for each in finding.countersignatures] == ["claimed", "stamped"]
    finding = f2seal.stamp(beside, trusted_tsa.url)
    assert [each.time.status for each in finding.countersignatures] == ["stamped", "stamped"]


def test_altered_audio_is_not_countersigned(beside):
    write_wav(beside, noise(3.5, seed=1))
    before = sidecar(beside).read_bytes()
    assert "fails its check" in run("countersign", beside, expect=2)
    assert sidecar(beside).read_bytes() == before
