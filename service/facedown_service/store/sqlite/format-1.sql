CREATE TABLE tables (
    id TEXT PRIMARY KEY,
    shard TEXT NOT NULL,
    join_code TEXT NOT NULL UNIQUE,
    revision BLOB NOT NULL,
    expires_at INTEGER NOT NULL,
    due_at INTEGER,
    presence BLOB,
    record BLOB NOT NULL
);
CREATE INDEX tables_by_expiry ON tables (expires_at);
CREATE INDEX due_queue ON tables (shard, due_at) WHERE due_at IS NOT NULL;

CREATE TABLE log (
    table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
    number INTEGER NOT NULL,
    entry BLOB NOT NULL,
    PRIMARY KEY (table_id, number)
);

CREATE TABLE standings (
    table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
    token_hash BLOB NOT NULL,
    standing BLOB NOT NULL,
    PRIMARY KEY (table_id, token_hash)
) WITHOUT ROWID;

CREATE TABLE receipts (key TEXT PRIMARY KEY, value BLOB NOT NULL, expires_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX receipts_by_expiry ON receipts (expires_at);

CREATE TABLE counters (key TEXT PRIMARY KEY, total INTEGER NOT NULL, expires_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX counters_by_expiry ON counters (expires_at);

CREATE TABLE clocks (
    shard TEXT PRIMARY KEY,
    looked_at INTEGER NOT NULL,
    outage_ended_at INTEGER NOT NULL
) WITHOUT ROWID;
