"""A commit, inside a transaction. On Redis, commit.lua takes the same steps."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any, assert_never

from facedown_service.base.effects import (
    AdmitSpectator,
    Effect,
    Erase,
    InheritStandings,
    RetireCode,
    Revoke,
    Standing,
)
from facedown_service.base.shards import shard_of
from facedown_service.store.contract import Outcome, Receipt, Write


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
    if any(_overfills(db, write.table_id, effect) for write in writes for effect in write.effects):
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
    return _takes_code(write) and table_with_code(db, write.join_code, now) is not None


def _takes_code(write: Write) -> bool:
    return write.expected is None or any(isinstance(effect, RetireCode) for effect in write.effects)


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
        for effect in write.effects:
            if isinstance(effect, Erase):
                signs.append(revision_of(db, write.table_id, now) is None)
            elif isinstance(effect, AdmitSpectator):
                signs.append(standing_of(db, write.table_id, effect.token_hash) is not None)
    return bool(signs) and all(signs)


def _overfills(db: Connection, table_id: str, effect: Effect) -> bool:
    if not isinstance(effect, AdmitSpectator) or standing_of(db, table_id, effect.token_hash):
        return False
    query = "SELECT count(*) FROM standings WHERE table_id = ? AND standing = ?"
    spectators: int = first(db, query, table_id, Standing.SPECTATOR.value)
    return spectators >= effect.most


def _apply(db: Connection, write: Write, now: int) -> None:
    table_id, version = write.table_id, write.version
    if _takes_code(write):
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
    for effect in write.effects:
        _apply_effect(db, table_id, effect)


def _apply_effect(db: Connection, table_id: str, effect: Effect) -> None:
    match effect:
        case RetireCode():
            pass  # The table's row holds its code.
        case Revoke(token_hash):
            db.execute(
                "REPLACE INTO standings VALUES (?, ?, ?)", (table_id, token_hash, Standing.REMOVED.value)
            )
        case AdmitSpectator(token_hash):
            row = table_id, token_hash, Standing.SPECTATOR.value
            db.execute("INSERT OR IGNORE INTO standings VALUES (?, ?, ?)", row)
        case InheritStandings(source):
            copy = "INSERT INTO standings SELECT ?, token_hash, standing FROM standings WHERE table_id = ?"
            db.execute(copy, (table_id, source))
        case Erase():
            db.execute("DELETE FROM tables WHERE id = ?", (table_id,))
        case _:
            assert_never(effect)
