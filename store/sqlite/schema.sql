-- Times are Unix microseconds.
CREATE TABLE runs (
    id     TEXT PRIMARY KEY,
    queued INTEGER NOT NULL,
    fence  INTEGER NOT NULL, -- the owner's, or 0 without one
    due    INTEGER           -- the lease's end; without an owner, when it woke; NULL while asleep
) WITHOUT ROWID;
CREATE INDEX runs_due ON runs (due) WHERE queued AND due IS NOT NULL;

-- One counter for all runs, so that a run made again under its old id repeats no fence.
CREATE TABLE fences (latest INTEGER NOT NULL);
INSERT INTO fences VALUES (0);

CREATE TABLE inbox (
    run      TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL, -- from 1
    id       TEXT NOT NULL,
    event    BLOB,
    UNIQUE (run, position),
    UNIQUE (run, id)
);

CREATE TABLE facts (
    run   TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    key   TEXT NOT NULL,
    value BLOB,
    UNIQUE (run, key)
);

CREATE TABLE names (
    name TEXT PRIMARY KEY,
    run  TEXT NOT NULL REFERENCES runs ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX names_run ON names (run);

CREATE TABLE catalogue (
    change INTEGER PRIMARY KEY AUTOINCREMENT,
    run    TEXT NOT NULL UNIQUE,
    entry  BLOB -- NULL once deleted
);

CREATE TABLE commons (
    kind    TEXT NOT NULL, -- cache, counter or allowance
    key     TEXT NOT NULL,
    expires INTEGER NOT NULL,
    value   BLOB,
    UNIQUE (kind, key)
);
CREATE INDEX commons_expires ON commons (expires);
