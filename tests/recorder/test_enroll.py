from itertools import chain, islice

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

import f2seal
from f2seal_cli.commands.enroll import ROUNDS
from f2seal_cli.group import cli
from f2seal_cli.guided import _pages
from recorder.rig import in_terminal, plugged_in
from recorder.rooms import Plain

LINES = ["Où est le château ?", "Δέκα μικροί ναύτες.", "今天天气很好。"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \t\r\n\r\n"])
def test_prompts_are_read_as_editors_save_them(folder, encoding, newline):
    (folder / "mine.txt").write_bytes(newline.join([*LINES, ""]).encode(encoding))
    assert f2seal.read_prompts("mine.txt") == LINES


def test_a_paragraph_is_cut_into_sentences(folder):
    (folder / "mine.txt").write_text(" ".join(LINES * 9), "utf-8")
    assert [prompt.strip() for prompt in f2seal.read_prompts("mine.txt")] == LINES * 9


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LINES[0].encode("utf-16"), "not UTF-8"),
        (LINES[0].encode("cp1252"), "not UTF-8"),
        ("plain".encode("utf-16-le"), "not plain UTF-8"),
        (b"{\\rtf1 Hello}", "not plain UTF-8"),
        (b"\xef\xbb\xbf \r\n\r\n", "no sentences"),
    ],
)
def test_an_unreadable_prompts_file_is_told_why(folder, content, cause):
    (folder / "mine.txt").write_bytes(content)
    with pytest.raises(f2seal.F2SealError, match=cause):
        f2seal.read_prompts("mine.txt")


def test_no_sentence_is_read_twice_in_one_enrolment():
    """A held-out wearing that repeated a learnt one would flatter the error rates."""
    read = [*chain(*islice(_pages(f2seal.read_prompts()), ROUNDS))]
    assert len(read) == len(set(read))


def test_guided_enrolment_does_not_prompt_without_a_terminal(identity):
    result = CliRunner().invoke(cli, ["enroll"], input="\n" * 9)
    assert result.exit_code == 2
    assert "needs a terminal" in result.stderr


def test_rounds_without_the_probe_are_not_kept_and_prompts_stay_text(identity, folder):
    (folder / "mine.txt").write_text("[red]Say \x1b[2J this.\n")
    arguments = ("enroll", "--device", "headset", "--prompts", "mine.txt", "--seconds", 12)
    with plugged_in(Plain(0)), in_terminal(*arguments) as terminal:
        for _ in range(3):
            terminal.wait_for("With the headset on, press Enter.")
            terminal.type("\n")
            terminal.wait_for("Not usable: the probe was not heard")
        screen = terminal.finish(expect=2)
    assert "Round 1 of 8" in screen
    assert "[red]Say \\x1b[2J this." in screen and "f2seal doctor" in screen
    assert not f2seal.Wearings("Ada", f2seal.Headset()).kept


def test_wearings_added_later_are_told_from_those_already_enrolled():
    wearings, blocks = f2seal.Wearings("../Grace", f2seal.Headset()), [np.zeros((480, 1))]
    first = wearings.keep(blocks)
    wearings.mark_enrolled()
    second = wearings.keep(blocks)
    assert (wearings.kept, wearings.unused) == ([first, second], [second])
    assert not f2seal.Wearings("../Grace", f2seal.Headset(start_hz=16_000)).kept
    wearings.delete()
    assert not wearings.kept


def test_the_probe_file_follows_the_saved_headset_unless_told_otherwise():
    def written(name, *options):
        assert CliRunner().invoke(cli, ["probe", name, "--seconds", "3", *options]).exit_code == 0
        second = soundfile.read(name)[0][48_000:96_000]
        spectrum = np.abs(np.fft.rfft(second.sum(axis=1))) ** 2
        return np.abs(second).max(axis=0), spectrum[:15_800].sum() / spectrum.sum()

    f2seal.Headset(ear=f2seal.Ear.LEFT, level_db=-40, start_hz=16_000).save()
    peaks, below = written("saved.wav")
    assert peaks == pytest.approx([0.01, 0], abs=1e-4) and below < 1e-3
    peaks, below = written("given.wav", "--ear", "right", "--start-khz", "15")
    assert peaks == pytest.approx([0, 0.01], abs=1e-4) and below > 0.05
