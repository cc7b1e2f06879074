"""Putting a finished seal stream into a recording or its sidecar."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from f2seal.credentials.presence import holds_credentials
from f2seal.errors import F2SealError
from f2seal.recording import StrPath, sidecar_of
from f2seal.speaker.findings import Span
from f2seal_formats import Audio, atomic_write, lock, write_seal

if TYPE_CHECKING:
    from f2seal.credentials.signer import ContentSigner


def refuse_to_break_credentials(path: StrPath, advice: str) -> None:
    if holds_credentials(path):
        raise F2SealError(
            f"it holds Content Credentials (C2PA), which this would break. {advice} "
            "Nothing was changed."
        )


def require_new(out: StrPath) -> None:
    if Path(out).exists():
        raise F2SealError(f"{out} already exists. Nothing was changed.")
    if os.path.lexists(sidecar_of(out)):
        raise F2SealError(
            f"{sidecar_of(out)} already exists, and the copy would be checked against it. "
            "Choose another name."
        )


def embed(
    path: StrPath,
    stream: BinaryIO,
    *,
    out: StrPath | None = None,
    verify: Callable[[Audio], None],
    c2pa: ContentSigner | None,
    spans: Sequence[Span] = (),
) -> None:
    if c2pa is None:
        write_seal(path, stream, out=out, verify=verify)
    else:
        from f2seal.credentials.manifest import write_with_manifest

        write_with_manifest(path, stream, out=out, verify=verify, signer=c2pa, spans=spans)


def write_sidecar(path: StrPath, stream: BinaryIO, *, overwrite: bool) -> None:
    with lock(path) as held, pending_sidecar(path, stream, overwrite=overwrite):
        held.require_unchanged()


@contextmanager
def pending_sidecar(path: StrPath, stream: BinaryIO, *, overwrite: bool) -> Iterator[None]:
    """Write the sidecar now, and give it its name if the block ends well."""
    # A seal holds snatches of the audio, so no one may read it who may not read that.
    mode = Path(path).stat().st_mode & 0o666 | 0o600
    with atomic_write(sidecar_of(path), overwrite=overwrite, mode=mode) as file:
        stream.seek(0)
        shutil.copyfileobj(stream, file)
        file.flush()
        yield
