"""Audits on real Dask workers, all on 127.0.0.1."""

import json
import logging
import os
import pickle
import shutil
import signal
import socket
import sys

import cloudpickle
import dask
import pytest
from distributed import Client, LocalCluster, Security, WorkerPlugin

import f2seal
from archive.shelves import add_take, audit, records, rot, run, start
from core.takes import sidecar
from f2seal.archive import cluster as cluster_module
from f2seal.archive.order import Order

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers cannot import the tests

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    """Their own F2SEAL_HOME is empty."""
    environment = {"F2SEAL_HOME": str(tmp_path_factory.mktemp("worker"))}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        LocalCluster(n_workers=2, env=environment, **LOCAL) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def logging_restored():
    yield
    logging.disable(logging.NOTSET)


class Sabotage(WorkerPlugin):
    """Workers die at the file `victim`: every time, or until the file `marker` exists."""

    name = "sabotage"

    def __init__(self, victim, marker=None):
        self.victim, self.marker = victim, marker

    def setup(self, worker):
        from f2seal.archive import check_all

        check_all.check = self.check

    def check(self, path, **options):
        if path.endswith(self.victim) and not (self.marker and self.marker.exists()):
            if self.marker:
                self.marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return f2seal.check(path, **options)


def outcomes(log, *options, expect):
    found = records("audit", "lib", "--log", log, "--md5", *options, expect=expect)
    return [{**record, "at": None} for record in found]


def refusal(address):
    """In a process of its own, to see all that Dask prints up to its exit."""
    impatient = "import f2seal.archive.cluster as cluster; cluster.CONNECT_S = 0.5"
    process = start("audit", "lib", "--log", "log.db", "--cluster", address, prelude=impatient)
    (line,) = process.communicate()[1].splitlines()
    assert process.returncode == 2
    return line


def test_workers_find_what_a_local_run_finds_with_the_auditors_trust(sealed, workers, tmp_path):
    for name in ("given", "stored", "revoked", "unknown"):
        signer = f2seal.create_identity(name, passphrase=None, home=tmp_path / name)
        f2seal.seal(add_take(sealed / f"{name}.wav"), signer)
        f2seal.current_registration(home=signer.home).save(f"{name}.f2reg")
    store = f2seal.TrustStore()
    for name in ("stored", "revoked"):
        store.add(registration := f2seal.Registration.load(f"{name}.f2reg"))
    store.revoke(f2seal.RevokedKey(registration.public_key, "revoked", None))
    rot(sealed / "a.wav")
    given = "--registration", "given.f2reg"
    remote = outcomes("remote.db", *given, "--cluster", workers.scheduler.address, expect=1)
    assert remote == outcomes("local.db", *given, expect=1)
    signers = [record["signer"] for record in remote[4:]]
    assert signers == ["trusted", "revoked", "trusted", "unknown"]


def test_a_killed_worker_loses_and_doubles_nothing(sealed, workers, tmp_path):
    for number in range(80):
        copy = shutil.copy(sealed / "a.wav", sealed / f"{number:02}.wav")
        shutil.copy(sidecar(sealed / "a.wav"), sidecar(copy))
    workers.register_plugin(Sabotage("/41.wav", tmp_path / "died"))
    remote = outcomes("remote.db", "--cluster", workers.scheduler.address, expect=0)
    assert (tmp_path / "died").exists()
    assert len(remote) == 84
    assert remote == outcomes("local.db", expect=0)


def test_only_the_file_that_kills_every_worker_is_an_error(sealed, workers):
    workers.register_plugin(Sabotage("/c.wav"))
    remote = outcomes("log.db", "--cluster", workers.scheduler.address, expect=1)
    assert [record["verdict"] for record in remote] == ["verified", "error", "verified", "verified"]
    workers.register_plugin(Sabotage("/none.wav"))


def test_workers_that_cannot_see_the_archive_accuse_no_file(sealed, workers, monkeypatch):
    audit()
    of = Order.of
    monkeypatch.setattr(Order, "of", lambda root, *a, **k: of(root / "unmounted", *a, **k))
    address = workers.scheduler.address
    result = run("audit", "lib", "--log", "log.db", "--cluster", address, expect=2)
    assert "Mount the archive" in result.stderr
    assert set(audit().values()) == {""}


def test_no_private_key_is_sent(sealed, identity, home):
    sent = pickle.dumps(Order.of(sealed, [], None, speaker=True, md5=False))
    secret = json.loads((home / "identity.json").read_text())["private_key"]
    assert bytes.fromhex(secret) == identity.key.private_bytes_raw()
    assert secret.encode() not in sent
    assert bytes.fromhex(secret) not in sent
    assert f2seal.current_registration().encoded in sent


def test_tls_comes_from_dasks_settings(sealed, tmp_path):
    security = Security.temporary()
    (tmp_path / "cert.pem").write_text(security.tls_client_cert)
    (tmp_path / "key.pem").write_text(security.tls_client_key)
    settings = {
        "distributed.comm.tls.ca-file": str(tmp_path / "cert.pem"),
        "distributed.comm.tls.client.cert": str(tmp_path / "cert.pem"),
        "distributed.comm.tls.client.key": str(tmp_path / "key.pem"),
    }
    with LocalCluster(n_workers=1, security=security, protocol="tls", **LOCAL) as cluster:
        address = cluster.scheduler_address
        assert refusal(address).startswith("f2seal: no Dask scheduler can be used")
        with dask.config.set(settings):
            assert len(audit("--cluster", address)) == 4


def test_an_absent_scheduler_or_an_empty_cluster_is_a_clear_error(sealed, monkeypatch):
    monkeypatch.setattr(cluster_module, "NO_WORKERS_S", 0.2)
    command = "audit", "lib", "--log", "log.db", "--cluster"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert refusal(address).startswith("f2seal: no Dask scheduler can be used")
    with LocalCluster(n_workers=0, **LOCAL) as cluster:
        assert "no workers" in run(*command, cluster.scheduler_address, expect=2).stderr
