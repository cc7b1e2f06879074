-- A dump of a log that version 1 wrote. Never regenerate it.
PRAGMA application_id = 1714582380;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "checks" VALUES(1,1,X'612E776176','new',NULL,'2027-01-01T01:36:06Z','unproven','unknown','none',NULL,NULL,'none','not_checked','seal.missing','The file has no seal, and no sidecar lies beside it.','','',288078,'a991a097689268f149cb09a3e301fc0a92791d91b38c8aee71ab78cf5da6f95d',NULL,1,'288078@1798767365729851313');
INSERT INTO "checks" VALUES(2,1,X'7A2E776176','new',NULL,'2027-01-01T01:36:06Z','unproven','unknown','none',NULL,NULL,'none','not_checked','seal.missing','The file has no seal, and no sidecar lies beside it.','','',288078,'bc0da1f5bb4f04c47d6fc8a193faeb88a5741c9ff5867f16d01bd002238b33a9',NULL,1,'288078@1798767365733501185');
CREATE TABLE files (
        path BLOB PRIMARY KEY,
        latest INTEGER NOT NULL REFERENCES checks,
        baseline INTEGER REFERENCES checks,  -- the last check before any damage or loss of seal
        content TEXT  -- its seal ids or else its SHA-256, as last seen
    ) WITHOUT ROWID;
INSERT INTO "files" VALUES(X'612E776176',1,1,'a991a097689268f149cb09a3e301fc0a92791d91b38c8aee71ab78cf5da6f95d');
INSERT INTO "files" VALUES(X'7A2E776176',2,2,'bc0da1f5bb4f04c47d6fc8a193faeb88a5741c9ff5867f16d01bd002238b33a9');
CREATE TABLE log (id BLOB NOT NULL);
INSERT INTO "log" VALUES(X'1642BFAFB7FFCAF6D085B4E4745F6359');
CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        folder BLOB NOT NULL,
        software TEXT NOT NULL,
        started TEXT NOT NULL,
        finished TEXT,  -- null until then: the next audit resumes it
        reported INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "runs" VALUES(1,X'2F61726368697665','0.1.0','2027-01-01T01:36:06Z','2027-01-01T01:36:06Z',1);
CREATE INDEX checks_by_run ON checks (run);
COMMIT;
