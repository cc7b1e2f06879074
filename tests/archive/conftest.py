import pytest

import f2seal
from archive.shelves import add_take


@pytest.fixture
def identity():
    return f2seal.create_identity("Archive", passphrase=None)


@pytest.fixture
def library(tmp_path, monkeypatch):
    """Four unsealed recordings and a text file, under the working folder."""
    monkeypatch.chdir(tmp_path)
    root = tmp_path / "lib"
    for seed, name in enumerate(["a.wav", "b/c.wav", "b/d/e.wav", "f.wav"]):
        add_take(root / name, seed)
    (root / "notes.txt").write_text("box 12")
    return root


@pytest.fixture
def sealed(library, identity):
    list(f2seal.seal_all([library], identity, sidecar=True, jobs=1))
    return library
