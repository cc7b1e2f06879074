"""Derived copies: no ultrasound, and a new seal by the same key that names its parent."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from f2seal.checking.survey import runs_of
from f2seal.exporting.lossy import write_lossy
from f2seal.exporting.lowpass import Samples, below, to_canonical
from f2seal.exporting.selection import Selection
from f2seal.keys.identity import Identity
from f2seal.sealing.draft import Draft, spool
from f2seal.verdict import Verdict
from f2seal.wire import times
from f2seal.wire.leaf import Leaf
from f2seal.wire.statement import Parent
from f2seal.wire.stream import Seal
from f2seal_formats import Audio, open_audio, to_float, write_audio, write_seal


@dataclass(frozen=True)
class Derivation:
    parent: Seal
    parent_verdict: Verdict
    selection: Selection
    identity: Identity
    stop_hz: float
    evidence: bool
    sample_kind: str

    def write(
        self, samples: Iterable[bytes], out: Path, container: str, verify: Callable[[Audio], None]
    ) -> None:
        # Beside the output: that disk has the room, and the user chose to trust it with the audio.
        with tempfile.TemporaryDirectory(".tmp", ".f2seal-", out.parent) as folder:
            unsealed = Path(folder, "unsealed")
            self._write_audio(samples, unsealed, container)
            with open_audio(unsealed) as audio, spool() as leaves, spool() as stream:
                draft, sources = Draft(audio.format, leaves), self._source_leaves()
                for block in audio.blocks():
                    leaf = draft.describe(block)
                    if source := next(sources, None):
                        leaf = replace(leaf, attestation=source.attestation, steps=source.steps)
                    draft.add(leaf)
                statement = replace(
                    self.parent.statement,
                    time=times.now(),
                    format=draft.format,
                    leaf_digests=draft.leaf_digests,
                    earlier=None,
                    stray=None,
                    parent=self._lineage(),
                )
                draft.write(draft.sign(statement, self.identity), stream)
                write_seal(unsealed, stream, out=out, verify=verify)

    def _write_audio(self, samples: Iterable[bytes], path: Path, container: str) -> None:
        source = replace(self.parent.statement.format, decoding=b"")
        format = replace(source, sample_kind=self.sample_kind)
        filtered = below((to_float(data, source) for data in samples), self.stop_hz, format.rate_hz)
        # The filter rings a little way into a muted block, which must stay digital silence.
        blocks: Iterator[Samples] = (
            block if self.selection.releases(index) else abs(block) * 0
            for index, block in zip(self.selection.kept, filtered, strict=True)
        )
        if container in ("wav", "flac"):
            canonical = (to_canonical(block, format.sample_kind) for block in blocks)
            with path.open("x+b") as file:
                write_audio(file, container, format, canonical)
        else:
            write_lossy(path, container, format, blocks)

    def _source_leaves(self) -> Iterator[Leaf | None]:
        """For each block of the copy, the parent's leaf if its evidence is to be carried over."""
        first, kept = self.parent.held.start, self.selection.kept
        for leaf in islice(self.parent.leaves(), first + kept.start, first + kept.stop):
            carried = self.evidence and leaf and self.selection.releases(leaf.index - first)
            yield leaf if carried else None

    def _lineage(self) -> Parent:
        first, kept = self.parent.held.start, self.selection.kept
        return Parent(
            seal_id=self.parent.id,
            verdict=self.parent_verdict,
            blocks=self.parent.statement.blocks,
            kept=range(first + kept.start, first + kept.stop),
            withheld=runs_of(first + index for index in sorted(self.selection.muted)),
        )
