"""Lossless copies under the original seals. They need no key: leaves are dropped, never made."""

from collections.abc import Callable, Iterable
from pathlib import Path

from f2seal.exporting.selection import Selection
from f2seal.sealing.draft import spool
from f2seal.wire.stream import Seal, write_seal
from f2seal_formats import Audio, atomic_write, open_audio, write_audio


def write_excerpt(
    audio: Audio,
    samples: Iterable[bytes],
    seals: list[Seal],
    selection: Selection,
    out: Path,
    container: str,
    verify: Callable[[Audio], None],
) -> None:
    with spool() as stream, atomic_write(out) as file:
        for seal in seals:
            first, kept = seal.held.start, selection.kept
            leaves = (
                leaf.to_bytes() if leaf and selection.releases(leaf.index - first) else b""
                for leaf in seal.leaves()
            )
            held = range(first + kept.start, first + kept.stop)
            write_seal(stream, seal.stored.envelope, held, leaves)
        # Tags may speak of what is withheld.
        whole = len(selection.kept) == len(seals[0].held) and not selection.muted
        tags = audio.tags() if whole else ()
        write_audio(file, container, audio.format, samples, seal=stream, tags=tags)
        with open_audio(file.name) as written:
            verify(written)
