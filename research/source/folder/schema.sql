CREATE TABLE IF NOT EXISTS files (
	id       INTEGER PRIMARY KEY,
	path     TEXT NOT NULL UNIQUE,
	stamp    TEXT NOT NULL,
	problem  TEXT NOT NULL, -- why it could not be read, or empty
	skipped  TEXT NOT NULL, -- why it must not be read, or empty
	title    TEXT NOT NULL,
	date     TEXT NOT NULL,
	headings TEXT NOT NULL  -- JSON
);
CREATE INDEX IF NOT EXISTS files_stamps ON files (path, stamp);
CREATE INDEX IF NOT EXISTS files_unread ON files (path, problem, skipped) WHERE problem != '' OR skipped != '';

CREATE TABLE IF NOT EXISTS passages (
	id      INTEGER PRIMARY KEY,
	file    INTEGER NOT NULL,
	passage TEXT NOT NULL -- JSON, less the source
);
CREATE INDEX IF NOT EXISTS passages_file ON passages (file);

-- A row for each passage, under its id. It is fed our own tokens, so the
-- tokenizer must do no more than split at spaces.
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (
	terms, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '._,+#'"
);
