import pytest

import f2seal


@pytest.fixture(autouse=True)
def folder(shared, tmp_path, monkeypatch):
    """The virtual headset lies with the reference data."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def identity():
    return f2seal.create_identity("Ada", passphrase=None)


@pytest.fixture
def enrolled(identity, model):
    return f2seal.register(identity, model)
