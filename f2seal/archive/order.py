"""What a cluster's workers are told, and what they do with it. It holds no private key."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path

from f2seal.archive.observation import Observation, observe, unobserved
from f2seal.archive.run import Task
from f2seal.archive.skipping import Skipped
from f2seal.archive.threads import use_one_thread
from f2seal.archive.walk import Entry
from f2seal.errors import F2SealError
from f2seal.keys.home import find_home
from f2seal.keys.registration import Registration
from f2seal.keys.trust import Trust
from f2seal.recording import StrPath

# All that leaves F2SEAL_HOME. Named one by one, so that a new kind of secret stays behind.
_PUBLIC_FOLDERS = ("registrations", "trust")
_PUBLIC_SUFFIXES = (".f2reg", ".json", ".der")


@dataclass(frozen=True)
class Order:
    """Workers trust what the auditor trusts, whatever their own F2SEAL_HOME holds."""

    id: str
    software: str
    folder: str
    speaker: bool
    md5: bool
    given: tuple[bytes, ...] = field(repr=False)
    public_files: tuple[tuple[str, bytes], ...] = field(repr=False)

    @classmethod
    def of(
        cls,
        folder: Path,
        given: list[Registration],
        home: StrPath | None,
        *,
        speaker: bool,
        md5: bool,
    ) -> "Order":
        base = find_home(home)
        paths = (path for name in _PUBLIC_FOLDERS for path in _public_files(base / name))
        files = tuple((str(path.relative_to(base)), path.read_bytes()) for path in paths)
        encoded = tuple(registration.encoded for registration in given)
        return cls(
            os.urandom(16).hex(), version("f2seal"), str(folder), speaker, md5, encoded, files
        )


def carry_out(order: Order, batch: list[Entry], scratch: str) -> list[Observation | Skipped]:
    """Runs on a worker, which clears its `scratch` folder even after a kill."""
    task, _ = _prepare(order, scratch)
    return task.attempt_all(batch)


def _public_files(folder: Path) -> Iterator[Path]:
    # Not glob, which would take an unreadable folder of revocations for an empty one.
    for path in folder.iterdir() if folder.exists() else ():
        if path.is_dir():
            yield from _public_files(path)
        elif path.suffix in _PUBLIC_SUFFIXES:
            yield path


@lru_cache(maxsize=8)
def _prepare(order: Order, scratch: str) -> tuple[Task[Observation | Skipped], object]:
    """The task, and its home folder, which is removed when the cache lets go of it."""
    if (own := version("f2seal")) != order.software:
        raise F2SealError(f"a worker runs f2seal {own}, not {order.software}. Install the same.")
    if not (os.access(order.folder, os.R_OK | os.X_OK) and any(Path(order.folder).iterdir())):
        raise F2SealError(
            f"a worker cannot read {order.folder}. Mount the archive at that path on every worker."
        )
    use_one_thread()
    home = tempfile.TemporaryDirectory(prefix="f2seal-", dir=scratch)
    for name, data in order.public_files:
        path = Path(home.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    trust = Trust(map(Registration.from_bytes, order.given), home=home.name)
    do = partial(observe, trust=trust, speaker=order.speaker, md5=order.md5)
    return Task("Auditing", do, unobserved), home
