import pytest

import f2seal
from core.authorities import serving
from core.takes import noise, write_wav
from local_authority import LocalAuthority


@pytest.fixture
def identity():
    return f2seal.create_identity("Newsdesk", passphrase=None)


@pytest.fixture
def stranger(tmp_path):
    return f2seal.create_identity("Stranger", passphrase=None, home=tmp_path / "elsewhere")


@pytest.fixture
def take(tmp_path):
    return write_wav(tmp_path / "take.wav", noise(3.5))


@pytest.fixture
def sealed(take, identity):
    f2seal.seal(take, identity)
    return take


@pytest.fixture
def beside(take, identity):
    """A recording with a sidecar, whose bytes a test can change apart from the audio's."""
    f2seal.seal(take, identity, sidecar=True, notes=["interview"])
    return take


@pytest.fixture
def tsa(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(LocalAuthority(tmp_path / "tsa")) as served:
        yield served


@pytest.fixture
def trusted_tsa(tsa):
    f2seal.TrustStore().add_root(*f2seal.read_roots(tsa.root))
    return tsa
