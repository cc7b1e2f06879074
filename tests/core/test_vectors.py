"""f2seal, and three programs that share no code with it, against formats/vectors."""

import ast
import json
import os
import re
import runpy
import struct
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner

import f2seal
import make_vectors
from core.takes import ffmpeg
from f2seal_cli.group import cli

ROOT = Path(__file__).parents[2]
CASES = ROOT / "formats" / "vectors" / "cases"
EXAMPLE = ROOT / "examples" / "verify_wav.py"
VECTORS = json.loads((CASES / "vectors.json").read_text())
SIGNED = {v["file"]: v["signature"] for v in VECTORS if v["signature"] is not None}
SCHEMA = json.loads((ROOT / "formats" / "check.schema.json").read_text())
EXITS = {"verified": 0, "failed": 1, "error": 2, "unproven": 3, "partial": 4}


def closed(schema):
    """The schema allows new fields. Here, one that it does not describe is an omission."""
    if not isinstance(schema, dict):
        return [closed(part) for part in schema] if isinstance(schema, list) else schema
    leaf_object = "required" in schema and "verdict" not in schema["required"]
    return {k: closed(v) for k, v in schema.items()} | (
        {"unevaluatedProperties": False} if leaf_object else {}
    )


VALIDATOR = jsonschema.Draft202012Validator(closed(SCHEMA))


def run(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def openssl(*arguments):
    return subprocess.run(["openssl", *map(str, arguments)], capture_output=True).returncode == 0


@pytest.fixture(autouse=True)
def among_the_vectors(monkeypatch):
    monkeypatch.chdir(CASES)
    # A revocation cannot date from the future, whatever this machine's clock says.
    monkeypatch.setattr("f2seal.wire.times.now", lambda: datetime(2200, 1, 1, tzinfo=UTC))


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["file"])
def test_check_gives_each_vectors_verdict_and_codes(vector):
    if revoked := vector.get("revoked"):
        since = ["--from", revoked["from"]] if revoked["from"] else []
        assert run("trust", "revoke", revoked["file"], *since).exit_code == 0
    options = [f"--registration={file}" for file in vector["registrations"]]
    options += [f"--tsa-root={file}" for file in vector.get("roots", ())]
    result = run("check", "--json", vector["file"], *options)
    assert result.exit_code == EXITS[vector["verdict"]], result.output
    screen = run("check", vector["file"], *options).output
    if vector["file"].startswith("registration-"):
        assert "not a usable registration" in screen
        return
    found = json.loads(result.stdout)
    VALIDATOR.validate(found)
    assert screen.startswith(vector["verdict"].upper()) and "\x1b" not in screen
    assert sorted(problem["code"] for problem in found["problems"]) == vector["codes"]
    assert found["time"]["status"] == vector.get("time", found["time"]["status"])
    statuses = [each["signer"]["status"] for each in found["countersignatures"]]
    assert statuses == vector.get("countersigners", [])


def test_the_vectors_are_what_their_script_makes(tmp_path):
    make_vectors.main(tmp_path / "made")
    made = json.loads((tmp_path / "made" / "vectors.json").read_text())
    assert [v | {"revoked": None} for v in made] == [v | {"revoked": None} for v in VECTORS]
    assert {p.name for p in (tmp_path / "made").iterdir()} == {p.name for p in CASES.iterdir()}
    for file in (v["file"] for v in VECTORS if "roots" not in v):
        assert (tmp_path / "made" / file).read_bytes() == (CASES / file).read_bytes(), file


def test_the_schema_names_every_status():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    statuses = {
        "audio": f2seal.AudioStatus,
        "signer": f2seal.SignerStatus,
        "time": f2seal.TimeStatus,
        "speaker": f2seal.SpeakerStatus,
    }
    for answer, words in statuses.items():
        assert set(SCHEMA["$defs"][answer]["properties"]["status"]["enum"]) == set(words)


def test_the_example_verifier_agrees_wherever_it_applies():
    verify = runpy.run_path(str(EXAMPLE))["verify"]
    applying = [v for v in VECTORS if "roots" not in v]
    found = {v["file"]: verify(v["file"], *v["registrations"])[0] for v in applying}
    assert found == {v["file"]: v["verdict"] for v in applying}


def test_the_example_verifier_is_short_and_imports_nothing_of_ours():
    source = EXAMPLE.read_text()
    imports = [
        n for n in ast.walk(ast.parse(source)) if isinstance(n, (ast.Import, ast.ImportFrom))
    ]
    assert len(source.splitlines()) < 150
    assert not [node for node in imports if "f2seal" in ast.unparse(node)]


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s24le", "pcm_f32le"])
def test_the_example_verifier_reads_what_f2seal_writes(codec, take, identity, tmp_path):
    path, registration = tmp_path / "made.wav", tmp_path / "me.f2reg"
    ffmpeg("-i", take, "-ac", "2", "-c:a", codec, path)
    f2seal.seal(path, identity, notes=["a note"])
    f2seal.current_registration().save(registration)
    f2seal.export(path, tmp_path / "part.wav", start_s=1, mute=[(2, 3)])
    for file, verdict in ((path, "verified"), (tmp_path / "part.wav", "partial")):
        done = subprocess.run([sys.executable, EXAMPLE, file, registration], capture_output=True)
        assert done.returncode == EXITS[verdict], done


def test_openssl_agrees_on_each_signature(tmp_path):
    found = {}
    for file in SIGNED:
        assert run("inspect", file, "--parts", str(tmp_path / file)).exit_code == 0
        parts = tmp_path / file / "1"
        key = ("-pubin", "-inkey", parts / "key.pem")
        signed = ("-rawin", "-in", parts / "signed.bin", "-sigfile", parts / "signature.bin")
        found[file] = openssl("pkeyutl", "-verify", *key, *signed)
    assert found == SIGNED


def test_openssl_agrees_on_each_timestamp(tmp_path):
    unreadable = ("time-not-bytes.wav", "time-renewal-alone.wav")
    for vector in VECTORS:
        if vector.get("time", "claimed") == "claimed" or vector["file"] in unreadable:
            continue
        written = f2seal.write_signed_parts(vector["file"], tmp_path / vector["file"])
        newest = [path for path in written if path.suffix == ".tst"][-1]
        roots = tmp_path / "roots.pem"
        roots.write_bytes(b"".join(Path(root).read_bytes() for root in vector["roots"]))
        at = round(stamping_time().timestamp())
        token = ("-token_in", "-in", newest, "-data", newest.with_suffix(".bin"))
        holds = openssl("ts", "-verify", *token, "-CAfile", roots, "-attime", at)
        assert holds == (vector["time"] == "stamped"), vector["file"]


def stamping_time():
    return f2seal.check("time-stamped.wav").time.stamps[0].at


def test_cwt_agrees_on_each_signature(take, identity):
    python = os.environ.get("F2SEAL_CWT_PYTHON")
    if not python:
        pytest.skip("set F2SEAL_CWT_PYTHON to a Python that has cwt")
    f2seal.countersign(f2seal.seal(take, identity).path, identity)
    messages = {file: newest_envelope(Path(file)) for file in SIGNED}
    own = {
        "seal": newest_envelope(take),
        "registration": f2seal.current_registration().encoded,
        "revocation": f2seal.own_revocation().encoded,
    }
    given = json.dumps({name: data.hex() for name, data in (messages | own).items()})
    command = [python, Path(__file__).with_name("cwt_verify.py")]
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == SIGNED | dict.fromkeys(own, True)


def newest_envelope(path):
    data = path.read_bytes()
    if b"f2seal\0\1" not in data:
        data = Path(f"{path}.f2seal").read_bytes()
    at = data.index(b"f2seal\0\1")
    return data[at + 24 :][: struct.unpack_from(">I", data, at + 8)[0]]


def test_the_manuals_openssl_recipe_runs_as_written(take, identity, tsa, tmp_path):
    f2seal.seal(take, identity, tsa=tsa.url, out=tmp_path / "interview.wav")
    f2seal.current_registration().save(tmp_path / "newsdesk.f2reg")
    (tmp_path / "root.pem").write_bytes(tsa.root.read_bytes())
    recipe = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "independent.md").read_text(), re.S)
    program = (
        f'f2seal() {{ "{sys.executable}" -c "from f2seal_cli.main import main; main()" "$@"; }}\n'
    )
    done = subprocess.run(
        ["sh", "-ec", program + "".join(recipe)], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done
    assert b"Signature Verified Successfully" in done.stdout and b"Verification: OK" in done.stdout
