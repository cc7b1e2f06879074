import pytest

from f2seal_models.replay.calibration import calibrate
from replay.voices import replayed, spoken, write


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """Just enough to calibrate on, in the folders `genuine` and `replayed`."""
    folder = tmp_path_factory.mktemp("examples")
    for n in range(4):
        write(folder / "genuine" / f"{n}.wav", spoken(n))
        write(folder / "replayed" / f"{n}.flac", replayed(n))
    (folder / "genuine" / "notes.txt").write_text("Made up.")
    write(folder / "genuine" / "silent.wav", 0 * spoken(0, 1))
    return folder


@pytest.fixture(scope="session")
def detector(examples):
    return calibrate(genuine=examples / "genuine", replayed=examples / "replayed")
