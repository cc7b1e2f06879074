"""The audit log: every check ever made, and for each recording the one that counts."""

import os
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

from f2seal.archive.differences import Difference, compare, is_baseline
from f2seal.archive.observation import Observation
from f2seal.wire import times

_COMMIT_EVERY_S = 1.0

_FIELDS = tuple(field.name for field in fields(Observation))
_COLUMNS = ", ".join(_FIELDS)
_values = attrgetter(*_FIELDS)
_MARKS = ", ".join("?" * len(_FIELDS))
_INSERT = f"INSERT INTO checks (run, path, differences, {_COLUMNS}) VALUES (?, ?, ?, {_MARKS})"
_SELECT = f"SELECT id, run, checks.path, differences, moved_from, {_COLUMNS} FROM checks"


@dataclass(frozen=True, slots=True)
class LoggedCheck:
    id: int
    run: int
    path: str
    """Relative to the audited folder."""
    differences: tuple[Difference, ...]
    moved_from: str | None
    found: Observation


@dataclass(frozen=True, slots=True)
class Known:
    """What the log holds about a path."""

    latest: LoggedCheck
    baseline: LoggedCheck | None
    content: str | None

    def compare(self, now: Observation) -> list[Difference]:
        return compare(now, self.latest.found, self.baseline.found if self.baseline else None)


@dataclass(frozen=True)
class Run:
    id: int
    folder: str
    software: str
    started: str
    finished: str | None


class Log:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._committed = time.monotonic()

    def runs(self) -> list[Run]:
        query = "SELECT id, folder, software, started, finished FROM runs ORDER BY id"
        rows = self.database.execute(query)
        return [Run(id, os.fsdecode(folder), *rest) for id, folder, *rest in rows]

    def start_run(self, folder: str, software: str) -> Run:
        query = "INSERT INTO runs (folder, software, started) VALUES (?, ?, ?)"
        self.database.execute(query, (os.fsencode(folder), software, _now()))
        return self.runs()[-1]

    def finish_run(self, run: Run) -> None:
        self.database.execute("UPDATE runs SET finished = ? WHERE id = ?", (_now(), run.id))
        self.database.commit()

    def first_unreported(self) -> int:
        return int(
            self.database.execute("SELECT min(id) FROM runs WHERE NOT reported").fetchone()[0]
        )

    def last_folder_with_recordings(self) -> str | None:
        query = "SELECT folder FROM checks JOIN runs ON run = runs.id ORDER BY checks.id DESC"
        row = self.database.execute(f"{query} LIMIT 1").fetchone()
        return os.fsdecode(row[0]) if row else None

    def mark_reported(self) -> None:
        self.database.execute("UPDATE runs SET reported = 1 WHERE NOT reported")
        self.database.commit()

    def checks(self, condition: str, *values: object) -> Iterator[LoggedCheck]:
        """`condition` is the SQL that follows `FROM checks`."""
        return map(_logged, self.database.execute(f"{_SELECT} {condition}", values))

    def known(self, path: str) -> Known | None:
        query = "SELECT latest, baseline, content FROM files WHERE path = ?"
        if not (row := self.database.execute(query, (os.fsencode(path),)).fetchone()):
            return None
        latest, baseline, content = row
        checks = {check.id: check for check in self.checks("WHERE id IN (?, ?)", latest, baseline)}
        return Known(checks[latest], checks.get(baseline), content)

    def record(self, run: Run, path: str, now: Observation) -> None:
        """Add a check, with how it differs from the last. A kill loses a second's worth at most."""
        known = self.known(path)
        self.add(run, path, now, known.compare(now) if known else compare(now, None, None), known)
        if time.monotonic() > self._committed + _COMMIT_EVERY_S:
            self.database.commit()
            self._committed = time.monotonic()

    def add(
        self,
        run: Run,
        path: str,
        now: Observation,
        differences: list[Difference],
        known: Known | None,
    ) -> None:
        row = (run.id, os.fsencode(path), " ".join(differences), *_values(now))
        self._point_at(self.database.execute(_INSERT, row).lastrowid, path, now, known)

    def move(self, old: Known, new: LoggedCheck) -> None:
        """Take a check that found a new file as that of a recording which was elsewhere."""
        others = [found for found in old.compare(new.found) if found.alarming]
        query = "UPDATE checks SET differences = ?, moved_from = ? WHERE id = ?"
        differences = " ".join([*others, Difference.MOVED])
        self.database.execute(query, (differences, os.fsencode(old.latest.path), new.id))
        self._point_at(new.id, new.path, new.found, old)
        self.forget(old.latest.path)

    def forget(self, path: str) -> None:
        """Stop expecting a recording at `path`. Its checks stay."""
        self.database.execute("DELETE FROM files WHERE path = ?", (os.fsencode(path),))

    def _point_at(self, id: int | None, path: str, now: Observation, known: Known | None) -> None:
        earlier = known.baseline if known else None
        replaced = is_baseline(now, earlier.found if earlier else None)
        baseline = id if replaced else earlier and earlier.id
        row = (os.fsencode(path), id, baseline, now.content or (known and known.content))
        self.database.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", row)


def _logged(row: tuple[Any, ...]) -> LoggedCheck:
    id, run, path, differences, moved_from, *found = row
    return LoggedCheck(
        id,
        run,
        os.fsdecode(path),
        tuple(map(Difference, differences.split())),
        moved_from and os.fsdecode(moved_from),
        Observation(*found),
    )


def _now() -> str:
    return times.time_to_json(times.now())
