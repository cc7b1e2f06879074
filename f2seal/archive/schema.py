"""The audit log's SQLite file. Every later release must open what an earlier one wrote."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from f2seal.errors import F2SealError
from f2seal.recording import StrPath

APPLICATION_ID = int.from_bytes(b"f2sl")

# Version n is what the first n steps make. Add a step; never edit one.
_STEPS = (
    """
    CREATE TABLE log (id BLOB NOT NULL);  -- random; PREMIS event ids derive from it
    INSERT INTO log VALUES (randomblob(16));
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        folder BLOB NOT NULL,
        software TEXT NOT NULL,
        started TEXT NOT NULL,
        finished TEXT,  -- null until then: the next audit resumes it
        reported INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE checks (
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL REFERENCES runs,
        path BLOB NOT NULL,  -- the bytes of the name, relative to the folder
        differences TEXT NOT NULL,
        moved_from BLOB,
        at TEXT NOT NULL,
        verdict TEXT NOT NULL,
        audio TEXT,
        signer TEXT,
        signer_name TEXT,
        fingerprint TEXT,
        time TEXT,
        speaker TEXT,
        problems TEXT NOT NULL,
        message TEXT NOT NULL,
        edits TEXT NOT NULL,
        seals TEXT NOT NULL,
        size INTEGER,
        sha256 TEXT,
        md5 TEXT,
        speaker_asked INTEGER NOT NULL,
        stamp TEXT NOT NULL
    );
    CREATE INDEX checks_by_run ON checks (run);
    CREATE TABLE files (
        path BLOB PRIMARY KEY,
        latest INTEGER NOT NULL REFERENCES checks,
        baseline INTEGER REFERENCES checks,  -- the last check before any damage or loss of seal
        content TEXT  -- its seal ids or else its SHA-256, as last seen
    ) WITHOUT ROWID;
    """,
    "ALTER TABLE checks ADD COLUMN additions TEXT NOT NULL DEFAULT '';",
)


@contextmanager
def open_database(path: StrPath, *, create: bool) -> Iterator[sqlite3.Connection]:
    """The log, locked against other audits and brought up to this release's version."""
    if not create:
        os.stat(path)  # noqa: PTH116 (SQLite would not say why it cannot open the file)
    uri = f"{Path(path).absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=1)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("BEGIN EXCLUSIVE" if create else "BEGIN")
            _upgrade(database, path)
            yield database
    except sqlite3.Error as error:
        raise F2SealError(f"{path}: {_explain(error)}") from error


def _upgrade(database: sqlite3.Connection, path: StrPath) -> None:
    (owner,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    (objects,) = database.execute("SELECT count(*) FROM sqlite_master").fetchone()
    if owner != APPLICATION_ID and (owner or version or objects):
        raise F2SealError(f"{path}: it is not an f2seal audit log. Nothing was changed.")
    if version > len(_STEPS):
        raise F2SealError(f"{path}: a newer f2seal wrote this log. Upgrade f2seal to open it.")
    for number, step in enumerate(_STEPS[version:], version + 1):
        marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number};"
        database.executescript(f"BEGIN; {step} {marks} COMMIT;")
    database.commit()


def _explain(error: sqlite3.Error) -> str:
    match getattr(error, "sqlite_errorname", None):
        case "SQLITE_BUSY":
            return "another program, perhaps another audit, is using this log."
        case "SQLITE_NOTADB":
            return "it is not an f2seal audit log. Nothing was changed."
        case "SQLITE_CORRUPT":
            return "the log is damaged. Restore it from a backup, or start a new one."
        case "SQLITE_CANTOPEN":
            return "the log cannot be opened. Is it a file, in a folder that you can write to?"
    return f"the log cannot be used: {error}."
