ALTER TABLE tables ADD COLUMN spectators INTEGER NOT NULL DEFAULT 0;
UPDATE tables SET spectators = (SELECT count(*) FROM standings WHERE table_id = id AND standing = X'73');

CREATE TABLE lines (key TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX lines_by_expiry ON lines (expires_at);

CREATE TABLE line_standings (
    line TEXT NOT NULL REFERENCES lines ON DELETE CASCADE,
    token_hash BLOB NOT NULL,
    standing BLOB NOT NULL,
    generation INTEGER NOT NULL,
    PRIMARY KEY (line, token_hash)
) WITHOUT ROWID;

CREATE TABLE index_rows (key BLOB PRIMARY KEY, expires_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX index_rows_by_expiry ON index_rows (expires_at);

CREATE TABLE outboxes (
    key TEXT PRIMARY KEY,
    shard TEXT NOT NULL,
    due_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    record BLOB NOT NULL
);
CREATE INDEX outboxes_by_due ON outboxes (shard, due_at);
CREATE INDEX outboxes_by_expiry ON outboxes (expires_at);

CREATE TABLE outbox_log (
    number INTEGER PRIMARY KEY,
    outbox TEXT NOT NULL REFERENCES outboxes ON DELETE CASCADE,
    entry BLOB NOT NULL
);
CREATE INDEX outbox_log_by_outbox ON outbox_log (outbox);
