"""What is owed to the webhook receiver, inside a transaction."""

from collections.abc import Sequence
from sqlite3 import Connection

from facedown_service.store.contract import Outbox, OwedRows


def claim(db: Connection, shard: str, now: int, limit: int, lease_ms: int) -> OwedRows:
    due = "SELECT key FROM outboxes WHERE shard = ? AND due_at <= ? ORDER BY due_at, key LIMIT ?"
    table_ids = [key for (key,) in db.execute(due, (shard, now, limit))]
    db.executemany(
        "UPDATE outboxes SET due_at = ? WHERE key = ?", [(now + lease_ms, key) for key in table_ids]
    )
    left = db.execute("SELECT min(due_at), count(*) FROM outboxes WHERE shard = ?", (shard,)).fetchone()
    return OwedRows(table_ids, *left)


def load(db: Connection, table_id: str, limit: int) -> Outbox | None:
    found = db.execute("SELECT record, failures FROM outboxes WHERE key = ?", (table_id,)).fetchone()
    return Outbox(found[0], found[1], list(_first(db, table_id, limit).values())) if found else None


def settle(db: Connection, table_id: str, lease_end: int, delivered: Sequence[bytes], next_at: int) -> None:
    first = _first(db, table_id, len(delivered))
    if list(first.values()) == list(delivered):
        db.executemany("DELETE FROM outbox_log WHERE number = ?", [(number,) for number in first])
    if not _first(db, table_id, 1):
        db.execute("DELETE FROM outboxes WHERE key = ?", (table_id,))
    db.execute(
        "UPDATE outboxes SET due_at = ?, failures = (failures + 1) * ? WHERE key = ? AND due_at = ?",
        (next_at, not delivered, table_id, lease_end),
    )


def _first(db: Connection, table_id: str, limit: int) -> dict[int, bytes]:
    query = "SELECT number, entry FROM outbox_log WHERE outbox = ? ORDER BY number LIMIT ?"
    return dict(db.execute(query, (table_id, limit)))
