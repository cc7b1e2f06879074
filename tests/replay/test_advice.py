"""From `calibrate`, through the registration, to `check` and the reports."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import f2seal
from f2seal import ReplayStatus, Verdict
from f2seal.keys.store import store_registration
from f2seal.speaker.model import Cue
from f2seal_cli.group import cli
from replay.voices import RATE_HZ, replayed, spoken, write
from report.reading import missing_from

SCHEMA = json.loads((Path(__file__).parents[2] / "formats/check.schema.json").read_text())
MODEL = f2seal.SpeakerModel("Desk", "toy", f2seal.Probe(), b"", b"", (Cue("a", 1, 1, -1, 1, 1),))


def run(*arguments, expect=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result.output


@pytest.fixture
def identity(detector):
    made = f2seal.create_identity("Desk", passphrase=None)
    f2seal.register_detector(made, detector)
    return made


@pytest.fixture
def take(identity, tmp_path):
    """Genuine, and then replayed from 4 s on for 6 s."""
    path = write(tmp_path / "take.wav", np.concatenate([spoken(9, 4), replayed(10, 6)]))
    f2seal.seal(path, identity, sidecar=True)
    return path


def test_a_replay_is_reported_and_the_file_still_verifies(examples, tmp_path):
    run("init", "--name", "Desk", "--no-passphrase")
    genuine = sorted(examples.glob("genuine/?.wav"))
    shown = run("calibrate", "--genuine", *genuine, "--replayed", examples / "replayed")
    assert "a replay taken for direct speech: 0 of 16" in shown
    run("seal", path := write(tmp_path / "take.wav", replayed(9, 4)))
    first, *rest = run("check", path).splitlines()
    assert first.startswith("VERIFIED") and first.endswith("; advisory: resembles a replay")
    assert any("does not affect the verdict" in line for line in rest)


def test_the_json_follows_the_schema(take):
    record = json.loads(run("check", take, "--json"))
    jsonschema.validate(record, SCHEMA)
    assert (record["verdict"], record["problems"]) == ("verified", [])
    assert record["replay"]["spans"] == [{"start": 4, "end": 10}]


@pytest.mark.parametrize("suffix", [".pdf", ".html"])
def test_reports_give_the_finding_its_errors_and_its_limits(take, suffix):
    f2seal.write_report(take, out := take.with_suffix(suffix))
    phrases = "That is at 0:04.0 to 0:10.0", "Resembles a replay (advisory)", "0% to 20.6%"
    assert not missing_from(out, *phrases, "is not proof of one", "leaves the replay finding aside")


def test_enrolment_and_calibration_keep_each_others_work(identity, detector):
    assert f2seal.register(identity, MODEL).detector == detector.to_bytes()
    assert f2seal.register_detector(identity, detector).model == MODEL
    run("calibrate", "--remove")
    current = f2seal.current_registration()
    assert (current.model, current.detector) == (MODEL, None)


def test_a_guest_has_a_detector_of_their_own(identity, detector):
    own = f2seal.current_registration()
    assert f2seal.register(identity, replace(MODEL, wearer="Bo")).detector is None
    guest = f2seal.register_detector(identity, detector, wearer="Bo")
    assert (f2seal.current_registration(), f2seal.current_registration(wearer="Bo")) == (own, guest)


def test_a_refusal_leaves_the_registration(identity, examples):
    before = f2seal.current_registration()
    run("calibrate", "--genuine", examples / "genuine", expect=2)
    run("calibrate", "--genuine", examples / "genuine/0.wav", "--replayed", examples, expect=2)
    assert f2seal.current_registration() == before


def unexamined(path, verdict=Verdict.VERIFIED):
    finding = f2seal.check(path)
    jsonschema.validate(finding.to_json(), SCHEMA)
    assert (finding.verdict, finding.replay.status) == (verdict, ReplayStatus.NOT_EXAMINED)
    return finding.replay.reason


@pytest.mark.parametrize("junk", [b"", b"\xff" * 9, b"\xa1\x67version\x02"])
def test_a_malformed_detector_leaves_the_verdict(identity, tmp_path, junk):
    store_registration(f2seal.Registration.sign("Desk", None, identity.key, junk), identity.home)
    f2seal.seal(path := write(tmp_path / "take.wav", spoken(9, 1)), identity)
    assert "detector cannot be read" in unexamined(path)


def test_a_detector_that_cannot_be_loaded_leaves_the_verdict(take, monkeypatch):
    monkeypatch.setitem(sys.modules, "f2seal.replay.examine", None)
    assert unexamined(take)


def test_audio_that_it_cannot_read_leaves_the_verdict(identity, tmp_path):
    soundfile.write(coded := tmp_path / "coded.ogg", spoken(9, 1), RATE_HZ)
    call = write(tmp_path / "call.wav", spoken(9, 1), 8000)
    for path, reason in {coded: "only WAV, AIFF and FLAC", call: "needs 16000"}.items():
        f2seal.seal(path, identity)
        assert reason in unexamined(path)


def test_altered_audio_gets_no_advice(take):
    assert "not shown to be what was sealed" in unexamined(write(take, spoken(3)), Verdict.FAILED)


def test_it_loads_no_training_library_and_with_no_speaker_nothing(take):
    def loaded(*flags):
        script = (
            "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
            "from f2seal_cli.main import main; main()"
        )
        command = [sys.executable, "-c", script, "check", take, *flags]
        return set(subprocess.check_output(command, text=True).splitlines()[-1].split())

    assert not {name for name in loaded("--no-speaker") if "replay" in name or "numpy" in name}
    modules = loaded()
    assert "f2seal.replay.cochlea" in modules
    assert not modules & {"torch", "scipy", "sklearn", "onnxruntime"}
