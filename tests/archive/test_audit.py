import errno
import hashlib
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

import pytest

import f2seal
from archive.shelves import add_take, audit, differing, move, records, remove, rot, run, start
from core.takes import ffmpeg, sidecar
from f2seal.wire import times

ALL = ["a.wav", "b/c.wav", "b/d/e.wav", "f.wav"]
PREMIS = {"": "http://www.loc.gov/premis/v3"}


@pytest.fixture
def audited(sealed):
    assert audit() == dict.fromkeys(ALL, "new")
    return sealed


def sql(statement, log="log.db"):
    with closing(sqlite3.connect(log)) as database, database:
        return database.execute(statement).fetchall()


def test_an_untouched_archive_exits_0_and_every_check_is_logged(audited):
    assert audit() == dict.fromkeys(ALL, "")
    assert sql("SELECT run, count(*) FROM checks GROUP BY run") == [(1, 4), (2, 4)]


def test_each_kind_of_change_is_told_once(sealed, identity):
    for seed, name in enumerate(["g.wav", "h.wav"], 10):
        f2seal.seal(add_take(sealed / name, seed), identity, sidecar=True)
    audit()
    rot(sealed / "a.wav")
    remove(sealed / "b/c.wav")
    move(sealed / "b/d/e.wav", sealed / "moved.wav")
    sidecar(sealed / "f.wav").unlink()
    sidecar(sealed / "g.wav").unlink()
    f2seal.seal(add_take(sealed / "g.wav", 20), identity)
    f2seal.seal(add_take(sealed / "new.wav"), identity)
    assert run("audit", "lib", "--log", "log.db", expect=1).stdout.split("\n\n")[1:6] == [
        "Newly failing (1):\n"
        "  a.wav: The audio differs from what was sealed. (changed 0:01.0 to 0:02.0)",
        "Stripped of a seal (1):\n  f.wav",
        'Sealed anew (1):\n  g.wav: now verified, sealed by "Archive"',
        "Moved (1):\n  b/d/e.wav -> moved.wav",
        "New (1):\n  new.wav",
    ]
    assert sql("SELECT path FROM checks WHERE differences = 'missing'") == [(b"b/c.wav",)]
    assert differing(expect=1) == {}
    screen = run("audit", "lib", "--log", "log.db", expect=1).stdout
    assert all(
        text in screen for text in ("FAILED    a.wav", "MISSING   b/c.wav", "UNPROVEN  f.wav")
    )


@pytest.mark.parametrize(
    ("harm", "difference"),
    [
        (rot, "failing"),
        (remove, "missing"),
        (Path.unlink, "missing"),
        (lambda path: sidecar(path).unlink(), "stripped"),
        (lambda path: rot(sidecar(path), 100), "failing"),
        (lambda path: path.write_bytes(b""), "failing"),
    ],
)
def test_any_loss_exits_1_and_a_restored_copy_is_recognised(audited, harm, difference):
    shutil.copytree(audited, "backup")
    harm(audited / "a.wav")
    assert differing(expect=1) == {"a.wav": difference}
    shutil.copytree("backup", audited, dirs_exist_ok=True)
    assert differing(expect=0) == {"a.wav": "restored"}


@pytest.mark.parametrize("harm", [rot, remove])
def test_another_recording_cannot_pass_for_a_restored_one(audited, harm):
    harm(audited / "a.wav")
    audit(expect=1)
    shutil.copy(audited / "f.wav", audited / "a.wav")
    shutil.copy(sidecar(audited / "f.wav"), sidecar(audited / "a.wav"))
    assert differing(expect=1) == {"a.wav": "resealed"}


def test_new_files_and_retags_are_no_alarm(audited):
    ffmpeg("-i", audited / "a.wav", "-metadata", "title=Box 12", "tagged.wav")
    shutil.move("tagged.wav", audited / "a.wav")
    shutil.copy(audited / "f.wav", audited / "copy.wav")
    shutil.copy(sidecar(audited / "f.wav"), sidecar(audited / "copy.wav"))
    assert differing(expect=0) == {"copy.wav": "new"}


def test_a_move_hides_neither_damage_nor_a_new_seal(audited, identity):
    move(audited / "a.wav", audited / "x.wav")
    rot(audited / "x.wav")
    move(audited / "f.wav", audited / "y.wav")
    f2seal.seal(audited / "y.wav", identity, again=True)
    assert differing(expect=1) == {"x.wav": "failing moved", "y.wav": "resealed moved"}


def test_one_arrival_does_not_account_for_two_lost_copies(sealed):
    shutil.copy(sealed / "a.wav", sealed / "twin.wav")
    shutil.copy(sidecar(sealed / "a.wav"), sidecar(sealed / "twin.wav"))
    audit()
    move(sealed / "a.wav", sealed / "x.wav")
    remove(sealed / "twin.wav")
    assert differing(expect=1) == {"x.wav": "moved", "twin.wav": "missing"}


def test_an_excerpt_cannot_replace_its_master_or_a_longer_excerpt(audited):
    for end, difference in (("2", "failing"), ("1", "changed")):
        run("export", "lib/a.wav", "-o", "cut.wav", "--to", end)
        sidecar(audited / "a.wav").unlink(missing_ok=True)
        shutil.move("cut.wav", audited / "a.wav")
        assert differing(expect=1) == {"a.wav": difference}
    assert differing(expect=4) == {}


def test_unsealed_files_are_held_to_their_bytes(library):
    assert audit(expect=3) == dict.fromkeys(ALL, "new")
    rot(library / "a.wav")
    (library / "f.wav").rename(library / "g.wav")
    assert differing(expect=1) == {"a.wav": "changed", "g.wav": "moved"}


def test_a_known_recording_is_not_skipped_when_nothing_is_left_of_it(audited, identity):
    f2seal.seal(add_take(audited / "take"), identity)
    audit()
    (audited / "take").write_bytes(bytes(40_000))
    assert differing(expect=1) == {"take": "failing"}


def test_a_signer_who_is_no_longer_trusted_is_an_alarm(audited, monkeypatch):
    monkeypatch.setenv("F2SEAL_HOME", "elsewhere")
    assert differing(expect=1) == dict.fromkeys(ALL, "failing")


def test_files_in_an_unreadable_folder_are_in_error_and_not_missing(audited, monkeypatch):
    listdir = os.listdir

    def refusing(path):
        if os.fsdecode(path).endswith("lib/b"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return listdir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", refusing)
        found = differing(expect=1)
    assert found == {"b": "new failing", "b/c.wav": "failing", "b/d/e.wav": "failing"}
    assert differing(expect=0) == {"b/c.wav": "restored", "b/d/e.wav": "restored"}


def test_an_emptied_archive_never_exits_0(audited):
    shutil.rmtree(audited)
    run("audit", "lib", "--log", "log.db", expect=2)
    audited.mkdir()
    assert differing(expect=1) == dict.fromkeys(ALL, "missing")
    run("audit", "lib", "--log", "log.db", expect=2)


def test_an_archive_may_be_mounted_elsewhere_but_not_mistaken_for_another(audited):
    add_take(Path("other/x.wav"))
    assert "its own log" in run("audit", "other", "--log", "log.db", expect=2).stderr
    audited.rename("mounted")
    assert [r["differences"] for r in records("audit", "mounted", "--log", "log.db")] == [[]] * 4


def test_the_log_may_lie_in_the_archive(sealed):
    assert list(audit("--jobs", 1, log="lib/log.db")) == ALL
    assert "Skipped 1 file" in run("audit", "lib", "--log", "lib/log.db").stdout


def test_older_than_passes_over_only_what_is_recent_and_unwritten(audited, monkeypatch):
    rot(audited / "a.wav")
    sidecar(audited / "f.wav").unlink()
    remove(audited / "b/c.wav")
    assert audit("--older-than", "30d", expect=1) == {"b/c.wav": "missing", "f.wav": "stripped"}
    later = times.now() + timedelta(days=31)
    monkeypatch.setattr(times, "now", lambda: later)
    assert audit("--older-than", "30d", expect=1) == {
        "a.wav": "failing",
        "b/d/e.wav": "",
        "f.wav": "",
    }
    assert audit("--older-than", "30d", expect=1) == {"a.wav": ""}


def test_a_check_without_the_speaker_does_not_count_for_one_with(sealed):
    audit("--no-speaker")
    assert audit("--older-than", "1d", "--no-speaker") == {}
    assert list(audit("--older-than", "1d")) == ALL


def test_short_nights_take_the_files_in_turn(sealed):
    nights = [audit("--stop-after", "0s", expect=code) for code in (3, 3, 3, 3, 0, 0)]
    assert [path for night in nights for path in night] == ALL + ALL[:2]


KILL_AT = """if True:
    import os, f2seal.archive.log as log, f2seal.archive.check_all as module
    log._COMMIT_EVERY_S, check = 0, module.check
    module.check = lambda p, **o: os.kill(os.getpid(), 9) if "/d/e.wav" in p else check(p, **o)"""


def test_a_killed_audit_resumes_and_still_tells_what_it_had_found(audited):
    rot(audited / "a.wav")
    remove(audited / "f.wav")
    process = start("audit", "lib", "--log", "log.db", "--jobs", 1, prelude=KILL_AT)
    process.communicate()
    assert process.returncode == -9
    done = sql("SELECT id, path FROM checks WHERE run = 2")
    assert [path for _, path in done] == [b"a.wav", b"b/c.wav"]
    found = audit(expect=1)
    assert found == {"a.wav": "failing", "b/c.wav": "", "b/d/e.wav": "", "f.wav": "missing"}
    assert sql("SELECT id, path FROM checks WHERE run = 2")[:2] == done
    assert sql("SELECT count(*), count(finished) FROM runs") == [(2, 2)]


def test_a_loss_that_was_never_shown_is_shown_by_the_next_audit(audited):
    remove(audited / "a.wav")
    with pytest.raises(BrokenPipeError), f2seal.audit("lib", log="log.db"):
        raise BrokenPipeError
    assert "Missing (1):\n  a.wav" in run("audit", "lib", "--log", "log.db", expect=1).stdout
    assert differing(expect=0) == {}


def test_two_audits_cannot_share_a_log(audited):
    with f2seal.audit("lib", log="log.db", jobs=2):
        process = start("audit", "lib", "--log", "log.db")
        assert "another audit" in process.communicate()[1]
    assert process.returncode == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("lib --log lib/a.wav", "not an f2seal audit log"),
        ("lib --log catalogue.db", "not an f2seal audit log"),
        ("lib --log newer.db", "newer f2seal"),
        ("lib --log cut.db", "damaged"),
        ("lib --log no/log.db", "cannot be opened"),
        ("lib/a.wav --log log.db", "Not a directory"),
        ("--log log.db", "Missing argument"),
        ("--log absent.db --history", "No such file"),
        ("lib --log log.db --older-than soon", "not a period"),
        ("lib --log log.db --premis lib/a.wav", "exists"),
        ("lib --log log.db --json --csv", "Choose one"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(audited, arguments, words):
    sql("CREATE TABLE boxes (name)", "catalogue.db")
    sql("PRAGMA user_version = 99", shutil.copy("log.db", "newer.db"))
    Path("cut.db").write_bytes(Path("log.db").read_bytes()[:6000])
    before = {path: path.read_bytes() for path in Path().rglob("*.*") if path.is_file()}
    assert words in run("audit", *arguments.split(), expect=2).stderr
    assert {path: path.read_bytes() for path in Path().rglob("*.*") if path.is_file()} == before


def test_a_log_of_version_1_still_opens(library):
    with closing(sqlite3.connect("log.db")) as database:
        database.executescript(Path(__file__).with_name("log_v1.sql").read_text())
    history = records("audit", "--log", "log.db", "--history")
    assert [(r["path"], r["verdict"]) for r in history] == [
        ("a.wav", "unproven"),
        ("z.wav", "unproven"),
    ]
    found = differing(expect=1)
    assert (found["a.wav"], found["z.wav"]) == ("changed", "missing")


def test_premis_has_a_stable_event_for_every_check(audited):
    name = os.fsdecode(b"<a>&\x01\xff.wav")
    move(audited / "a.wav", audited / name)
    rot(audited / "f.wav")
    audit("--premis", "run.xml", expect=1)
    run("audit", "--log", "log.db", "--history", "--premis", "all.xml")
    latest, whole = (ElementTree.parse(name).getroot() for name in ("run.xml", "all.xml"))

    def texts(root, path):
        return [element.text for element in root.iterfind(path, PREMIS)]

    kinds = [child.tag.partition("}")[2] for child in latest]
    assert kinds == ["object"] * 5 + ["event"] * 4 + ["agent"]
    assert texts(latest, "event/eventType") == ["fixity check"] * 4
    assert texts(latest, ".//eventOutcome") == ["warning", "success", "success", "fail"]
    assert texts(latest, ".//originalName")[0] == r"<a>&\x01\udcff.wav"
    linked = texts(latest, ".//linkingObjectIdentifierValue")
    assert linked == texts(latest, ".//objectIdentifierValue")[1:]
    assert linked[0] == "%3Ca%3E%26%01%FF.wav"
    ids, every = (set(texts(root, ".//eventIdentifierValue")) for root in (latest, whole))
    assert ids < every
    assert len(every) == 8


@pytest.mark.parametrize("codec", ["pcm_s16le", "pcm_s24le", "pcm_u8", "pcm_mulaw", "adpcm_ms"])
def test_the_fadgi_md5_is_that_of_the_data_chunk(library, identity, codec):
    path = library / "odd.wav"
    ffmpeg("-i", library / "a.wav", "-af", "atrim=end_sample=9001", "-c:a", codec, path)
    data = path.read_bytes().partition(b"data")[2]
    expected = hashlib.md5(data[4:][: int.from_bytes(data[:4], "little")]).hexdigest()
    f2seal.seal(path, identity)
    found = records("audit", "lib", "--log", "log.db", "--md5", expect=3)
    assert found[-1]["md5"] == expected


def test_a_flac_has_the_md5_of_its_wav_and_an_mp3_has_none(library):
    for name in ("a.flac", "a.mp3"):
        ffmpeg("-i", library / "a.wav", library / name)
    flac, mp3, wav = records("audit", "lib", "--log", "log.db", "--md5", expect=3)[:3]
    assert flac["md5"] == wav["md5"] == (library / "a.flac").read_bytes()[26:42].hex()
    assert mp3["md5"] is None


def test_a_countersignature_that_is_gone_is_a_change(audited, identity):
    before = sidecar(audited / "a.wav").read_bytes()
    f2seal.countersign(audited / "a.wav", identity, notes=["Received"])
    assert differing(expect=0) == {}
    sidecar(audited / "a.wav").write_bytes(before)
    assert differing(expect=1) == {"a.wav": "changed"}
