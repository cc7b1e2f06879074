"""The same recordings, signed by f2seal and by each peer in its own way."""

import os
import subprocess
import sys
import wave
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from peers_timing import F2SEAL, Command, call

RATE_HZ = 48_000
C2PA = (sys.executable, Path(__file__).with_name("peers_c2pa.py"))
BAGIT = (sys.executable, "-m", "bagit", "--quiet")
_MINISIGN_LOOP = 'for file; do minisign -Vqp minisign.pub -m "$file" || exit; done'


def write_wav(path: Path, seconds: int, *, bits: int, channels: int = 1, seed: int = 0) -> Path:
    """Noise that falls with frequency and swells like syllables, which FLAC codes like talk."""
    rng = np.random.default_rng(seed)
    swell = np.sin(np.arange(RATE_HZ) * 4 * np.pi / RATE_HZ)[:, None] ** 2 + 0.02
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, bits // 8, RATE_HZ, 0, "NONE", ""))
        for _ in range(seconds):
            total = rng.uniform(-1, 1, (RATE_HZ + 16, channels)).cumsum(axis=0)
            samples = ((total[16:] - total[:-16]) * swell * 2 ** (bits - 7)).astype("<i4")
            file.writeframes(samples.view("u1").reshape(-1, 4)[:, : bits // 8].tobytes())
    return path


def make_keys() -> None:
    """In the working folder. C2PA wants a certificate that some authority issued."""
    call(["minisign", "-GW", "-p", "minisign.pub", "-s", "minisign.key"])
    new = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes"]
    root = ["-subj", "/O=Benchmark/CN=Root", "-keyout", "root.key", "-out", "root.pem"]
    leaf = ["-subj", "/O=Benchmark/CN=Signer", "-keyout", "c2pa.key", "-out", "c2pa.pem"]
    leaf += ["-CA", "root.pem", "-CAkey", "root.key", "-addext", "basicConstraints=CA:FALSE"]
    leaf += ["-addext", "keyUsage=digitalSignature", "-addext", "extendedKeyUsage=emailProtection"]
    for arguments in (root, leaf):
        subprocess.run([*new, *arguments], check=True, capture_output=True)


def c2pa_sign(pairs: Iterable[tuple[Path, Path]]) -> Command:
    return [*C2PA, "sign", "c2pa.pem", "c2pa.key", *(path for pair in pairs for path in pair)]


def verifiers(case: Path, plain: list[Path]) -> dict[str, Command]:
    """Sign copies of `plain` under `case`, and give each tool's command to verify them."""
    copies = {
        tool: [case / tool / path.name for path in plain] for tool in ("f2seal", "c2pa", "bag")
    }
    for tool, paths in copies.items():
        paths[0].parent.mkdir(parents=True)
        if tool == "bag":
            for source, copy in zip(plain, paths, strict=True):
                os.link(source, copy)
    call(["cp", *plain, case / "f2seal"])
    call([F2SEAL, "seal", "--in-place", case / "f2seal"])
    call(c2pa_sign(zip(plain, copies["c2pa"], strict=True)))
    call(["minisign", "-Ss", "minisign.key", "-m", *plain])
    call([*BAGIT, "--sha256", case / "bag"])
    many = len(plain) > 1
    return {
        "f2seal": [
            F2SEAL,
            "check",
            "--no-speaker",
            case / "f2seal" if many else copies["f2seal"][0],
        ],
        "c2pa-python": [*C2PA, "verify", *copies["c2pa"]],
        "minisign": ["sh", "-c", _MINISIGN_LOOP, "sh", *plain],
        "bagit": [*BAGIT, "--validate", case / "bag"],
    }
