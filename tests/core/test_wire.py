import contextlib
import hashlib
import io
import struct
import subprocess

import cbor2
import pytest
from hypothesis import given
from hypothesis import strategies as st

import f2seal
from core.takes import RATE, noise, parts, sidecar
from f2seal.editmap.anchor import choose_anchor
from f2seal.speaker.findings import Attestation
from f2seal.wire import cbor
from f2seal.wire.leaf import Anchor, Leaf
from f2seal.wire.statement import Statement
from f2seal.wire.stream import MAGIC, read_seals

values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**64), 2**64 - 1) | st.text() | st.binary(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=8,
)
STATEMENT = {
    "version": 1,
    "registration": bytes(32),
    "time": 0,
    "format": {"rate": 8, "channels": 1, "mask": 4, "kind": "s16", "frames": 9, "decoding": b""},
    "leaves": bytes(64),
    "speaker": "live",
    "notes": ["a"],
    "nonce": b"n",
    "events": [["dropout", 5, 7]],
    "earlier": bytes(32),
    "parent": {
        "seal": bytes(32),
        "verdict": "partial",
        "blocks": 9,
        "first": 2,
        "end": 4,
        "withheld": [[2, 3]],
    },
}


@given(values)
def test_cbor_survives_a_round_trip(value):
    assert cbor.decode(cbor.encode(value)) == value


@given(st.binary(max_size=40))
def test_any_bytes_are_refused_or_are_the_one_encoding_of_their_value(data):
    with contextlib.suppress(cbor.Malformed):
        assert cbor.encode(cbor.decode(data)) == data


@pytest.mark.parametrize(
    "data",
    [
        b"\x18\x01",
        b"\x01\x01",
        b"\x9f\xff",
        b"\xa2\x01\x01\x01\x01",
        b"\xd8\x23\x61a",
        b"\x81" * 100 + b"\x00",
        b"\x9b" + b"\xff" * 8,
        b"\x5b" + b"\xff" * 8,
        b"\x82" + (b"\x9a\x00\x02\x00\x00" + b"\x80" * 0x20000) * 2,
    ],
    ids=["long", "trailing", "endless", "twice", "tag", "deep", "huge-list", "huge-bytes", "flood"],
)
def test_hostile_cbor_is_refused(data):
    with pytest.raises(cbor.Malformed):
        cbor.decode(data)


def test_a_statement_with_every_field_survives_a_round_trip():
    payload = cbor.encode(STATEMENT)
    assert Statement.from_bytes(payload).to_bytes() == payload


FIELDS = [(None, key) for key in STATEMENT]
FIELDS += [(part, key) for part in ("format", "parent") for key in STATEMENT[part]]


@given(st.sampled_from(FIELDS), values)
def test_a_statement_with_any_value_in_a_field_is_refused_or_kept_exactly(field, value):
    part, key = field
    fields = STATEMENT | ({part: STATEMENT[part] | {key: value}} if part else {key: value})
    with contextlib.suppress(f2seal.F2SealError):
        again = cbor.decode(Statement.from_bytes(cbor.encode(fields)).to_bytes())
        assert again == {name: kept for name, kept in fields.items() if kept != []}


@given(st.binary(max_size=1900), st.binary(max_size=256), st.booleans())
def test_a_leaf_survives_a_round_trip_and_has_no_slack(evidence, score, anchored):
    anchor = Anchor(3, bytes(range(64))) if anchored else Anchor()
    leaf = Leaf(7, bytes(16), bytes(32), 100, anchor, Attestation(evidence, score))
    assert Leaf.from_bytes(leaf.to_bytes()) == leaf
    for data in (leaf.to_bytes() + b"\0", leaf.to_bytes()[:-1]):
        with pytest.raises(cbor.Malformed):
            Leaf.from_bytes(data)


@given(st.binary(max_size=80))
def test_junk_after_the_magic_is_not_a_seal(junk):
    with pytest.raises(cbor.Malformed):
        list(read_seals(io.BytesIO(MAGIC + junk)))


@given(st.integers(0, 3000), st.binary(min_size=1, max_size=99), st.integers(64, 3000), st.data())
def test_every_block_with_any_sound_has_an_anchor_of_its_own_bytes(before, sound, after, data):
    step = data.draw(st.sampled_from([1, 2, 3, 6, 64, 192]))
    block = bytes(before) + sound + bytes(after)
    anchor = choose_anchor(block, step)
    assert bool(anchor.data) == any(sound)
    assert block[anchor.offset :].startswith(anchor.data)


def test_a_seal_can_be_verified_from_the_spec_with_openssl(beside, tmp_path):
    data = sidecar(beside).read_bytes()
    magic, envelope_size, leaves_size, first, end = struct.unpack_from(">8sIIII", data)
    assert (magic, first, end) == (b"f2seal\0\1", 0, 4)
    assert len(data) == 24 + envelope_size + leaves_size
    protected, _, payload, signature = cbor2.loads(data[24 : 24 + envelope_size]).value
    key_der = bytes.fromhex("302a300506032b6570032100") + cbor2.loads(protected)[4]
    files = {"key": key_der, "sig": signature}
    files["signed"] = cbor2.dumps(["Signature1", protected, b"", payload])
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    verify = "openssl pkeyutl -verify -pubin -keyform DER -inkey key -rawin -in signed -sigfile sig"
    subprocess.run(verify.split(), cwd=tmp_path, check=True, capture_output=True)
    leaves = parts(data)[2]
    assert cbor2.loads(payload)["leaves"] == b"".join(hashlib.sha256(x).digest() for x in leaves)
    assert leaves[1][20:52] == hashlib.sha256(noise(3.5)[RATE : 2 * RATE].tobytes()).digest()
