import hashlib
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import f2seal
from core.takes import noise, run, sidecar, write_wav
from f2seal import F2SealError, Span, SpanFinding, SpeakerFinding, SpeakerStatus
from report.reading import Page, missing_from, text_of

both = pytest.mark.parametrize("out", ["report.pdf", "report.html"])
MARKUP = "<img src=x></dd> #panic() *a* $b$ {{7*7}} `c` @d"


def terminal_sentences(printed):
    """The headline, and each line without its label."""
    first, *rest = printed.splitlines()
    return [first.split(": ", 1)[1], *(line[11:] for line in rest if line.startswith("  "))]


@both
def test_it_says_what_the_terminal_says_and_identifies_the_files(cut, out):
    sentences = terminal_sentences(run("check", cut, "--report", out, expect=1))
    assert any("REMOVED: 2.0 s cut out" in sentence for sentence in sentences)
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in (cut, sidecar(cut))]
    registration = f2seal.current_registration().id.hex()
    assert missing_from(out, "FAILED", *sentences, *digests, registration, "is unsigned") == []


@both
def test_it_claims_nothing_about_a_speaker_who_was_not_examined(take, out):
    assert f2seal.write_report(take, out).verdict == "verified"
    assert missing_from(out, "VERIFIED", "speaker not examined", "nothing about who spoke") == []
    assert "spectrogram" not in text_of(out) and "headset" not in text_of(out)


@both
def test_a_file_without_a_seal_gets_a_report(folder, out):
    run("check", write_wav(folder / "a.wav", noise(1)), "--report", out, expect=3)
    assert missing_from(out, "UNPROVEN", "no seal", "no evidence that the recording is false") == []


@both
def test_every_seal_and_countersignature_is_listed(take, identity, folder, out):
    archive = f2seal.create_identity("Archive", passphrase=None, home=folder / "archive")
    f2seal.seal(take, archive, sidecar=True, again=True)
    f2seal.countersign(take, identity, notes=["card 14"])
    sentences = terminal_sentences(run("check", take, expect=3).replace("\n  Another", "\nAnother"))
    f2seal.write_report(take, out)
    assert missing_from(out, *sentences, "Another seal", "card 14", "first take") == []


@both
def test_markup_in_names_stays_text(folder, out):
    identity = f2seal.create_identity(MARKUP, passphrase=None)
    path = write_wav(folder / "<b>#a.wav", noise(1))
    f2seal.seal(path, identity, notes=["</script><script>alert(1)\u202e\nVERIFIED"])
    f2seal.write_report(path, out)
    assert missing_from(out, MARKUP, path.name, r"<script>alert(1)\u202e\nVERIFIED") == []
    if out.endswith(".html"):
        assert [len(Page(out).all(tag)) for tag in ("script", "img", "b")] == [1, 0, 0]


def test_a_character_that_no_font_has_is_written_as_its_code(folder):
    identity = f2seal.create_identity("Zoë 新华社 \u0378", passphrase=None)
    f2seal.seal(write_wav(folder / "a.wav", noise(1)), identity)
    f2seal.write_report("a.wav", "a.pdf")
    assert missing_from("a.pdf", r"Zoë 新华社 \u0378") == []  # needs a font for Chinese


@pytest.mark.parametrize("name", ["a b'$(touch x).wav", "-\n\udcff'\\.wav"])
def test_the_printed_command_repeats_the_check(name, folder):
    desk = f2seal.create_identity("Desk", passphrase=None, home=folder / "desk")
    f2seal.seal(write_wav(folder / name, noise(1)), desk)
    f2seal.current_registration(home=folder / "desk").save("the desk.f2reg")
    f2seal.write_report(name, "a.html", registrations=["the desk.f2reg"], speaker=False)
    command = next(data for tag, data in Page("a.html").text if tag == "pre")
    script = f"{Path(sys.executable).parent}/{command} --json"
    found = json.loads(subprocess.run(["bash", "-c", script], capture_output=True).stdout)
    assert (found["verdict"], found["speaker"]["status"]) == ("verified", "not_checked")
    assert not Path("x").exists()


def test_a_long_list_on_paper_keeps_the_exceptions_and_says_what_it_leaves_out(take):
    spans = [Span(i / 100, (i + 1) / 100, SpanFinding.LIVE) for i in range(990)]
    spans.append(Span(9.9, 10, SpanFinding.NOT_LIVE))
    speaker = SpeakerFinding(SpeakerStatus.PARTLY_LIVE, spans=tuple(spans))
    finding = replace(f2seal.check(take), speaker=speaker)
    for out in ("a.pdf", "a.html"):
        f2seal.PendingReport(take, out).write(finding)
    assert missing_from("a.pdf", "1 of the 991", "0:09.9 to 0:10.0 not the wearer speaking") == []
    assert len(Page("a.html").all("button")) == 991


def test_a_flood_of_notes_is_shortened_on_paper_and_hides_no_one(take, identity, folder):
    stranger = f2seal.create_identity("Stranger", passphrase=None, home=folder / "stranger")
    f2seal.countersign(take, stranger, notes=["word " * 800] * 64)
    f2seal.countersign(take, identity, notes=["card 14"])
    f2seal.write_report(take, "a.pdf")
    assert missing_from("a.pdf", "are shortened", '2. Trusted: "Newsdesk"', "card 14") == []
    assert len(text_of("a.pdf")) < 30_000


def test_a_derived_copy_is_said_to_rest_on_the_signers_word(take, identity):
    f2seal.export(take, "copy.mp3", identity=identity)
    assert f2seal.write_report("copy.mp3", "a.html").verdict == "partial"
    assert missing_from("a.html", "Audio: from the master", "is the signer's word") == []


def test_json_stays_alone_on_standard_output(take):
    command = [Path(sys.executable).with_name("f2seal"), "check", take, "--json"]
    done = subprocess.run([*command, "--report", "a.html"], capture_output=True, check=True)
    assert json.loads(done.stdout)["verdict"] == "verified" and Path("a.html").exists()


def test_it_replaces_nothing(take, folder):
    before = take.read_bytes()
    (folder / "link.pdf").symlink_to(take)
    odd = folder / "take.html"
    odd.write_bytes(before)
    for path, out in [(take, "link.pdf"), (odd, odd)]:
        assert "already exists" in run("check", path, "--report", out, expect=2)
    assert take.read_bytes() == odd.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["take.wav", "--report", "a.docx"], ".pdf or .html"),
        (["take.wav", "--report", "nowhere/a.pdf"], "no such folder"),
        (["take.wav", "take.wav", "--report", "a.pdf"], "one recording"),
        ([".", "--report", "a.pdf"], "one recording"),
        (["absent.wav", "--report", "a.pdf"], "no report was written"),
    ],
)
def test_a_report_that_cannot_be_made_is_an_error(take, arguments, said):
    printed = run("check", *arguments, expect=2)
    assert said in printed and "VERIFIED" not in printed and not list(Path().glob("a.*"))


def test_a_failure_to_write_is_told_apart_from_the_verdict(take, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    printed = run("check", take, "--report", "a.pdf", expect=2)
    assert printed.startswith("VERIFIED") and "no report was written to a.pdf: No space" in printed
    assert not Path("a.pdf").exists()


def test_a_missing_extra_is_named_before_the_check(take, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    monkeypatch.delitem(sys.modules, "f2seal.report.pdf", raising=False)
    printed = run("check", take, "--report", "a.pdf", expect=2)
    assert "'.[report]'" in printed and "VERIFIED" not in printed


def test_a_file_swapped_after_its_check_does_not_inherit_the_verdict(take):
    report = f2seal.PendingReport(take, "a.pdf")
    finding = f2seal.check(take)
    write_wav(take.with_name("other.wav"), noise(10, seed=1)).replace(take)
    with pytest.raises(F2SealError, match="changed while"):
        report.write(finding)
    assert not Path("a.pdf").exists()
