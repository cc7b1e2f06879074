"""Holding a folder's listing against the log: which files are due, and which are gone or moved."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from f2seal.archive.differences import Difference
from f2seal.archive.log import Known, Log, LoggedCheck, Run
from f2seal.archive.observation import MISSING, missing, stamp_of
from f2seal.archive.walk import Entry, Kind

_ONLY_SIDECAR = "The recording is missing: only its sidecar is here."


@dataclass(frozen=True)
class Census:
    """The listing lies in a temporary table, so memory does not grow with the archive."""

    log: Log
    run: Run
    prefix: str
    """The audited folder, with a separator at its end."""

    def take(self, entries: Iterator[Entry], still_counts: Callable[[LoggedCheck], bool]) -> None:
        """List the folder. A file is due unless its last check `still_counts` and it is as then."""
        self.log.database.execute(
            "CREATE TEMP TABLE listed (path BLOB PRIMARY KEY, kind, size, reason, turn)"
        )
        for entry in entries:
            known = self.log.known(path := self.relative(entry))
            if entry.kind is Kind.ORPHAN:
                if not known:
                    self.log.add(self.run, path, missing(_ONLY_SIDECAR), [Difference.MISSING], None)
            elif entry.kind is Kind.UNREADABLE:
                self._list_unreadable(entry)
            elif entry.kind is not Kind.FOLDER_LINK and known and known.content:
                # It was a recording, so it is never skipped, whatever is left of it.
                self._list(replace(entry, kind=Kind.NAMED), _turn(entry, known, still_counts))
            else:
                self._list(entry, 0)

    def relative(self, entry: Entry) -> str:
        return entry.path.removeprefix(self.prefix) or "."

    def due(self) -> Iterator[Entry]:
        """New and rewritten files first, then those that have waited longest."""
        query = "SELECT path, kind, size, reason FROM listed WHERE turn >= 0 ORDER BY turn, rowid"
        for path, kind, size, reason in self.log.database.execute(query):
            yield Entry(self.prefix + os.fsdecode(path), Kind(kind), size, reason)

    def shares_no_path_with_log(self) -> bool:
        query = "SELECT 1 FROM files JOIN listed USING (path) LIMIT 1"
        return not self.log.database.execute(query).fetchone()

    def settle_absences(self) -> None:
        """A recording that is not where it was has moved, if a new file is the same one."""
        execute = self.log.database.execute
        execute(
            "CREATE TEMP TABLE absent AS SELECT path, content FROM files "
            "WHERE path NOT IN (SELECT path FROM listed WHERE kind != ?)",
            (Kind.FOLDER_LINK.value,),
        )
        if not execute("SELECT 1 FROM absent LIMIT 1").fetchone():
            return
        # One row for each seal, so that a file is still known after it was sealed again.
        execute("CREATE TEMP TABLE arrived (mark, id, PRIMARY KEY (mark, id)) WITHOUT ROWID")
        new = execute(
            "SELECT id, content FROM checks JOIN files ON files.path = checks.path AND id = latest "
            "WHERE run = ? AND differences LIKE 'new%' AND content IS NOT NULL",
            (self.run.id,),
        )
        marks = ((mark, id) for id, content in new for mark in content.split())
        self.log.database.executemany("INSERT INTO arrived VALUES (?, ?)", marks)
        for name, content in execute("SELECT path, content FROM absent"):
            if known := self.log.known(os.fsdecode(name)):
                self._settle(known, self._claim_arrival(content or ""))

    def _claim_arrival(self, content: str) -> LoggedCheck | None:
        execute = self.log.database.execute
        for mark in content.split():
            if row := execute("SELECT id FROM arrived WHERE mark = ? LIMIT 1", (mark,)).fetchone():
                arrival = next(self.log.checks("WHERE id = ?", *row))
                for own in (arrival.found.content or "").split():
                    execute("DELETE FROM arrived WHERE mark = ? AND id = ?", (own, arrival.id))
                return arrival
        return None

    def _settle(self, known: Known, arrival: LoggedCheck | None) -> None:
        path = known.latest.path
        if arrival:
            self.log.move(known, arrival)
        elif not known.content and os.path.isdir(self.prefix + path):  # noqa: PTH112
            self.log.forget(path)  # a folder that could not be read, and now can
        elif known.latest.found.verdict != MISSING:
            absence = missing(f"Last seen {known.latest.found.at}.")
            self.log.add(self.run, path, absence, [Difference.MISSING], known)

    def _list(self, entry: Entry, turn: int | None) -> None:
        row = (os.fsencode(self.relative(entry)), entry.kind.value, entry.size, entry.reason, turn)
        self.log.database.execute("INSERT OR IGNORE INTO listed VALUES (?, ?, ?, ?, ?)", row)

    def _list_unreadable(self, entry: Entry) -> None:
        """What is known to lie in a folder that cannot be read is in error, not missing."""
        self._list(entry, 0)
        folder = os.fsencode(self.relative(entry))
        self.log.database.execute(
            "INSERT OR IGNORE INTO listed SELECT files.path, ?, 0, ?, 0 "
            "FROM files JOIN checks ON id = latest "
            "WHERE files.path > ? AND files.path < ? AND verdict != ?",
            (entry.kind.value, entry.reason, folder + b"/", folder + b"0", MISSING),  # "/" + 1
        )


def _turn(entry: Entry, known: Known, still_counts: Callable[[LoggedCheck], bool]) -> int | None:
    """A file's place in the queue, or None if it is not due."""
    last = known.latest
    if last.found.stamp != stamp_of(entry.path):
        return 0
    if still_counts(last):
        return None
    return 0 if last.found.broken else last.id
