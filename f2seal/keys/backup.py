"""Backing up F2SEAL_HOME into one zip file, and restoring it."""

import os
import re
import tempfile
import zipfile
import zlib
from pathlib import Path

from f2seal.errors import F2SealError
from f2seal.keys.home import find_home
from f2seal.keys.keyfile import FILE_NAME, KeyFile, read_key_file, require_no_key_file
from f2seal.keys.registration import MAX_REGISTRATION_BYTES
from f2seal.keys.store import own_registrations
from f2seal_formats import atomic_write

_ID = "[0-9a-f]{64}"
# Also all that a restore may write, so a name in the zip file cannot lead out of the folder.
_KEPT = re.compile(
    rf"identity\.json|revocation\.f2rev|tsa|c2pa\.pem|registrations/{_ID}\.f2reg|current/{_ID}"
    rf"|trust/(signers|roots|revoked)/{_ID}\.(f2reg|json|der)"
)
_MAX_BYTES = 4 << 30


def back_up(out: str | os.PathLike[str], *, home: str | os.PathLike[str] | None = None) -> KeyFile:
    """Write the key (encrypted as it is now), registrations and trust store to a new file."""
    folder = find_home(home)
    key_file = read_key_file(folder)
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))
    with atomic_write(out, mode=0o600) as file, zipfile.ZipFile(file, "w") as archive:
        for name in filter(_KEPT.fullmatch, names):
            archive.writestr(name, (folder / name).read_bytes())
    return key_file


def restore(
    backup: str | os.PathLike[str], *, home: str | os.PathLike[str] | None = None
) -> KeyFile:
    """Restore into a folder that has no identity. Trust entries that it already has are kept."""
    folder = find_home(home)
    require_no_key_file(folder)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".tmp", ".f2seal-", folder) as temporary:
        unpacked = Path(temporary)
        try:
            names = _unpack(Path(backup), unpacked)
            key_file = read_key_file(unpacked)
            if any(r.public_key != key_file.public_key for r in own_registrations(unpacked)):
                raise F2SealError("a registration is for another key")
        except (F2SealError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise F2SealError(
                f"{backup} is not a whole f2seal backup. Nothing was restored."
            ) from error
        # The key goes last, so that an interrupted restore can be run again.
        for name in sorted(names, key=lambda name: name == FILE_NAME):
            if not (folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(folder / name, mode=0o600) as file:
                    file.write((unpacked / name).read_bytes())
    return key_file


def _unpack(backup: Path, folder: Path) -> list[str]:
    with zipfile.ZipFile(backup) as archive:
        members = [member for member in archive.infolist() if _KEPT.fullmatch(member.filename)]
        sizes = [member.file_size for member in members]
        if sum(sizes) > _MAX_BYTES or max(sizes, default=0) > MAX_REGISTRATION_BYTES:
            raise F2SealError("it is too large")
        archive.extractall(folder, members)
    return [member.filename for member in members]
