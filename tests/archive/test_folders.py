import csv
import errno
import hashlib
import io
import os
import pty
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import bagit
import pytest

import f2seal
from archive.shelves import add_take, records, rot, run, start, wait_until
from core.takes import ffmpeg, sidecar
from f2seal.archive import check_all, seal_all
from f2seal.archive.packed import PackedRows

RECORDINGS = ["lib/a.wav", "lib/b/c.wav", "lib/b/d/e.wav", "lib/f.wav"]


def verdicts(*options, expect):
    return {r["path"]: r["verdict"] for r in records("check", "lib", *options, expect=expect)}


def digests(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}


def test_a_folder_is_sealed_only_when_told_where(library, identity):
    before = digests(library)
    assert "--sidecar" in run("seal", "lib", expect=2).stderr
    assert "one recording" in run("seal", "lib", "-o", "out.wav", expect=2).stderr
    assert digests(library) == before


@pytest.mark.parametrize("place", ["--sidecar", "--in-place"])
def test_a_second_run_leaves_sealed_files_alone(library, identity, place):
    screen = run("seal", "lib", place, "--jobs", 2, "--note", "box 12").stdout
    assert screen.endswith("4 recordings: 4 sealed. Skipped 1 file with no audio.\n")
    before = digests(library)
    assert {r["outcome"] for r in records("seal", "lib", place)} == {"already_sealed"}
    assert digests(library) == before
    found = records("check", "lib")
    assert [(r["path"], r["seal"]["notes"]) for r in found] == [(p, ["box 12"]) for p in RECORDINGS]
    assert not (library / "notes.txt.f2seal").exists()


def test_sidecars_change_no_original_and_travel_in_a_bag(library, identity):
    before = digests(library)
    run("seal", "lib", "--sidecar")
    assert before.items() <= digests(library).items()
    bagit.make_bag(str(library), checksums=["sha256"])
    assert len(records("audit", "lib", "--log", "log.db")) == 4
    bagit.Bag(str(library)).validate()


def test_results_are_the_same_on_any_number_of_cores(sealed, identity):
    for number in range(60):
        path = shutil.copy(sealed / "a.wav", sealed / "b" / f"{number * 7 % 60}.wav")
        if number % 9:
            shutil.copy(sidecar(sealed / "a.wav"), sidecar(path))
    rot(sealed / "f.wav")
    one, three = (records("check", "lib", "--jobs", jobs, expect=1) for jobs in (1, 3))
    assert one == three
    paths = [record["path"] for record in one]
    assert len(paths) == 64
    assert paths == sorted(paths, key=lambda path: path.split("/"))


def test_the_summary_names_every_problem_file(sealed):
    rot(sealed / "a.wav")
    sidecar(sealed / "b/c.wav").unlink()
    (sealed / "f.wav").unlink()
    summary = run("check", "lib", expect=1).stdout.partition("These need attention:\n")[2]
    assert [line.split()[:2] for line in summary.splitlines()[:3]] == [
        ["ERROR", "lib/f.wav:"],
        ["FAILED", "lib/a.wav:"],
        ["UNPROVEN", "lib/b/c.wav:"],
    ]
    assert "only its sidecar" in summary
    assert "4 recordings: 1 verified, 1 unproven, 1 failed, 1 error. Skipped 1 file" in summary


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("empty.wav", lambda data: b""),
        ("zeroed.FLAC", lambda data: bytes(len(data))),
        ("no_suffix", lambda data: b"XXXX" + data[4:]),
        ("header_only.dat", lambda data: data[:30]),
    ],
)
def test_a_damaged_recording_is_never_skipped(sealed, name, harm):
    (sealed / name).write_bytes(harm((sealed / "a.wav").read_bytes()))
    assert verdicts(expect=2)[f"lib/{name}"] == "error"
    outcomes = {r["path"]: r["outcome"] for r in records("seal", "lib", "--sidecar", expect=2)}
    assert outcomes[f"lib/{name}"] == "refused"
    assert not sidecar(sealed / name).exists()


def test_a_sidecar_shows_that_a_wiped_file_was_a_recording(sealed):
    sidecar(sealed / "a.wav").rename(sealed / "take.f2seal")
    (sealed / "a.wav").unlink()
    (sealed / "take").write_bytes(bytes(40_000))
    assert verdicts(expect=2)["lib/take"] == "error"


def test_what_is_not_a_recording_is_counted(sealed):
    (sealed / "._a.wav").write_bytes(b"\0\5\x16\7" + bytes(78))
    (sealed / ".f2seal-0123.tmp").write_bytes(b"RIFF")
    os.mkfifo(sealed / "pipe")
    ffmpeg("-f", "lavfi", "-i", "testsrc=d=0.1:s=32x32", sealed / "silent.mp4")
    assert "4 verified. Skipped 4 files with no audio." in run("check", "lib").stdout
    assert "not an audio file" in run("check", "lib", "lib/notes.txt", expect=2).stderr


def test_links_neither_loop_nor_lead_a_seal_out_of_the_folder(library, identity, tmp_path):
    outside = add_take(tmp_path / "outside.wav")
    before = outside.read_bytes()
    (library / "b/loop").symlink_to("..")
    (library / "self").symlink_to("self")
    (library / "link.wav").symlink_to(outside)
    screen = run("seal", "lib", "--in-place").stdout
    assert "not followed:\n  lib/b/loop\n  lib/link.wav\n  lib/self\n" in screen
    assert outside.read_bytes() == before
    assert verdicts(expect=3) == {
        **dict.fromkeys(RECORDINGS, "verified"),
        "lib/link.wav": "unproven",
    }
    outside.unlink()
    assert verdicts(expect=2)["lib/link.wav"] == "error"


def test_an_unreadable_folder_is_an_error_and_the_run_goes_on(sealed, monkeypatch):
    listdir = os.listdir

    def refusing(path):  # permissions would not stop root, who runs the tests in containers
        if os.fsdecode(path).endswith("lib/b"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return listdir(path)

    monkeypatch.setattr(os, "listdir", refusing)
    assert verdicts(expect=2) == {
        "lib/a.wav": "verified",
        "lib/b": "error",
        "lib/f.wav": "verified",
    }


@pytest.mark.parametrize("command", ["check", "seal --sidecar", "audit --log log.db"])
def test_finding_nothing_is_an_error(library, identity, command):
    Path("papers").mkdir()
    Path("papers/notes.txt").write_text("box 13")
    assert "found no recordings" in run(*command.split(), "papers", expect=2).stderr


def test_hostile_names_stay_text(library, identity, monkeypatch):
    name = os.fsdecode(b'=cmd|"a",b;\x1b[2J\n\xff.wav')
    monkeypatch.chdir(library)
    add_take(Path(name))
    tables = [run("seal", ".", "--sidecar", "--csv").stdout]
    rot(Path(name))
    tables.append(run("check", ".", "--csv", expect=1).stdout)
    tables.append(run("audit", ".", "--log", "../log.db", "--csv", expect=1).stdout)
    for table in tables:
        rows = list(csv.DictReader(io.StringIO(table)))
        assert rows[0]["path"] == "'" + r'=cmd|"a",b;\x1b[2J\n\udcff.wav'
        assert len(rows) == 5
        assert all(None not in row and None not in row.values() for row in rows)
    for command in (["check", "."], ["audit", ".", "--log", "../other.db"]):
        assert all(map(str.isprintable, run(*command, expect=1).output.split("\n")))
    assert records("check", ".", expect=1)[0]["path"] == name


@pytest.mark.parametrize("fault", ["raise", "die"])
def test_a_file_that_breaks_its_worker_loses_no_other(sealed, monkeypatch, fault):
    def breaking(path, **options):
        if path.endswith("c.wav"):
            if fault == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            raise ZeroDivisionError
        return f2seal.check(path, **options)

    monkeypatch.setattr(check_all, "check", breaking)
    found = [(r["path"], r["verdict"]) for r in records("check", "lib", "--jobs", 2, expect=2)]
    assert found == [(path, "error" if "c.wav" in path else "verified") for path in RECORDINGS]


def test_a_dead_worker_never_causes_a_double_seal(sealed, monkeypatch):
    def dying(path, **options):
        done = f2seal.seal(path, **options)
        if path.endswith("c.wav"):
            os.kill(os.getpid(), signal.SIGKILL)
        return done

    monkeypatch.setattr(seal_all, "seal", dying)
    run("seal", "lib", "--sidecar", "--again", "--jobs", 2, expect=2)
    assert max(len(record["other_seals"]) for record in records("check", "lib")) == 1


def test_workers_keep_their_libraries_to_one_thread(sealed, monkeypatch):
    from threadpoolctl import threadpool_info

    def counting(path, **options):
        assert {pool["num_threads"] for pool in threadpool_info()} == {1}
        assert os.environ["ORT_INTRA_OP_NUM_THREADS"] == "1"
        return f2seal.check(path, **options)

    monkeypatch.setattr(check_all, "check", counting)
    run("check", "lib", "--jobs", 2)


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_stopping_a_run_stops_its_workers_and_leaves_no_trace(library, identity, how, code):
    before = digests(library)
    stall = "import os, time; os.fsync = lambda _: time.sleep(100)"
    process = start("seal", "lib", "--in-place", "--jobs", 2, prelude=stall)
    wait_until(lambda: len(list(library.rglob("*.tmp"))) == 2)
    process.send_signal(how)
    errors = process.communicate(timeout=30)[1]  # returns once the workers have let go too
    assert process.returncode == code
    assert "Traceback" not in errors
    assert digests(library) == before


def test_a_terminal_shows_progress_and_time_left(sealed):
    screen, terminal = pty.openpty()
    impatient = "import f2seal_cli.status_line as line; line._PATIENCE_S = 0"
    process = start("check", "lib", prelude=impatient, stderr=terminal)
    os.close(terminal)
    assert "\x1b" not in process.communicate()[0]
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
        while data := file.read(4096):
            shown += data
    assert b"Checking 5 files  [" in shown
    assert b" left" in shown
    assert shown.endswith(b"\r\x1b[K")


def test_packed_rows_come_back_in_order():
    rows, packed = [(f"box/{n}\udcff.wav", n) for n in range(2500)], PackedRows()
    for row in rows:
        packed.append(row)
    assert (len(packed), list(packed)) == (2500, rows)


def test_a_sidecar_that_is_named_gets_no_sidecar_of_its_own(sealed):
    assert "it is a sidecar" in run("seal", "lib/a.wav.f2seal", "--sidecar", expect=2).stderr
    assert not list(sealed.glob("*.f2seal.f2seal"))
