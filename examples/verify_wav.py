"""Check a sealed WAV from formats/SPEC.md alone: python verify_wav.py FILE.wav [FILE.f2reg...]

Needs cbor2 and cryptography. It answers who sealed the file and whether the samples are the
same. It does not examine the speaker, timestamps, countersignatures or revocations.
"""

import struct
import sys
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import cbor2
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

EXITS = {"error": 2, "failed": 1, "unproven": 3, "partial": 4, "verified": 0}  # worst first
FIELDS = {"version": int, "registration": bytes, "time": int, "format": dict, "leaves": bytes}
FIELDS |= {"speaker": str, "notes": list, "nonce": bytes, "events": list}
FIELDS |= {"earlier": bytes, "parent": dict, "stray": bytes}
SPEAKER = ("live", "partly_live", "not_live", "inconclusive", "not_attested", "not_checked")
P, Y8 = 2**255 - 19, 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
BAD = (ValueError, TypeError, LookupError, AttributeError, struct.error, cbor2.CBORError)


def require(holds: object, otherwise: str, error: type[Exception] = ValueError) -> None:
    if not holds:
        raise error(otherwise)


def decode(data: bytes):
    value = cbor2.loads(data, max_depth=16)
    require(cbor2.dumps(value, canonical=True) == data, "the CBOR is not deterministic")
    return value


def open_envelope(data: bytes, kind: str) -> tuple[bytes, bytes, dict]:
    """The key, the hash of the signed bytes, and the payload."""
    protected, attachments, payload, signature = decode(data[1:])
    key = decode(protected)[4]
    header = {1: -19, 3: f"application/vnd.f2seal.{kind}+cbor", 4: key}
    require(data[0] == 0xD2 and decode(protected) == header, "wrong header")
    require(not attachments.keys() & header if kind == "seal" else not attachments, "attachment")
    require(int.from_bytes(key, "little") % 2**255 % P not in (0, 1, P - 1, Y8, P - Y8), "weak key")
    signed = cbor2.dumps(["Signature1", protected, b"", payload])
    Ed25519PublicKey.from_public_bytes(key).verify(signature, signed)
    fields = decode(payload)
    require(fields["version"] == 1, "unknown version", NotImplementedError)
    return key, sha256(signed).digest(), fields


def read_wav(data: bytes) -> tuple[dict, bytes, list[bytes]]:
    """The format, the canonical samples, and any seal stream."""
    require(data[:4] + data[8:12] == b"RIFFWAVE", "not a plain WAV")
    chunks, at = {}, 12
    while at < len(data):
        name, size = struct.unpack_from("<4sI", data, at)
        require(at + 8 + size <= len(data) and name.decode("ascii").isprintable(), "stray bytes")
        require(name not in chunks or name not in (b"fmt ", b"data", b"f2sl"), "repeated chunk")
        chunks[name], at = data[at + 8 : at + 8 + size], at + 8 + size + size % 2
    fmt, samples, mask = chunks[b"fmt "], chunks[b"data"], 0
    code, channels, rate, _, frame, bits = struct.unpack_from("<HHIIHH", fmt)
    if code == 0xFFFE:
        valid, mask, code, guid = struct.unpack_from("<HIH14s", fmt, 18)
        require(valid == bits and guid.hex() == "000000001000800000aa00389b71", "unusual WAV")
    require(code in (1, 3) and frame * 8 == channels * bits, "not integer or float samples")
    samples = bytes(byte ^ 0x80 for byte in samples) if bits == 8 else samples
    mask = mask or [0, 4, 3, 7, 0x33, 0x607, 0x60F, 0x70F, 0x63F, 0][min(channels, 9)]
    kind = f"{'s' if code == 1 else 'f'}{bits}"
    format = {"rate": rate, "channels": channels, "mask": mask, "kind": kind, "decoding": b""}
    return format, samples, [chunks[b"f2sl"]] if b"f2sl" in chunks else []


def check_audio(said: dict, held: range, stored: bytes, format: dict, samples: bytes) -> str:
    rate, frames = format["rate"], said["format"]["frames"]
    require(said["format"] == format | {"frames": frames}, "the format differs")
    blocks, frame = -(-frames // rate), format["channels"] * int(format["kind"][1:]) // 8
    require(len(said["leaves"]) == 32 * blocks and held and held.stop <= blocks, "wrong length")
    leaves, audio, present = BytesIO(stored), BytesIO(samples), 0
    for index in range(blocks):
        leaf = leaves.read(*struct.unpack(">H", leaves.read(2)))
        size = min(rate, frames - index * rate) * frame if index in held else 0
        block = audio.read(size)
        require(len(block) == size and (leaf or not any(block)), f"second {index} differs")
        if leaf:
            require(sha256(leaf).digest() == said["leaves"][32 * index : 32 * index + 32], "leaf")
            number, _, digest, sealed_size, _, *parts = struct.unpack_from(">I16s32sII2xBHH", leaf)
            require((number, sealed_size, 67 + sum(parts)) == (index, size, len(leaf)), "leaf")
            require(not leaf[60] & leaf[61] and leaf[60] | leaf[61] < 32, "leaf")
            require(size and sha256(block).digest() == digest, f"second {index} differs")
            present += 1
    require(present and not leaves.read(1) and len(audio.read(frame)) < frame, "wrong length")
    if parent := said.get("parent"):
        require(parent["first"] < parent["end"] <= parent["blocks"], "it is not in its parent")
        return "partial" if parent["verdict"] in ("partial", "verified") else "unproven"
    return "verified" if present == blocks else "partial"


def check_stream(data: bytes, format: dict, samples: bytes, trusted: dict) -> list[str]:
    stream, verdicts, earlier = BytesIO(data), [], None
    while not verdicts or stream.tell() < len(data):
        magic, size, leaves_size, first, end = struct.unpack(">8sIIII", stream.read(24))
        key, seal_id, said = open_envelope(stream.read(size), "seal")
        leaves = stream.read(leaves_size)
        require(magic == b"f2seal\0\1" and len(leaves) == leaves_size, "the seal is damaged")
        require(all(type(said[name]) is FIELDS[name] for name in said), "a field is wrong")
        require(said["speaker"] in SPEAKER and len(said.get("notes", [])) <= 64, "a field is wrong")
        require(earlier in (None, seal_id) and len(verdicts) < 16, "the seals do not follow")
        earlier = said.get("earlier")
        audio = check_audio(said, range(first, end), leaves, format, samples)
        require(trusted.get(said["registration"], key) == key, "another key signed it")
        verdicts.append(audio if said["registration"] in trusted else "unproven")
    require(earlier is None, "an earlier seal was taken out")
    return verdicts


def verify(path: str, *registrations: str) -> tuple[str, str]:
    if_it_raises, trusted = "error", {}
    try:
        for data in (Path(file).read_bytes() for file in registrations):
            trusted[sha256(data).digest()], _, fields = open_envelope(data, "registration")
            require(fields.keys() <= {"version", "name", "time", "speaker"}, "unknown field")
        format, samples, streams = read_wav(Path(path).read_bytes())
        if (sidecar := Path(f"{path}.f2seal")).is_file():
            streams.append(sidecar.read_bytes())
        if_it_raises = "failed"
        verdicts = [v for data in streams for v in check_stream(data, format, samples, trusted)]
    except (NotImplementedError, OSError) as error:
        return "error", str(error)
    except (InvalidSignature, *BAD) as error:
        return if_it_raises, str(error) or "bad signature"
    worst = min(verdicts, key=list(EXITS).index, default="unproven")
    return worst, "speaker, timestamps, countersignatures and revocations not examined"


if __name__ == "__main__":
    verdict, reason = verify(*sys.argv[1:]) if sys.argv[1:] else ("error", __doc__)
    print(f"{verdict}: {reason}")
    sys.exit(EXITS[verdict])
