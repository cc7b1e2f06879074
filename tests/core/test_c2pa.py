import subprocess

import c2pa
import numpy as np
import pytest

import f2seal
from core.takes import decode, ffmpeg, run


def read(path, anchors=None):
    """The validation state and the active manifest, by c2pa-python."""
    settings = {"verify": {"remote_manifest_fetch": False}}
    if anchors:
        settings["trust"] = {"user_anchors": anchors.read_text()}
    with c2pa.Context.from_dict(settings) as context, c2pa.Reader(path, context=context) as reader:
        return reader.get_validation_state(), reader.get_active_manifest()


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "m4a"])
def test_both_seals_verify_and_are_renewed_together(take, identity, trusted_tsa, home, suffix):
    path = take.with_name(f"story.{suffix}")
    ffmpeg("-i", take, "-metadata", "title=Town hall", path)
    path.chmod(0o640)
    samples = decode(path)
    run("seal", path, "--c2pa")
    finding, (state, manifest) = f2seal.check(path), read(path)
    assert (finding.verdict, finding.problems, state) == ("verified", (), "Valid")
    (said,) = (a["data"] for a in manifest["assertions"] if a["label"] == "org.f2seal.finding")
    assert (said["seal"], said["speaker"]) == (finding.seal.id.hex(), "not_attested")
    assert read(path, home / "c2pa.pem")[0] == "Trusted"

    before = path.read_bytes()
    for command in (("stamp", "--tsa", trusted_tsa.url), ("countersign",), ("seal", "--again")):
        assert "Content Credentials" in run(*command, path, expect=2)
    assert path.read_bytes() == before
    run("stamp", path, "--tsa", trusted_tsa.url, "--c2pa")
    run("countersign", path, "--c2pa")
    finding, (state, renewed) = f2seal.check(path), read(path)
    assert (finding.verdict, finding.time.status, state) == ("verified", "stamped", "Valid")
    assert renewed["ingredients"][0]["active_manifest"]
    assert np.array_equal(decode(path), samples) and path.stat().st_mode & 0o777 == 0o640
    assert b"title=Town hall" in ffmpeg("-i", path, "-f", "ffmetadata", "-")


def test_an_unfinished_recording_keeps_its_audio(take, identity, tmp_path):
    samples, data = decode(take), bytearray(take.read_bytes())
    data[4:8] = data[40:44] = bytes(4)
    take.write_bytes(data)
    run("seal", take, "--c2pa", "-o", tmp_path / "copy.wav")
    assert take.read_bytes() == data and np.array_equal(decode(tmp_path / "copy.wav"), samples)
    assert read(tmp_path / "copy.wav")[0] == "Valid"


def test_what_c2pa_cannot_hold_is_refused_untouched(take, identity):
    ogg = take.with_suffix(".ogg")
    ffmpeg("-i", take, ogg)
    before = ogg.read_bytes()
    assert "WAV, FLAC, MP3 and M4A" in run("seal", ogg, "--c2pa", expect=2)
    assert "--sidecar" in run("seal", take, "--c2pa", "--sidecar", expect=2)
    assert ogg.read_bytes() == before and not list(take.parent.glob(".f2seal-*"))


def certificate(folder, name, algorithm, *options):
    command = ["openssl", "req", "-x509", "-subj", f"/O=Example/CN={name}", "-newkey"]
    command += [*algorithm.split(), "-keyout", f"{name}.key", "-out", f"{name}.pem", *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem", folder / f"{name}.key"


LEAF = [
    "-addext=basicConstraints=critical,CA:FALSE",
    "-addext=keyUsage=critical,digitalSignature",
    "-addext=extendedKeyUsage=emailProtection",
]


@pytest.mark.parametrize(
    "algorithm",
    ["ec -pkeyopt ec_paramgen_curve:P-256", "ec -pkeyopt ec_paramgen_curve:P-384", "rsa:2048"],
)
def test_the_users_own_certificate_signs(take, identity, tmp_path, algorithm, monkeypatch):
    root, root_key = certificate(tmp_path, "root", "ed25519", "-nodes")
    issued = ["-CA", root, "-CAkey", root_key, "-passout", "pass:secret", *LEAF]
    cert, key = certificate(tmp_path, "desk", algorithm, *issued)
    cert.write_bytes((root.read_bytes() + cert.read_bytes()).replace(b"\n", b"\r\n"))
    options = ("--c2pa-cert", cert, "--c2pa-key", key)
    assert "Set F2SEAL_C2PA_PASSPHRASE" in run("seal", take, *options, expect=2)
    monkeypatch.setenv("F2SEAL_C2PA_PASSPHRASE", "secret")
    assert "no certificate" in run("seal", take, "--c2pa-cert", root, *options[2:], expect=2)
    run("seal", take, *options)
    state, manifest = read(take, root)
    assert (state, manifest["signature_info"]["common_name"]) == ("Trusted", "desk")


def test_a_certificate_that_c2pa_rejects_changes_nothing(take, identity, tmp_path):
    cert, key = certificate(tmp_path, "self", "ed25519", "-nodes")
    before = take.read_bytes()
    screen = run("seal", take, "--c2pa-cert", cert, "--c2pa-key", key, expect=2)
    assert "Nothing was changed" in screen and take.read_bytes() == before
