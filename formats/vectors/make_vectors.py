"""Write the test vectors into a new folder: python make_vectors.py OUT

Needs cbor2, cryptography and the openssl program. Every expectation follows from SPEC.md,
not from running f2seal. The bytes are the same each time, except where there is a timestamp.
"""

import json
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import cbor2

from local_authority import LocalAuthority
from vector_bytes import (
    RATE_HZ,
    SAMPLE_BYTES,
    TIME,
    Message,
    Take,
    cbor,
    chunk,
    leaf,
    leaves_of,
    noise,
    registration,
    sha256,
    sign,
    statement,
    stream,
)

DESK, ARCHIVE, STRANGER = "Example Newsdesk", "Example Archive", "Example Stranger"
TAKE = Take(noise("take", 7 * RATE_HZ))  # 3.5 s
BLOCKS, LEAVES = TAKE.blocks, leaves_of(TAKE)
STATEMENT = statement(TAKE, LEAVES, registration(DESK))
SEAL = sign("seal", STATEMENT, DESK)
STREAM = stream(SEAL, LEAVES)
FIRST_TOKEN, LATER_TOKENS, COUNTERSIGNATURES = 270, -65537, -65538


class Vectors:
    def __init__(self, folder: Path) -> None:
        self.folder, self.entries = folder, []
        folder.mkdir()

    def file(self, name: str, data: bytes | Message) -> str:
        (self.folder / name).write_bytes(bytes(data))
        return name

    def add(self, name: str, wav: bytes, expected: str, **more: object) -> None:
        """`expected` is the verdict and then the codes."""
        verdict, *codes = expected.split()
        entry = {"file": self.file(f"{name}.wav", wav), "verdict": verdict, "codes": sorted(codes)}
        self.entries.append(entry | {"registrations": ["desk.f2reg"], "signature": True} | more)

    def seal(self, name: str, seal: Message | bytes, expected: str, **more: object) -> None:
        self.add(name, TAKE.wav(stream(seal, LEAVES)), expected, **more)

    def says(self, name: str, expected: str, **changes: object) -> None:
        self.seal(name, sign("seal", STATEMENT | changes, DESK), expected)

    def signs_leaves(self, name: str, leaves: list[bytes], expected: str) -> None:
        self.add(name, TAKE.wav(sealed(TAKE, leaves)), expected)


def sealed(take: Take, leaves: list[bytes] | None = None, **changes: object) -> bytes:
    leaves = leaves or leaves_of(take)
    return stream(sign("seal", statement(take, leaves, registration(DESK)) | changes, DESK), leaves)


def flipped(data: bytes, at: int) -> bytes:
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)


def whole_recordings(v: Vectors) -> None:
    for kind, size in SAMPLE_BYTES.items():
        take = Take(noise(kind, size * RATE_HZ * 3 // 2), kind)
        v.add(f"good-{kind}", take.wav(sealed(take)), "verified")
    for name, take in {
        "stereo": replace(TAKE, channels=2),
        "whole-seconds": TAKE.of(*BLOCKS[:2]),
        "one-frame": Take(b"\x01\x02"),
        "silence": Take(bytes(4 * RATE_HZ)),
    }.items():
        v.add(f"good-{name}", take.wav(sealed(take)), "verified")
    tag = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"Retagged\0"))
    v.add("good-retagged", TAKE.wav(STREAM, tag), "verified")
    v.add("good-sidecar", TAKE.wav(None), "verified")
    v.file("good-sidecar.wav.f2seal", STREAM)
    v.says("good-notes", "verified", notes=["مقابلة", "采访", "<b>\x1b[2J"])
    v.says("good-events", "verified", events=[["dropout", 1000, 1200], ["other", 0, 0]])
    v.says("good-nonce", "verified", nonce=noise("nonce", 16))
    v.signs_leaves("good-no-anchors", [leaf(i, b, 0) for i, b in enumerate(BLOCKS)], "verified")
    v.says("good-stray-wrapped", "verified", stray=sha256(b"since made a JUNK chunk"))
    v.add("good-sealed-again", TAKE.wav(sealed(TAKE, earlier=SEAL.id) + STREAM), "verified")
    unknown = replace(SEAL, attachments={-70000: b"unknown"})
    v.seal("good-unknown-attachment", unknown, "verified seal.attachment_unchecked")
    v.add("no-seal", TAKE.wav(None), "unproven seal.missing", signature=None)


def altered_audio(v: Vectors) -> None:
    one, two, three, four = BLOCKS
    for name, take in {
        "one-bit": TAKE.of(flipped(TAKE.data, 500)),
        "last-bit": TAKE.of(flipped(TAKE.data, -1)),
        "second-removed": TAKE.of(one, three, four),
        "seconds-swapped": TAKE.of(two, one, three, four),
        "second-silenced": TAKE.of(one, bytes(len(two)), three, four),
        "end-cut": TAKE.of(one, two, three),
        "frame-appended": TAKE.of(TAKE.data, b"\0\0"),
    }.items():
        v.add(f"audio-{name}", take.wav(STREAM), "failed audio.altered")
    for name, take in {
        "rate": replace(TAKE, rate_hz=2 * RATE_HZ),
        "channels": replace(TAKE, channels=2),
        "kind": replace(TAKE, kind="s32"),
    }.items():
        v.add(f"audio-other-{name}", take.wav(STREAM), "failed audio.altered audio.format_changed")
    v.says(
        "audio-other-mask",
        "failed audio.altered audio.format_changed",
        format=TAKE.format | {"mask": 1},
    )
    edited = TAKE.of(flipped(TAKE.data, 500))
    again = sealed(edited, earlier=SEAL.id)
    v.add("audio-edited-and-sealed-again", edited.wav(again + STREAM), "failed audio.altered")
    v.add("audio-earlier-seal-removed", edited.wav(again), "failed seal.earlier_missing")
    v.add("audio-fits-one-seal-of-two", TAKE.wav(STREAM), "failed audio.altered")
    v.file("audio-fits-one-seal-of-two.wav.f2seal", sealed(edited))
    twice = TAKE.wav(STREAM, chunk(b"data", edited.data))
    v.add("audio-two-data-chunks", twice, "error file.damaged", signature=None)


def excerpts(v: Vectors) -> None:
    middle = stream(SEAL, [b"", *LEAVES[1:3], b""], range(1, 3))
    muted = stream(SEAL, [LEAVES[0], b"", *LEAVES[2:]])
    silence, excerpt = bytes(len(BLOCKS[1])), "partial audio.excerpt"
    v.add("excerpt-middle", TAKE.of(*BLOCKS[1:3]).wav(middle), excerpt)
    v.add("excerpt-muted", TAKE.of(BLOCKS[0], silence, *BLOCKS[2:]).wav(muted), excerpt)
    end = stream(SEAL, [b"", b"", b"", LEAVES[3]], range(3, 4))
    v.add("excerpt-end", TAKE.of(BLOCKS[3]).wav(end), excerpt)
    v.add("excerpt-muted-but-heard", TAKE.wav(muted), "failed audio.altered")
    v.add(
        "excerpt-mute-shortened", TAKE.of(BLOCKS[0], *BLOCKS[2:]).wav(muted), "failed audio.altered"
    )
    v.add("excerpt-of-other-seconds", TAKE.of(*BLOCKS[:2]).wav(middle), "failed audio.altered")
    kept = stream(SEAL, LEAVES, range(1, 3))
    v.add("excerpt-leaf-outside", TAKE.of(*BLOCKS[1:3]).wav(kept), "failed seal.bad_leaf")
    none = stream(SEAL, [b""] * 4)
    v.add("excerpt-no-leaves", Take(bytes(len(TAKE.data))).wav(none), "failed seal.bad_leaf")
    v.add("excerpt-past-the-end", TAKE.wav(stream(SEAL, LEAVES, range(5))), "failed seal.damaged")
    parent = {
        "seal": SEAL.id,
        "verdict": "verified",
        "blocks": 9,
        "first": 2,
        "end": 6,
        "withheld": [],
    }
    v.says("derived", "partial audio.derived", parent=parent)
    unproven = parent | {"verdict": "unproven"}
    v.says("derived-from-unproven", "unproven audio.derived audio.parent_unproven", parent=unproven)
    v.says("derived-past-its-parent", "failed seal.damaged", parent=parent | {"end": 10})


def damaged_seals(v: Vectors) -> None:
    forged, damaged, bad_leaf = (
        f"failed seal.{c}" for c in ("bad_signature", "damaged", "bad_leaf")
    )
    order = 2**252 + 27742317777372353535851937790883648493
    s_plus_order = (int.from_bytes(SEAL.signature[32:], "little") + order).to_bytes(32, "little")
    for name, seal in {
        "flipped": replace(SEAL, signature=flipped(SEAL.signature, 0)),
        "not-reduced": replace(SEAL, signature=SEAL.signature[:32] + s_plus_order),
        "over-another-time": replace(SEAL, payload=cbor(STATEMENT | {"time": 0})),
        "by-another-key": replace(SEAL, signature=sign("seal", STATEMENT, STRANGER).signature),
    }.items():
        v.seal(f"signature-{name}", seal, forged, signature=False)
    neutral = (1).to_bytes(32, "little")
    weak = replace(sign("seal", STATEMENT, DESK, {4: neutral}), signature=neutral + bytes(32))
    v.seal("signature-small-order-key", weak, forged, signature=None)

    for name, envelope in {
        "untagged": bytes(SEAL)[1:],
        "trailing-byte": bytes(SEAL) + b"\0",
        "other-algorithm": sign("seal", STATEMENT, DESK, {1: -8}),
        "other-content-type": sign("registration", STATEMENT, DESK),
        "extra-header": sign("seal", STATEMENT, DESK, {99: 1}),
        "unsigned-key": replace(SEAL, attachments={4: bytes(32)}),
    }.items():
        v.seal(f"envelope-{name}", envelope, damaged, signature=None)
    for name, data in {
        "bad-magic": flipped(STREAM, 0),
        "cut-short": STREAM[:-10],
        "trailing-bytes": STREAM + bytes(4),
        "17-seals": STREAM * 17,
    }.items():
        v.add(f"stream-{name}", TAKE.wav(data), damaged, signature=None)

    v.says("statement-version-2", "error seal.unsupported", version=2)
    v.says("statement-unknown-field", damaged, expires=0)
    v.says("statement-time-as-text", damaged, time="2023")
    v.says("statement-time-tagged", damaged, time=cbor2.CBORTag(1, TIME))
    v.says("statement-unknown-speaker", damaged, speaker="genuine")
    v.says("statement-too-few-leaves", damaged, leaves=STATEMENT["leaves"][:-32])
    v.says("statement-65-notes", damaged, notes=[""] * 65)
    v.seal("statement-keys-unsorted", sign("seal", cbor2.dumps(STATEMENT), DESK), damaged)
    repeated = b"\xa7" + cbor("time") + cbor(0) + SEAL.payload[1:]
    v.seal("statement-key-repeated", sign("seal", repeated, DESK), damaged)
    v.seal("statement-nested", sign("seal", b"\x81" * 40 + b"\0", DESK), damaged)

    edited = TAKE.of(flipped(TAKE.data, 0))
    v.add("leaf-of-edited-audio", edited.wav(stream(SEAL, leaves_of(edited))), bad_leaf)
    v.add("leaf-salt", TAKE.wav(stream(SEAL, [flipped(LEAVES[0], 5), *LEAVES[1:]])), bad_leaf)
    v.add("leaf-missing", TAKE.wav(stream(SEAL, LEAVES[:3], range(4))), bad_leaf)
    v.add("leaf-extra", TAKE.wav(stream(SEAL, [*LEAVES, b""], range(4))), bad_leaf)
    v.signs_leaves("leaf-wrong-index", [leaf(1, BLOCKS[0]), *LEAVES[1:]], bad_leaf)
    v.signs_leaves("leaf-wrong-size", [leaf(0, BLOCKS[0], size=398), *LEAVES[1:]], bad_leaf)
    for name, steps in {"contradict": b"\1\1", "past-the-block": b"\x20\0"}.items():
        first = LEAVES[0][:60] + steps + LEAVES[0][62:]
        v.signs_leaves(f"leaf-steps-{name}", [first, *LEAVES[1:]], damaged)
    v.signs_leaves("leaf-trailing-byte", [LEAVES[0] + b"\0", *LEAVES[1:]], damaged)


def signers(v: Vectors) -> None:
    v.seal("signer-not-trusted", SEAL, "unproven signer.unknown", registrations=[])
    newer = v.file("desk-newer.f2reg", registration(DESK, time=TIME + 1))
    v.seal("signer-other-registration", SEAL, "unproven signer.unknown", registrations=[newer])
    v.seal("signer-wrong-key", sign("seal", STATEMENT, STRANGER), "failed signer.wrong_key")
    alike = v.file("look-alike.f2reg", registration(STRANGER, name="Exarnple N\u0435wsdesk"))
    v.seal("signer-namesake", SEAL, "verified signer.namesake", registrations=["desk.f2reg", alike])
    genuine = registration(DESK)
    for name, data in {
        "renamed": replace(genuine, payload=registration(STRANGER).payload),
        "with-attachment": replace(genuine, attachments={99: 0}),
        "unknown-field": registration(DESK, admin=True),
        "version-2": registration(DESK, version=2),
    }.items():
        refused = [v.file(f"{name}.f2reg", data)]
        v.seal(f"registration-{name}", SEAL, "error", registrations=refused)


def stamped(message: Message, *authorities: LocalAuthority) -> Message:
    tokens: list[bytes] = []
    for authority in authorities:
        tokens.append(authority.token(cbor(message.signature) + b"".join(tokens)))
    later = {LATER_TOKENS: tokens[1:]} if tokens[1:] else {}
    return replace(message, attachments={FIRST_TOKEN: tokens[0], **later})


def timestamps(v: Vectors, trusted: LocalAuthority, folder: Path) -> None:
    impostor = LocalAuthority(folder / "impostor")  # under the same names
    expired = LocalAuthority(folder / "expired", valid=(timedelta(days=-9), timedelta(days=-1)))
    roots = ["root.pem", v.file("expired-root.pem", expired.root.read_bytes())]
    good, message = stamped(SEAL, trusted), cbor(SEAL.signature)
    token = good.attachments[FIRST_TOKEN]

    def add(name: str, seal: Message, expected: str, time: str, **more: object) -> None:
        v.seal(name, seal, expected, **{"roots": roots, "time": time} | more)

    add("time-stamped", good, "verified", "stamped")
    add("time-renewed", stamped(SEAL, trusted, trusted), "verified", "stamped")
    add("time-renewed-by-trusted", stamped(SEAL, impostor, trusted), "verified", "stamped")
    add("time-root-not-trusted", good, "verified time.untrusted", "untrusted", roots=[])
    add("time-self-issued", stamped(SEAL, impostor), "verified time.untrusted", "untrusted")
    future = stamped(sign("seal", STATEMENT | {"time": 2**33}, DESK), trusted)
    add("time-claimed-after-stamp", future, "verified time.clock_wrong", "stamped")
    year = f"\x18\x0f{datetime.now(UTC).year}".encode()
    second = token.index(year) + 15
    for name, attachments in {
        "of-another-seal": future.attachments,
        "over-the-statement": {FIRST_TOKEN: trusted.token(SEAL.payload)},
        "date-changed": {FIRST_TOKEN: flipped(token, second)},
        "signature-changed": {FIRST_TOKEN: flipped(token, -1)},
        "by-a-website": {FIRST_TOKEN: trusted.token_from_a_website(message)},
        "after-expiry": {FIRST_TOKEN: expired.token(message)},
        "not-a-token": {FIRST_TOKEN: b"token"},
        "not-bytes": {FIRST_TOKEN: [token]},
        "renewal-skips-first": {FIRST_TOKEN: token, LATER_TOKENS: [trusted.token(message)]},
        "renewal-alone": {LATER_TOKENS: [token]},
    }.items():
        add(
            f"time-{name}", replace(SEAL, attachments=attachments), "failed time.invalid", "invalid"
        )

    file = v.file("desk.f2rev", sign("revocation", {"version": 1, "name": DESK}, DESK))
    before, after = (
        {"file": file, "from": f"{datetime.now(UTC) + offset:%Y-%m-%dT%H:%M:%SZ}"}
        for offset in (timedelta(hours=-1), timedelta(minutes=1))
    )
    doubted = "unproven signer.revoked"
    add("revoked-after-stamp", good, "verified signer.revoked_later", "stamped", revoked=after)
    add("revoked-before-stamp", good, doubted, "stamped", revoked=before)
    add("revoked-from-always", good, doubted, "stamped", revoked={"file": file, "from": None})
    add("revoked-back-dated", SEAL, doubted, "claimed", revoked=after)
    self_issued = stamped(SEAL, impostor)
    add(
        "revoked-self-stamped", self_issued, f"{doubted} time.untrusted", "untrusted", revoked=after
    )


def countersignature(signer: str, named: str | None = None, **changes: object) -> Message:
    fields = {
        "version": 1,
        "registration": sha256(bytes(registration(named or signer))),
        "time": TIME + 60,
        "seal": SEAL.id,
        "held": [[0, 4]],
        "notes": ["Received"],
    }
    return sign("countersignature", fields | changes, signer)


def custody(v: Vectors, authority: LocalAuthority) -> None:
    trusted = ["desk.f2reg", v.file("archive.f2reg", registration(ARCHIVE))]
    first = countersignature(ARCHIVE)
    second = countersignature(STRANGER, earlier=first.id)
    invalid = "failed countersignature.invalid"
    for name, chain, expected, statuses in [
        ("trusted", [first], "verified", ["trusted"]),
        ("two", [first, second], "verified", ["trusted", "unknown"]),
        ("stamped", [stamped(first, authority)], "verified", ["trusted"]),
        ("first-removed", [second], invalid, []),
        ("repeated", [first, first], invalid, ["trusted"]),
        ("of-another-seal", [countersignature(ARCHIVE, seal=bytes(32))], invalid, []),
        ("wrong-key", [countersignature(STRANGER, named=ARCHIVE)], invalid, []),
        (
            "note-changed",
            [replace(first, payload=first.payload.replace(b"Rec", b"Dec"))],
            invalid,
            [],
        ),
        (
            "stamp-swapped",
            [replace(first, attachments=stamped(SEAL, authority).attachments)],
            invalid,
            [],
        ),
    ]:
        seal = replace(SEAL, attachments={COUNTERSIGNATURES: list(map(bytes, chain))})
        more = {"registrations": trusted, "roots": ["root.pem"], "countersigners": statuses}
        v.seal(f"custody-{name}", seal, expected, **more)


def main(out: Path) -> None:
    v = Vectors(out)
    v.file("desk.f2reg", registration(DESK))
    for family in (whole_recordings, altered_audio, excerpts, damaged_seals, signers):
        family(v)
    with tempfile.TemporaryDirectory() as folder:
        authority = LocalAuthority(Path(folder, "trusted"))
        v.file("root.pem", authority.root.read_bytes())
        timestamps(v, authority, Path(folder))
        custody(v, authority)
    (out / "vectors.json").write_text("[\n" + ",\n".join(map(json.dumps, v.entries)) + "\n]\n")


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
