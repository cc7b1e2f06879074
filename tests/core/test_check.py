import hashlib
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import f2seal
from core.takes import RATE, assemble, codes, ffmpeg, noise, parts, sidecar, signed, write_wav
from f2seal.wire import cbor
from f2seal_formats import NoteKind

TAKE = noise(3.5)


def test_a_sealed_file_is_verified(sealed):
    answer = json.loads(json.dumps(f2seal.check(sealed).to_json()))
    assert answer["verdict"] == "verified"
    assert (answer["audio"]["status"], answer["audio"]["changes"]) == ("intact", [])
    assert (answer["signer"]["status"], answer["signer"]["name"]) == ("trusted", "Newsdesk")
    assert answer["time"]["status"] == "claimed"
    assert answer["speaker"] == {"status": "not_attested", "score": None, "spans": []}
    assert answer["problems"] == []


def test_a_signer_is_unknown_until_the_registration_is_given(sealed, stranger):
    unknown = f2seal.check(sealed, home=stranger.home)
    assert (unknown.verdict, codes(unknown)) == ("unproven", ["signer.unknown"])
    assert (unknown.audio.status, unknown.signer.name) == ("intact", None)
    given = f2seal.check(sealed, registrations=[f2seal.current_registration()], home=stranger.home)
    assert (given.verdict, given.signer.source) == ("verified", "given")


def test_a_namesakes_registration_proves_nothing(sealed, tmp_path):
    namesake = f2seal.create_identity("Newsdesk", passphrase=None, home=tmp_path / "namesake")
    assert f2seal.check(sealed, home=namesake.home).verdict == "unproven"


def test_a_file_with_no_seal_is_unproven(take):
    finding = f2seal.check(take)
    assert (finding.verdict, codes(finding)) == ("unproven", ["seal.missing"])


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (None, "file.unreadable"),
        (b"", "file.not_audio"),
        (b"minutes of the meeting", "file.not_audio"),
        (b"caff" + bytes(99), "file.unsupported"),
        (b"RIFF\x04\0\0\0WAVE", "file.damaged"),
    ],
)
def test_an_unreadable_file_is_an_error_and_not_an_exception(tmp_path, content, code):
    if content is not None:
        (tmp_path / "x.wav").write_bytes(content)
    finding = f2seal.check(tmp_path / "x.wav")
    assert (finding.verdict, codes(finding)) == ("error", [code])


@pytest.mark.parametrize("frame", [0, RATE - 1, RATE, 12_345, len(TAKE) - 1])
def test_one_changed_sample_fails_and_is_located(sealed, frame):
    data = bytearray(sealed.read_bytes())
    data[44 + 2 * frame] ^= 1
    sealed.write_bytes(data)
    finding = f2seal.check(sealed)
    (change,) = finding.audio.changes
    assert (finding.verdict, change.kind, change.start_s) == ("failed", "changed", frame // RATE)


@pytest.mark.parametrize(
    ("samples", "rate", "kind"),
    [
        (TAKE, RATE + 1, "format"),
        (TAKE.reshape(-1, 2), RATE, "format"),
        (TAKE[:-1], RATE, "removed"),
        (TAKE[: 3 * RATE], RATE, "removed"),
        (TAKE[RATE:], RATE, "removed"),
        (np.append(TAKE, 0), RATE, "inserted"),
        (np.append(TAKE, noise(2, 1)), RATE, "inserted"),
        (noise(3.5, 1), RATE, "changed"),
    ],
)
def test_another_rate_length_or_recording_fails(beside, samples, rate, kind):
    finding = f2seal.check(write_wav(beside, samples, rate))
    assert (finding.verdict, finding.audio.status) == ("failed", "altered")
    assert [change.kind for change in finding.audio.changes] == [kind]


def test_whole_seconds_added_after_a_whole_number_of_seconds_fail(tmp_path, identity):
    path = write_wav(tmp_path / "whole.wav", noise(2))
    f2seal.seal(path, identity, sidecar=True)
    assert f2seal.check(write_wav(path, np.append(noise(2), np.zeros(RATE)))).verdict == "failed"


def test_a_second_data_chunk_after_the_seal_is_never_verified(sealed):
    sealed.write_bytes(sealed.read_bytes() + b"data\x00\x10\0\0" + noise(1).tobytes()[:4096])
    assert f2seal.check(sealed).verdict in ("error", "failed")


@pytest.mark.parametrize("excerpt", [False, True])
def test_no_byte_of_a_seal_can_change(beside, tmp_path, excerpt):
    path = beside
    if excerpt:
        f2seal.export(beside, tmp_path / "cut.wav", start_s=1, mute=[(2, 3)])
        f2seal.extract_seal(tmp_path / "cut.wav", tmp_path / "cut.f2seal")
        path = tmp_path / "cut.wav"
    given = tmp_path / "cut.f2seal" if excerpt else sidecar(beside)
    data, trust = given.read_bytes(), f2seal.Trust()
    assert f2seal.check(path, seal=given).verdict == ("partial" if excerpt else "verified")
    rng = np.random.default_rng(0)
    variants = [data + b"\0", *(data[:size] for size in range(0, len(data), 7))]
    for at in range(len(data)):
        flips = [1 << bit for bit in range(8)] if at < 24 else [int(rng.integers(1, 256))]
        variants += [data[:at] + bytes([data[at] ^ flip]) + data[at + 1 :] for flip in flips]
    for variant in variants:
        given.write_bytes(variant)
        assert f2seal.check(path, seal=given, registrations=trust).verdict == "failed"


def test_leaves_cannot_be_swapped_borrowed_or_dropped(beside, identity, tmp_path):
    envelope, held, leaves = parts(sidecar(beside).read_bytes())
    twin = write_wav(tmp_path / "twin.wav", TAKE)
    f2seal.seal(twin, identity, sidecar=True)
    borrowed = parts(sidecar(twin).read_bytes())[2]
    for forged, code in [
        ([leaves[1], leaves[0], *leaves[2:]], "seal.bad_leaf"),
        ([borrowed[0], *leaves[1:]], "seal.bad_leaf"),
        (leaves[:-1], "seal.bad_leaf"),
        ([*leaves, b""], "seal.bad_leaf"),
        ([b""] * 4, "seal.bad_leaf"),
        ([b"", *leaves[1:]], "audio.altered"),
    ]:
        sidecar(beside).write_bytes(assemble(envelope, held, forged))
        finding = f2seal.check(beside)
        assert (finding.verdict, codes(finding)) == ("failed", [code])


def test_another_key_cannot_use_a_trusted_registration(beside, stranger):
    envelope, held, leaves = parts(sidecar(beside).read_bytes())
    sidecar(beside).write_bytes(
        assemble(signed(envelope.unverified_payload, stranger), held, leaves)
    )
    finding = f2seal.check(beside)
    assert (finding.verdict, codes(finding)) == ("failed", ["signer.wrong_key"])
    assert (finding.signer.status, finding.signer.name) == ("invalid", None)


def test_nothing_is_read_from_a_seal_with_a_bad_signature(beside):
    sidecar(beside).write_bytes(sidecar(beside).read_bytes().replace(b"interview", b"confessed"))
    finding = f2seal.check(beside)
    assert codes(finding) == ["seal.bad_signature"]
    assert "confessed" not in json.dumps(finding.to_json())
    assert finding.time.at is None


@pytest.mark.parametrize(
    ("fields", "verdict", "code"),
    [({"version": 2}, "error", "seal.unsupported"), ({"gain": 2}, "failed", "seal.damaged")],
)
def test_a_signed_field_is_never_skipped(beside, identity, fields, verdict, code):
    envelope, held, leaves = parts(sidecar(beside).read_bytes())
    payload = cbor.encode(cbor.decode(envelope.unverified_payload) | fields)
    sidecar(beside).write_bytes(assemble(signed(payload, identity), held, leaves))
    finding = f2seal.check(beside)
    assert (finding.verdict, codes(finding)) == (verdict, [code])


def test_an_attachment_changes_neither_the_seals_id_nor_its_time(beside):
    before = f2seal.check(beside)
    envelope, held, leaves = parts(sidecar(beside).read_bytes())
    stamped = replace(envelope, attachments={99: b"unknown"})
    sidecar(beside).write_bytes(assemble(stamped, held, leaves))
    after = f2seal.check(beside)
    assert (after.verdict, after.seal.id, after.time) == ("verified", before.seal.id, before.time)
    assert codes(after) == ["seal.attachment_unchecked"]


def test_a_seal_given_apart_holds_for_another_programs_conversion(sealed, tmp_path):
    ffmpeg("-i", sealed, tmp_path / "copy.flac")
    assert f2seal.check(tmp_path / "copy.flac").verdict == "unproven"
    assert f2seal.check(tmp_path / "copy.flac", seal=sealed).verdict == "verified"
    missing = f2seal.check(sealed, seal=tmp_path / "copy.flac")
    assert missing.verdict == "error"
    assert "holds no seal" in missing.problems[0].message


def test_audio_that_no_longer_decodes_fails(tmp_path, identity):
    path = tmp_path / "take.flac"
    ffmpeg("-i", write_wav(tmp_path / "take.wav", noise(30, rate=48_000), 48_000), path)
    f2seal.seal(path, identity)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)
    finding = f2seal.check(path)
    assert (finding.verdict, codes(finding)) == ("failed", ["audio.altered", "audio.damaged"])
    assert sum(stretch.end_s - stretch.start_s for stretch in finding.audio.proven) >= 20


def test_the_manual_lists_every_problem_code_with_its_verdict():
    manual = (Path(__file__).parents[2] / "docs" / "checking.md").read_text()
    assert [code for code in f2seal.Code if f"| `{code}` | `{code.allows}` |" not in manual] == []
    assert {f"file.{kind}" for kind in NoteKind} <= set(f2seal.Code)


def test_a_given_recording_brings_all_its_seals(sealed, stranger, tmp_path):
    f2seal.seal(sealed, stranger, again=True, sidecar=True)
    copy = write_wav(tmp_path / "copy.wav", noise(3.5))
    finding = f2seal.check(copy, seal=sealed)
    assert [finding.verdict, *(o.verdict for o in finding.other_seals)] == ["unproven", "verified"]
    f2seal.attach_seal(copy, sealed)
    assert f2seal.check(copy).verdict == "unproven"


def test_a_report_hashes_the_sidecar_of_a_given_recording(beside, tmp_path):
    copy = write_wav(tmp_path / "copy.wav", noise(3.5))
    f2seal.write_report(copy, tmp_path / "report.html", seal=beside)
    digest = hashlib.sha256(sidecar(beside).read_bytes()).hexdigest()
    assert digest in (tmp_path / "report.html").read_text()
