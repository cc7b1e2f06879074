"""The work of a run, counted before it starts so that the time left is known."""

from collections.abc import Iterable, Iterator

from f2seal.archive.packed import PackedRows
from f2seal.archive.walk import Entry, Kind
from f2seal.progress import Progress

_FILE_COST_BYTES = 1 << 19  # opening a file and verifying its signature, as bytes hashed
_BATCH_COST_BYTES = 64 << 20
_BATCHES_PER_WORKER = 8  # at least, so that the workers finish together


def cost(entry: Entry) -> int:
    return entry.size + _FILE_COST_BYTES


class Listing:
    def __init__(self, entries: Iterable[Entry], progress: Progress) -> None:
        self._rows = PackedRows()
        self.cost = 0
        for entry in entries:
            self._rows.append((entry.path, entry.kind.value, entry.size, entry.reason))
            self.cost += cost(entry)
            progress("Finding files", len(self._rows), None)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Entry]:
        return (Entry(path, Kind(kind), size, reason) for path, kind, size, reason in self._rows)

    def batches(self, workers: int, most: int = _BATCH_COST_BYTES) -> Iterator[list[Entry]]:
        """Runs of entries that are each worth sending to another process."""
        limit = min(most, self.cost // (workers * _BATCHES_PER_WORKER))
        batch: list[Entry] = []
        held = 0
        for entry in self:
            if batch and held + cost(entry) > limit:
                yield batch
                batch, held = [], 0
            batch.append(entry)
            held += cost(entry)
        if batch:
            yield batch
