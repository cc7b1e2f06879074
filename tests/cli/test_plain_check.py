"""A plain `check` starts without click, and nobody can tell."""

import io
import os
import pty
import subprocess
import sys
from pathlib import Path

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

import f2seal
from core.takes import noise, write_wav
from f2seal_cli.check_options import read_plain_check
from f2seal_cli.commands.check import command
from f2seal_cli.screen import echo

PLAIN = "from f2seal_cli.main import main; main()"
BY_CLICK = "import f2seal_cli.main as m; m.read_plain_check = lambda _: None; m.main()"
FLAGS = [flag for each in command.params for flag in each.opts if flag.startswith("-")]
WORDS = [*FLAGS, "a.wav", "b c", "check", "2", "", "-", "--", "-h", "--seal=a", "--no-speak"]


def outcome(script, line, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    done = subprocess.run([sys.executable, "-c", script, "check", *line.split()], **streams)
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def takes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    identity = f2seal.create_identity("María", passphrase=None)
    f2seal.seal(write_wav(tmp_path / "a.wav", noise(300)), identity)
    write_wav(tmp_path / "plain.wav", noise(1))


@given(
    st.lists(st.sampled_from([*FLAGS[:5], "a.wav", "b.wav"]) | st.sampled_from(WORDS), max_size=7)
)
def test_what_is_read_as_plain_is_what_click_reads(words):
    if (plain := read_plain_check(["check", *words])) is not None:
        by_click = command.make_context("check", words).params
        assert by_click == plain | {"as_csv": False, "report": None, "jobs": None}


def test_plain_options_stand_anywhere_and_may_repeat():
    line = "check --registration r a --seal s --no-speaker b --registration t --seal u"
    plain = read_plain_check(line.split())
    assert (plain["paths"], plain["registrations"], plain["seal"]) == (("a", "b"), ("r", "t"), "u")


@pytest.mark.parametrize(
    "line", ["", "seal a", "check", "check --json", "check a --seal", "check a -h", "check a --csv"]
)
def test_all_else_is_left_to_click(line):
    assert read_plain_check(line.split()) is None


@pytest.mark.parametrize("flag", ["--registration", "--tsa-root", "--seal"])
def test_an_option_that_lacks_its_value_is_refused(flag):
    with pytest.raises(click.UsageError, match="requires an argument"):
        command.make_context("check", ["a.wav", flag])


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("--no-speaker a.wav", 0),
        ("--json .", 3),
        ("plain.wav --seal a.wav --no-speaker", 1),
        ("missing.wav --no-speaker", 2),
        ("a.wav --no-speaker --registration missing.f2reg", 2),
    ],
)
def test_the_output_and_the_exit_code_are_the_same_either_way(takes, line, code):
    plain = outcome(PLAIN, line)
    assert plain[0] == code
    assert plain == outcome(BY_CLICK, line)


def test_a_reader_that_has_gone_is_an_error_and_no_verdict(takes, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    out, into = os.pipe()
    os.close(out)
    with os.fdopen(into, "wb") as closed:
        assert outcome(PLAIN, "--no-speaker a.wav", stdout=closed) == (2, None, b"")
        assert outcome(PLAIN, "missing.wav", stdout=closed, stderr=closed)[0] == 2


@pytest.mark.parametrize("script", [PLAIN, BY_CLICK], ids=["plain", "by click"])
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("streams", [["stdout"], ["stdout", "stderr"]], ids="+".join)
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_an_error_and_no_verdict(takes, monkeypatch, script, unbuffered, streams):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with Path("/dev/full").open("wb") as full:
        code, _, errors = outcome(script, "--no-speaker a.wav", **dict.fromkeys(streams, full))
    assert code == 2
    assert errors in (None, b"f2seal: No space left on device.\n")


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
@pytest.mark.parametrize(("line", "code"), [("--no-speaker a.wav", 0), ("--jobs 2 .", 3)])
def test_closed_streams_leave_the_verdict_to_the_exit_code(takes, closed, line, code):
    shell = ["sh", "-c", f'"$0" -c "$1" check {line} {closed}', sys.executable, PLAIN]
    done = subprocess.run(shell, capture_output=True)
    assert (done.returncode, done.stderr) == (code, b"")


def test_a_verdict_is_coloured_on_a_terminal(takes):
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", 0) as shown, os.fdopen(terminal, "wb") as stream:
        outcome(PLAIN, "a.wav", stdout=stream)
        assert shown.read(99).startswith(click.style("VERIFIED", fg="green", bold=True).encode())


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "latin-1"])
def test_a_line_is_written_as_click_writes_it(monkeypatch, encoding):
    written = []
    for write in (echo, click.echo):
        stream = io.TextIOWrapper(io.BytesIO(), encoding, "backslashreplace")
        monkeypatch.setattr(sys, "stdout", stream)
        write("María 王芳")
        written.append(stream.buffer.getvalue())
    assert written[0] == written[1]
