import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference data (../shared) is not beside this checkout")
    return SHARED


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own identity or trust store."""
    monkeypatch.setenv("F2SEAL_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("F2SEAL_PASSPHRASE", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def subject():
    """The built-in talker, with a face and a headset."""
    from f2seal_models import Subject

    return Subject.built_in(0)


@pytest.fixture(scope="session")
def model(subject):
    """That talker's speaker model, trained once for all the tests. The wearer is "Ada"."""
    from f2seal.progress import unreported
    from f2seal_models.evaluation.trials import enroll_subject

    return enroll_subject(subject, "Ada", "compact", unreported)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a skip is a failure in CI: {report.longrepr}"
    return report


def pytest_sessionstart():
    """Under nohup or `&`, the commands that tests stop would inherit ignoring these signals."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
