import pytest

import f2seal
from core.takes import noise, write_wav


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def identity():
    return f2seal.create_identity("Newsdesk", passphrase=None)


@pytest.fixture
def take(folder, identity):
    """Sealed, with a sidecar."""
    path = write_wav(folder / "take.wav", noise(10))
    f2seal.seal(path, identity, sidecar=True, notes=["first take"])
    return path


@pytest.fixture
def cut(take):
    """Seconds 3 to 5 are gone."""
    samples = noise(10).reshape(10, -1)
    return write_wav(take, samples[[0, 1, 2, 5, 6, 7, 8, 9]].ravel())
