"""The whole story from outside the checkout: a signer's install, and a checker's without torch."""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
import soundfile

ROOT = Path(__file__).resolve().parents[2]
TRAINING = ("torch", "scipy", "matplotlib")


class Install:
    """The built wheel, run with the dependencies of this environment but for the `hidden` ones."""

    def __init__(self, site, folder, hidden=()):
        self.site, self.folder, self.hidden = site, folder, hidden

    def __call__(self, *arguments, expect=0):
        start = (
            f"import sys; sys.modules.update(dict.fromkeys({self.hidden!r}));"
            "from f2seal_cli.main import main; main()"
        )
        # Without `site`, the editable install's path file is not read.
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(self.site), sysconfig.get_path("purelib")]),
            "F2SEAL_HOME": str(self.folder / ("checker" if self.hidden else "signer")),
            "F2SEAL_PASSPHRASE": "correct horse",
        }
        command = [sys.executable, "-S", "-c", start, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_installs_no_generic_name(site):
    names = {path.name for path in site.iterdir() if path.suffix != ".dist-info"}
    assert names == {"f2seal", "f2seal_cli", "f2seal_formats", "f2seal_models"}


def test_a_signer_enrols_from_a_minute_and_a_checker_needs_no_torch(site, tmp_path, subject):
    signer, checker = Install(site, tmp_path), Install(site, tmp_path, TRAINING)
    captures = [tmp_path / f"{number}.flac" for number in range(4)]
    for path, samples in zip(captures, subject.wearings(), strict=True):
        soundfile.write(path, samples[: 15 * 48_000], 48_000)
    signer("init", "--name", "Newsdesk")
    assert "not shown live: " in signer("enroll", *captures)
    signer("registration", "desk.f2reg")
    signer("simulate", "sim", "--takes", "1")
    signer("seal", "sim/honest/1.wav", "sim/replay/1.wav")

    assert checker("check", "sim/honest/1.wav", expect=3).startswith("UNPROVEN")
    given = ("--registration", "desk.f2reg")
    assert "spoken live" in checker("check", "sim/honest/1.wav", *given).splitlines()[0]
    replay = json.loads(checker("check", "sim/replay/1.wav", *given, "--json", expect=3))
    assert (replay["audio"]["status"], replay["speaker"]["status"]) == ("intact", "not_live")
    lean = Install(site, tmp_path, (*TRAINING, "numpy", "onnx", "onnxruntime"))
    assert "not examined" in lean("check", "sim/replay/1.wav", *given, "--no-speaker")
    assert "pip install '.[train]'" in checker("enroll", *captures, expect=2)

    table = signer("evaluate", "sim", *given)
    assert table.startswith("SIMULATED") and "impostor, 5 s" in table


def test_the_demo_catches_an_edit_and_a_dub_and_draws_them(site, tmp_path):
    screen = Install(site, tmp_path)("demo")
    verdicts = [line.split()[0] for line in screen.splitlines() if ".wav: " in line]
    assert verdicts == ["VERIFIED", "FAILED", "PARTIAL"]
    assert "REMOVED" in screen and "not the wearer speaking" in screen
    assert (tmp_path / "f2seal-demo/dubbed.png").read_bytes().startswith(b"\x89PNG")
    assert not (tmp_path / "signer").exists()
