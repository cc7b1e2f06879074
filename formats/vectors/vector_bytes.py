"""The format's bytes, written from SPEC.md with nothing of f2seal's, and free to break it."""

import hashlib
import struct
from dataclasses import dataclass, field, replace

import cbor2
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

RATE_HZ = 200
TIME = 1_700_000_000
SAMPLE_BYTES = {"s8": 1, "s16": 2, "s24": 3, "s32": 4, "f32": 4, "f64": 8}


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def cbor(value: object) -> bytes:
    return cbor2.dumps(value, canonical=True)


def noise(label: str, size: int) -> bytes:
    return hashlib.shake_256(label.encode()).digest(size)


def key_of(name: str) -> Ed25519PrivateKey:
    """Anyone can derive it. Never trust a vector's registration outside a test."""
    return Ed25519PrivateKey.from_private_bytes(sha256(name.encode()))


@dataclass(frozen=True)
class Message:
    protected: bytes
    payload: bytes
    signature: bytes = b""
    attachments: dict[int, object] = field(default_factory=dict)

    @property
    def signed_bytes(self) -> bytes:
        return cbor(["Signature1", self.protected, b"", self.payload])

    @property
    def id(self) -> bytes:
        return sha256(self.signed_bytes)

    def __bytes__(self) -> bytes:
        return b"\xd2" + cbor([self.protected, self.attachments, self.payload, self.signature])


def sign(kind: str, payload: object, signer: str, header: dict | None = None) -> Message:
    key = key_of(signer)
    public = key.public_key().public_bytes_raw()
    protected = {1: -19, 3: f"application/vnd.f2seal.{kind}+cbor", 4: public} | (header or {})
    message = Message(cbor(protected), payload if isinstance(payload, bytes) else cbor(payload))
    return replace(message, signature=key.sign(message.signed_bytes))


def registration(signer: str, /, **changes: object) -> Message:
    return sign("registration", {"version": 1, "name": signer, "time": TIME} | changes, signer)


@dataclass(frozen=True)
class Take:
    """Canonical samples, and their format."""

    data: bytes
    kind: str = "s16"
    channels: int = 1
    rate_hz: int = RATE_HZ

    @property
    def frame_bytes(self) -> int:
        return SAMPLE_BYTES[self.kind] * self.channels

    @property
    def blocks(self) -> list[bytes]:
        size = self.rate_hz * self.frame_bytes
        return [self.data[at : at + size] for at in range(0, len(self.data), size)]

    @property
    def format(self) -> dict[str, object]:
        return {
            "rate": self.rate_hz,
            "channels": self.channels,
            "mask": {1: 4, 2: 3}[self.channels],
            "kind": self.kind,
            "frames": len(self.data) // self.frame_bytes,
            "decoding": b"",
        }

    def of(self, *blocks: bytes) -> "Take":
        return replace(self, data=b"".join(blocks))

    def wav(self, stream: bytes | None, more: bytes = b"") -> bytes:
        code, size = 3 if self.kind[0] == "f" else 1, self.frame_bytes
        fields = (self.channels, self.rate_hz, self.rate_hz * size, size, 8 * size // self.channels)
        data = bytes(byte ^ 0x80 for byte in self.data) if self.kind == "s8" else self.data
        body = chunk(b"fmt ", struct.pack("<HHIIHH", code, *fields)) + chunk(b"data", data) + more
        return chunk(b"RIFF", b"WAVE" + body + (b"" if stream is None else chunk(b"f2sl", stream)))


def chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def leaf(index: int, block: bytes, anchor: int = 64, size: int | None = None) -> bytes:
    fixed = (index, noise(f"salt {index}", 16), sha256(block), size or len(block), 0, anchor, 0, 0)
    return struct.pack(">I16s32sII2xBHH", *fixed) + block[:anchor]


def leaves_of(take: Take) -> list[bytes]:
    return [leaf(i, block, 64 if len(block) >= 64 else 0) for i, block in enumerate(take.blocks)]


def statement(take: Take, leaves: list[bytes], named: Message) -> dict[str, object]:
    return {
        "version": 1,
        "registration": sha256(bytes(named)),
        "time": TIME,
        "format": take.format,
        "leaves": b"".join(map(sha256, leaves)),
        "speaker": "not_attested",
    }


def stream(envelope: Message | bytes, leaves: list[bytes], held: range | None = None) -> bytes:
    held = range(len(leaves)) if held is None else held
    encoded, framed = bytes(envelope), b"".join(struct.pack(">H", len(x)) + x for x in leaves)
    sizes = struct.pack(">IIII", len(encoded), len(framed), held.start, held.stop)
    return b"f2seal\x00\x01" + sizes + encoded + framed
