"""Reports on simulated speech, under a real speaker model."""

import base64
import io
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from PIL import Image

import f2seal
from f2seal import ErrorRate
from f2seal_models.simulator.speech import RATE_HZ, interrupted, talk
from report.reading import Page, missing_from, text_of


@pytest.fixture(scope="module")
def capture(subject):
    """The wearer, with a guest from 14 s to 22 s."""
    rng = np.random.default_rng(2)
    speech = interrupted(talk(subject.unseen, 22, rng), talk(subject.others, 8, rng), 14)
    return subject.wearer.wear(speech, rng)


@pytest.fixture
def interview(capture, model, folder):
    identity = f2seal.create_identity("Ada", passphrase=None)
    f2seal.register(identity, replace(model, rates=(ErrorRate("<b>#dubs", 3, 40),)))
    soundfile.write(folder / "interview.wav", capture, RATE_HZ, "PCM_24")
    f2seal.seal("interview.wav", identity)
    return folder / "interview.wav"


def pictures(path):
    encoded = (image["src"].partition(",")[2] for image in Page(path).all("img"))
    images = (Image.open(io.BytesIO(base64.b64decode(data))) for data in encoded)
    return [np.asarray(image.convert("L"), float) for image in images]


def likeness(one, other):
    return np.corrcoef(one.mean(axis=0), other.mean(axis=0))[0, 1]


@pytest.mark.parametrize("out", ["a.pdf", "a.html"])
def test_rates_come_with_their_source_counts_intervals_and_limits(interview, out):
    assert f2seal.write_report(interview, out).verdict == "partial"
    said = [
        "<b>#dubs 3 40 1.5% to 20.4%",
        "the signer's own claims",
        "does not try another person's face",
        "simulated echoes only",
        "Freshness is not shown",
        "not the wearer speaking",
        "Real and inferred spectrograms",
    ]
    assert missing_from(out, *said) == []


def test_the_inferred_picture_follows_the_wearer_and_not_the_guest(interview):
    f2seal.write_report(interview, "a.html")
    real, inferred, guest, still, *_ = pictures("a.html")
    assert likeness(real, inferred) > 0.5 > likeness(guest, still)


def test_an_excerpt_is_pictured_from_its_own_seconds(interview):
    f2seal.export(interview, "excerpt.wav", start_s=1, end_s=20)
    f2seal.write_report("excerpt.wav", "a.html")
    real, inferred, *_ = pictures("a.html")
    assert likeness(real, inferred) > 0.5
    assert missing_from("a.html", "Audio: withheld", "(as sealed; not recomputed)") == []


def test_leaving_the_speaker_out_leaves_out_its_rates_and_pictures(interview):
    f2seal.write_report(interview, "a.html", speaker=False)
    assert not pictures("a.html") and "dubs" not in text_of("a.html")
    assert missing_from("a.html", "speaker not examined", "--no-speaker") == []
