"""Putting a seal into a file without ever putting the recording at risk."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from .atomic import atomic_write
from .audio import Audio
from .errors import WriteError
from .limits import MAX_SEAL_BYTES, check_size
from .locking import FileLock, lock
from .recognise import StrPath, open_audio
from .region import Region


def write_seal(
    path: StrPath,
    seal: BinaryIO,
    *,
    out: StrPath | None = None,
    verify: Callable[[Audio], None],
) -> None:
    """Embed all of the seekable stream `seal`, in place or in the new file `out`.

    An earlier seal is replaced and an unfinished header repaired; the format and the blocks stay
    as they were. `verify` gets the written file before it takes its name, and raises to stop
    that. Raises `WriteError` if writing fails or is unsafe, `UnsupportedError` if only a sidecar
    can seal this file, and whatever `open_audio` raises.
    """
    content = Region.of_file(seal)
    check_size(content.size, "the seal", MAX_SEAL_BYTES)
    with lock(path) as held, open_audio(held.path) as audio:
        if out is None:
            _require_replaceable(held)
        target = held.path if out is None else out
        try:
            with atomic_write(target, overwrite=out is None, mode=0o600) as file:
                for piece in audio.with_seal(content):
                    file.writelines([piece] if isinstance(piece, bytes) else piece.slices())
                file.flush()
                with open_audio(file.name) as written:
                    _require_same(written, audio, content)
                    verify(written)
                _copy_permissions(held, file, owner=out is None)
                # Syncing is slow: do it before the last look at the original, not after.
                os.fsync(file.fileno())
                held.require_unchanged()
        except FileExistsError:
            raise WriteError(f"{target} already exists. Nothing was changed.") from None
        except OSError as error:
            raise WriteError(
                f"the sealed file could not be written ({error.strerror}). Nothing was changed."
            ) from error


def _require_replaceable(held: FileLock) -> None:
    if held.status.st_nlink > 1:
        raise WriteError(
            f"the file has {held.status.st_nlink} hard links, and only one name would get the "
            "seal: use a sidecar or a new file. Nothing was changed."
        )
    held.require_no_writer()


def _require_same(written: Audio, original: Audio, seal: Region) -> None:
    stream = written.open_seal()
    if (
        written.format != original.format
        or stream is None
        or any(stream.read(len(data)) != data for data in seal.slices())
        or stream.read(1)
    ):
        raise WriteError("the sealed file did not read back as written. Nothing was changed.")


def _copy_permissions(held: FileLock, file: BinaryIO, *, owner: bool) -> None:
    # Only root may give a file away, and memory cards have neither owners nor modes.
    if owner:
        for user, group in ((-1, held.status.st_gid), (held.status.st_uid, -1)):
            with suppress(PermissionError):
                os.fchown(file.fileno(), user, group)
    with suppress(PermissionError):
        shutil.copystat(held.path, file.name)
    os.utime(file.fileno())  # backup programs must see that the file changed
