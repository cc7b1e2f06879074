import io
import shutil

import numpy as np
import pytest
import soundfile
from playwright.sync_api import sync_playwright

import f2seal
from core.takes import ffmpeg, write_wav
from f2seal.report import listening
from report.reading import missing_from

OFFLINE = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


def opened(browser, path):
    page, seen = browser.new_page(offline=True), []
    page.on("request", lambda request: seen.append(request.url))
    page.on("console", lambda message: seen.append(message.text))
    page.on("pageerror", seen.append)
    page.goto(path.as_uri())
    page.evaluate("document.querySelector('audio').playbackRate = 0")
    return page, seen


def audio(page, member):
    page.wait_for_function("() => document.querySelector('audio').readyState > 0")
    return page.evaluate(f"document.querySelector('audio').{member}")


def test_a_click_plays_from_there_and_nothing_is_fetched(browser, cut, folder):
    f2seal.write_report(cut, "a.html")
    page, seen = opened(browser, folder / "a.html")
    assert audio(page, "duration") == 8
    track = page.locator(".track").first
    track.click(position={"x": track.bounding_box()["width"] * 0.75, "y": 5})
    assert audio(page, "currentTime") == pytest.approx(6, abs=0.1) and not audio(page, "paused")
    page.get_by_role("button", name="at 0:03.0").click()
    assert audio(page, "currentTime") == pytest.approx(3, abs=0.1)
    assert [url for url in seen if not str(url).startswith("data:")] == [page.url]


def test_a_coded_file_plays_as_it_is(browser, take, identity, folder):
    ffmpeg("-i", take, "a.mp3")
    f2seal.seal("a.mp3", identity)
    f2seal.write_report("a.mp3", "a.html")
    page, _ = opened(browser, folder / "a.html")
    assert audio(page, "duration") == pytest.approx(10, abs=0.3)


def test_a_file_too_long_to_carry_is_played_from_the_disk(browser, take, folder, monkeypatch):
    monkeypatch.setattr(listening, "MAX_BYTES", 1000)
    f2seal.write_report(take, "a.html")
    assert missing_from("a.html", "The recording is not in this page") == []
    page, _ = opened(browser, folder / "a.html")
    page.set_input_files("input", take)
    assert audio(page, "duration") == 10 and "not checked" in page.inner_text("#playing")


@pytest.mark.parametrize(("rate", "most_bytes"), [(48_000, 1 << 20), (44_100, 25_000)])
def test_the_copy_keeps_the_speech_in_time_and_drops_the_probe(
    rate, most_bytes, folder, monkeypatch
):
    monkeypatch.setattr(listening, "MAX_BYTES", most_bytes)
    turns = 2 * np.pi * np.arange(round(2.5 * rate)) / rate
    channels = np.column_stack([np.sin(440 * turns), np.sin(17_000 * turns)]) * 16384
    sound = listening.sound_of(write_wav(folder / "a.wav", channels, rate))
    heard, heard_rate = soundfile.read(io.BytesIO(sound.data))
    assert len(sound.data) < most_bytes and len(heard) == 2.5 * heard_rate
    speech = np.sin(2 * np.pi * 440 * np.arange(len(heard)) / heard_rate) / 4
    assert np.abs(heard - speech)[20:-20].max() < 0.01
