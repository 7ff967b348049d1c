"""A commit, inside a transaction. On Redis, commit.lua takes the same steps."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from facedown_service.store.contract import Outcome, Receipt, Standing, Write
from facedown_service.store.shards import shard_of


def first(db: Connection, query: str, *values: object) -> Any:
    """The first column of the first row, or None."""
    row = db.execute(query, values).fetchone()
    return row[0] if row else None


def revision_of(db: Connection, table_id: str, now: int) -> bytes | None:
    revision: bytes | None = first(
        db, "SELECT revision FROM tables WHERE id = ? AND expires_at > ?", table_id, now
    )
    return revision


def table_with_code(db: Connection, join_code: str, now: int) -> str | None:
    table_id: str | None = first(
        db, "SELECT id FROM tables WHERE join_code = ? AND expires_at > ?", join_code, now
    )
    return table_id


def receipt_value(db: Connection, key: str, now: int) -> bytes | None:
    value: bytes | None = first(db, "SELECT value FROM receipts WHERE key = ? AND expires_at > ?", key, now)
    return value


def standing_of(db: Connection, table_id: str, token_hash: bytes) -> Standing | None:
    found = first(
        db, "SELECT standing FROM standings WHERE table_id = ? AND token_hash = ?", table_id, token_hash
    )
    return Standing(found) if found else None


def commit(db: Connection, writes: Sequence[Write], receipt: Receipt | None, now: int) -> Outcome:
    receipt_taken = receipt is not None and receipt_value(db, receipt.key, now) is not None
    if receipt_taken or any(_conflicts(db, write, now) for write in writes):
        return Outcome.COMMITTED if _was_made(db, writes, receipt, now) else Outcome.CONFLICT
    if any(_overfills(db, write) for write in writes):
        return Outcome.TOO_MANY_SPECTATORS

    for write in writes:
        _apply(db, write, now)
    if receipt:
        db.execute(
            "REPLACE INTO receipts VALUES (?, ?, ?)", (receipt.key, receipt.value, now + receipt.ttl_ms)
        )
    return Outcome.COMMITTED


def _conflicts(db: Connection, write: Write, now: int) -> bool:
    if revision_of(db, write.table_id, now) != write.expected:
        return True
    takes_code = write.expected is None or write.retired_code is not None
    return takes_code and table_with_code(db, write.join_code, now) is not None


def _was_made(db: Connection, writes: Sequence[Write], receipt: Receipt | None, now: int) -> bool:
    """Whether this very commit was made before. A revision in a log proves it; else all else must fit."""
    logged = "SELECT entry FROM log WHERE table_id = ? AND number = ?"
    proofs = [
        (first(db, logged, write.table_id, write.version.number) or b"").startswith(write.version.revision)
        for write in writes
        if write.version
    ]
    if proofs:
        return any(proofs)

    signs = [receipt_value(db, receipt.key, now) == receipt.value] if receipt else []
    for write in writes:
        if write.erase:
            signs.append(revision_of(db, write.table_id, now) is None)
        if write.spectator_token:
            signs.append(standing_of(db, write.table_id, write.spectator_token) is not None)
    return bool(signs) and all(signs)


def _overfills(db: Connection, write: Write) -> bool:
    table_id = write.standings_from or write.table_id
    if not write.spectator_token or standing_of(db, table_id, write.spectator_token):
        return False
    query = "SELECT count(*) FROM standings WHERE table_id = ? AND standing = ?"
    spectators: int = first(db, query, table_id, Standing.SPECTATOR.value)
    return spectators >= write.max_spectators


def _apply(db: Connection, write: Write, now: int) -> None:
    table_id, version = write.table_id, write.version
    if write.erase:
        db.execute("DELETE FROM tables WHERE id = ?", (table_id,))
        return

    if write.expected is None or write.retired_code:
        db.execute(
            "DELETE FROM tables WHERE (id = ? OR join_code = ?) AND expires_at <= ?",
            (table_id, write.join_code, now),
        )
    if version:
        db.execute(
            """INSERT INTO tables (id, shard, join_code, revision, expires_at, due_at, record)
               VALUES (?, ?, ?, ?, ?, ?, ?)
               ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, record = excluded.record,
                                              expires_at = excluded.expires_at, due_at = excluded.due_at,
                                              join_code = excluded.join_code""",
            (
                table_id,
                shard_of(table_id),
                write.join_code,
                version.revision,
                version.expires_at,
                write.due_at,
                version.record,
            ),
        )
        db.execute("INSERT INTO log VALUES (?, ?, ?)", (table_id, version.number, version.entry))
    else:
        db.execute("UPDATE tables SET due_at = ? WHERE id = ?", (write.due_at, table_id))

    if write.standings_from:
        db.execute(
            "INSERT INTO standings SELECT ?, token_hash, standing FROM standings WHERE table_id = ?",
            (table_id, write.standings_from),
        )
    if write.spectator_token:
        db.execute(
            "INSERT OR IGNORE INTO standings VALUES (?, ?, ?)",
            (table_id, write.spectator_token, Standing.SPECTATOR.value),
        )
    if write.removed_token:
        db.execute(
            "REPLACE INTO standings VALUES (?, ?, ?)", (table_id, write.removed_token, Standing.REMOVED.value)
        )
