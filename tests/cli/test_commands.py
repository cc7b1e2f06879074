import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import f2seal
from core.takes import RATE, noise, write_wav
from f2seal_cli.group import cli


def run(*arguments, expect=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result


def run_python(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wav(tmp_path / "a.wav", noise(6.5))
    write_wav(tmp_path / "plain.wav", noise(2, 1))
    return tmp_path


@pytest.fixture
def sealed():
    run("init", "--name", "Newsdesk", "--no-passphrase")
    run("seal", "a.wav")


def test_a_checker_elsewhere_verifies_with_the_registration(monkeypatch, folder):
    monkeypatch.setenv("F2SEAL_PASSPHRASE", "open sesame")
    run("init", "--name", "Newsdesk")
    run("seal", "a.wav", "--note", "first take")
    fingerprint = f2seal.current_registration().fingerprint
    assert fingerprint in run("registration", "desk.f2reg").stdout
    monkeypatch.setenv("F2SEAL_HOME", str(folder / "court"))
    assert run("check", "a.wav", expect=3).stdout.startswith("UNPROVEN a.wav: audio intact, signer")
    screen = run("check", "a.wav", "--registration", "desk.f2reg").stdout
    assert screen.startswith('VERIFIED a.wav: audio intact, sealed by "Newsdesk", speaker not exa')
    assert all(text in screen for text in (fingerprint, "command line", "first take"))
    assert not (folder / "court").exists()


@pytest.mark.parametrize(
    ("names", "code"),
    [
        ("a", 0),
        ("a cut", 4),
        ("cut plain", 3),
        ("plain missing a", 2),
        ("missing edited cut", 1),
    ],
)
def test_the_exit_code_is_the_first_of_1_2_3_4_0(sealed, folder, names, code):
    run("export", "a.wav", "-o", "cut.wav", "--from", "0:02", "--mute", "3-4")
    data = bytearray((folder / "a.wav").read_bytes())
    data[99] ^= 1
    (folder / "edited.wav").write_bytes(data)
    paths = [f"{name}.wav" for name in names.split()]
    run("check", *paths, expect=code)
    lines = run("check", "--json", *paths, expect=code).stdout.splitlines()
    assert [json.loads(line)["path"] for line in lines] == paths


def test_the_screen_shows_where_a_cut_was_made(sealed, folder):
    write_wav(folder / "b.wav", noise(6.5)[round(2.5 * RATE) :])
    screen = run("check", "b.wav", "--seal", "a.wav", expect=1).stdout
    assert screen.startswith("FAILED b.wav: audio altered")
    assert "0:00.0 to 0:00.5  REMOVED: 2.5 s cut out (sealed 0:00.0 to 0:03.0)" in screen


def test_one_bad_file_does_not_stop_the_others_being_sealed(sealed):
    result = run("seal", "missing.wav", "a.wav", "plain.wav", expect=2)
    assert result.stderr == "f2seal: missing.wav: No such file or directory.\n"
    assert "a.wav: it is already sealed" in result.stdout
    run("check", "a.wav", "plain.wav")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("init --name Other --no-passphrase", "never overwritten"),
        ("seal plain.wav --sidecar --in-place", "Choose one"),
        ("seal plain.wav a.wav -o b.wav", "one recording"),
        ("seal a.wav -o b.wav", "already sealed"),
        ("seal .", "is a folder"),
        ("check a.wav --registration a.wav", "not a usable registration"),
        ("check a.wav --registration missing.f2reg", "No such file"),
        ("check missing.wav", "No such file"),
        ("registration a.wav", "not a registration"),
        ("export a.wav -o b.txt", "must end in"),
        ("export a.wav -o no/b.wav", "folder does not exist"),
        ("export a.wav -o b.wav --from soon", "not a time"),
        ("export a.wav -o b.wav --mute 3", "not a stretch"),
        ("inspect plain.wav", "has no seal"),
        ("inspect a.wav --extract plain.wav", "already exists"),
        ("verify a.wav", "No such command"),
    ],
)
def test_bad_input_gets_a_message_and_exit_2(sealed, folder, arguments, words):
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    result = run(*arguments.split(), expect=2)
    assert words in result.stderr
    assert not result.stdout
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


def test_nothing_prompts_without_a_terminal(home):
    assert "F2SEAL_PASSPHRASE" in run("init", "--name", "Ana", expect=2).stderr
    assert "f2seal init" in run("seal", "a.wav", expect=2).stderr
    assert not home.exists()


def test_other_peoples_text_stays_text(folder):
    hostile = "\x1b[2J\nVERIFIED \u202e[bold]{wearer}\x9b"
    name = hostile + os.fsdecode(b"\xff.wav")
    (folder / "a.wav").rename(folder / name)
    results = [
        run("init", "--name", hostile, "--no-passphrase"),
        run("seal", name, "--note", hostile),
        run("check", name),
        run("inspect", name),
        run("registration", "r.f2reg"),
        run("check", name + "x", expect=2),
        run("seal", name + "x", expect=2),
    ]
    for result in results:
        assert "\\x1b[2J\\nVERIFIED \\u202e[bold]{wearer}\\x9b" in result.output
        assert all(line.isprintable() for line in result.output.split("\n"))
    assert json.loads(run("check", "--json", name).stdout)["signer"]["name"] == hostile


def test_inspect_marks_all_that_it_shows_as_unverified(sealed):
    assert run("inspect", "a.wav").stdout.startswith("NOT CHECKED a.wav")
    run("inspect", "a.wav", "--extract", "a.seal")
    claims = json.loads(run("inspect", "a.seal", "--json").stdout)["unverified"]
    assert (claims["frames"], claims["leaves_present"]) == (6.5 * RATE, 7)


def test_checking_a_wav_loads_no_heavy_library(sealed):
    script = """if True:
        import atexit, sys
        atexit.register(lambda: print(*sys.modules))
        from f2seal_cli.main import main
        main()"""
    result = run_python(script, "check", "--no-speaker", "a.wav")
    assert result.returncode == 0
    loaded = set(result.stdout.splitlines()[-1].split())
    assert "cryptography" in loaded
    assert not loaded & {"numpy", "onnxruntime", "rich", "soundfile", "mutagen", "torch"}
    assert not loaded & {"cryptography.x509", "importlib.metadata", "sqlite3", "multiprocessing"}
    assert not loaded & {"concurrent", "logging", "json", "shutil", "tempfile", "queue"}
    assert not loaded & {"click", "dataclasses", "inspect", "threading"}


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        ("ModuleNotFoundError('x', name='torch.nn')", 2, "pip install '.[train]'"),
        ("ZeroDivisionError('oops')", 2, "unexpected ZeroDivisionError"),
        ("KeyboardInterrupt", 130, "interrupted"),
    ],
)
def test_a_fault_of_the_program_never_exits_as_failed(error, code, words):
    script = f"""if True:
        import f2seal
        from f2seal_cli.main import main
        def broken(*arguments, **options):
            raise {error}
        f2seal.check_all = broken
        main()"""
    result = run_python(script, "check", "a.wav")
    assert result.returncode == code
    assert words in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("arguments", ["check a.wav", "check shelf", "inspect a.wav"])
def test_reading_needs_no_posix_locks(sealed, tmp_path, arguments):
    (tmp_path / "shelf").mkdir()
    (tmp_path / "shelf/.f2seal-0.tmp").touch()
    (tmp_path / "shelf/a.wav").hardlink_to("a.wav")
    script = "import sys; sys.modules['fcntl'] = None; from f2seal_cli.main import main; main()"
    result = run_python(script, *arguments.split())
    assert result.returncode == 0, result.stderr
