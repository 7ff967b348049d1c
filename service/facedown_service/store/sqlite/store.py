"""The store in one SQLite file.

Statements run on the event loop, since a call that never awaits cannot be cancelled halfway.
So the loop waits while a commit is flushed to the disk.
"""

import asyncio
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from facedown_service.base.clock import Clock
from facedown_service.base.effects import Erase, Reindex, Standing
from facedown_service.store import presence
from facedown_service.store.contract import (
    CLOCK_GAP_MS,
    DueRows,
    Outbox,
    Outcome,
    OwedRows,
    Receipt,
    Store,
    Stored,
    StoreRefused,
    StoreUnavailable,
    Waker,
    WatchedTable,
    Write,
    counter_name,
)
from facedown_service.store.sqlite import outbox
from facedown_service.store.sqlite.commit import (
    commit,
    first,
    index_rows,
    receipt_value,
    reindex,
    standing_of,
    table_with_code,
)
from facedown_service.store.sqlite.file import damaged, is_damage, open_file
from facedown_service.store.timing import report

LONGEST_LOG = 2**62
TIDY_EVERY_SECONDS = 1
SWEEP_BATCH = {
    "tables": 50,
    "receipts": 1000,
    "counters": 1000,
    "index_rows": 1000,
    "lines": 50,
    "outboxes": 50,
}
SWEEP_STEP_MS = 3_600_000
"""The most that sweeping moves on in a second, so that a clock which is briefly far ahead deletes little."""


class SqliteStore(Store):
    _wake: Waker
    _tidying: asyncio.Task[None]

    def __init__(self, path: Path, clock: Clock, *, may_be_volatile: bool = False) -> None:
        self._path = path
        self._may_be_volatile = may_be_volatile
        self._clock = clock
        self._db: sqlite3.Connection | None = None
        self._damaged = False
        self._sweep_limit = clock.now() + SWEEP_STEP_MS
        self._watched: set[str] = set()
        # Per shard, the last look and the last outage's end. Saved once a second, to spare the disk.
        self._clocks: dict[str, tuple[int, int]] = {}

    def __str__(self) -> str:
        return f"the embedded store at {self._path}"

    @property
    def problem(self) -> str | None:
        return damaged(self._path) if self._damaged else None

    async def open(self, wake: Waker) -> None:
        self._db = open_file(self._path)
        if self._may_be_volatile:
            self._db.execute("PRAGMA synchronous = NORMAL")
        self._wake = wake
        with self._transaction() as db:
            self._clocks = {shard: (look, end) for shard, look, end in db.execute("SELECT * FROM clocks")}
        self._tidying = asyncio.create_task(self._keep_tidy())
        for table_id in self._watched:
            self._announce(table_id)

    async def close(self) -> None:
        if self._db:
            self._tidying.cancel()
            self._tidy()
            self._db.close()
            self._db = None

    async def load(
        self, table_id: str, *, token_hash: bytes = b"", log_after: int = 0, log_limit: int = 0
    ) -> Stored | None:
        with self._transaction() as db:
            row = db.execute(
                "SELECT revision, record, presence FROM tables WHERE id = ? AND expires_at > ?",
                (table_id, self._clock.now()),
            ).fetchone()
            if row is None:
                return None
            revision, record, leases = row
            return Stored(
                revision,
                record,
                standing_of(db, table_id, token_hash),
                presence.latest_ends(leases),
                _entries(db, table_id, log_after, log_limit),
            )

    async def load_records(self, table_ids: Sequence[str]) -> Sequence[bytes | None]:
        query, now = "SELECT record FROM tables WHERE id = ? AND expires_at > ?", self._clock.now()
        with self._transaction() as db:
            return [first(db, query, table_id, now) for table_id in table_ids]

    async def read_index(self, shards: Sequence[str], name: bytes, after: bytes, limit: int) -> list[bytes]:
        with self._transaction() as db:
            return index_rows(db, name, after, limit)

    async def reindex(self, shard: str, rows: Reindex) -> None:
        with self._transaction() as db:
            reindex(db, rows)

    async def backfill_cursor(self) -> bytes | None:
        with self._transaction() as db:
            cursor: bytes | None = first(db, "SELECT cursor FROM backfill")
            return cursor

    async def set_backfill_cursor(self, cursor: bytes | None) -> None:
        with self._transaction() as db:
            if cursor is None:
                db.execute("DELETE FROM backfill")
            else:
                db.execute("UPDATE backfill SET cursor = ?", (cursor,))

    async def list_departed(self, table_id: str) -> Sequence[bytes]:
        query = "SELECT token_hash FROM standings WHERE table_id = ? AND standing != ?"
        with self._transaction() as db:
            return [key for (key,) in db.execute(query, (table_id, Standing.SPECTATOR.value))]

    async def list_outboxes(self, shard: str) -> Sequence[str]:
        with self._transaction() as db:
            return [key for (key,) in db.execute("SELECT key FROM outboxes WHERE shard = ?", (shard,))]

    async def purge(self) -> None:
        """What is deleted is zeroed at once, but the write-ahead log has the pages as they were."""
        while self._tidy():
            pass
        with self._transaction() as db:
            db.commit()
            if first(db, "PRAGMA wal_checkpoint(TRUNCATE)"):
                raise StoreRefused("Another process is reading the data file, as for a backup.", "busy")

    async def find_standing(self, first_id: str, token_hash: bytes) -> tuple[Standing, int] | None:
        query = "SELECT standing, generation FROM line_standings WHERE line = ? AND token_hash = ?"
        with self._transaction() as db:
            found = db.execute(query, (first_id, token_hash)).fetchone()
        return (Standing(found[0]), found[1]) if found else None

    async def find_table(self, join_code: str) -> str | None:
        with self._transaction() as db:
            return table_with_code(db, join_code, self._clock.now())

    async def find_receipt(self, key: str) -> bytes | None:
        with self._transaction() as db:
            return receipt_value(db, key, self._clock.now())

    async def put_receipt(self, receipt: Receipt) -> None:
        row = receipt.key, receipt.value, self._clock.now() + receipt.ttl_ms
        with self._transaction() as db:
            db.execute("REPLACE INTO receipts VALUES (?, ?, ?)", row)

    async def commit(self, writes: Sequence[Write], receipt: Receipt | None = None) -> Outcome:
        with self._transaction() as db:
            outcome = commit(db, writes, receipt, self._clock.now())
        if outcome is Outcome.COMMITTED:
            for write in writes:
                if Erase() in write.effects:
                    self._announce(write.table_id)
                elif write.version:
                    self._announce(write.table_id, write.version.revision)
        return outcome

    def subscribe(self, table_id: str) -> None:
        self._watched.add(table_id)
        self._announce(table_id)

    def unsubscribe(self, table_id: str) -> None:
        self._watched.discard(table_id)

    def shares_changes(self, table_id: str) -> bool:
        return False

    async def renew_leases(
        self, replica: str, leases: Mapping[str, Mapping[str, int]], *, announce: bool = False
    ) -> Mapping[str, WatchedTable]:
        watched = {}
        with self._transaction() as db:
            for table_id, ends in leases.items():
                revision, held = db.execute(
                    "SELECT revision, presence FROM tables WHERE id = ? AND expires_at > ?",
                    (table_id, self._clock.now()),
                ).fetchone() or (None, None)
                if revision and ends:
                    held = presence.with_leases(held, replica, ends)
                    db.execute("UPDATE tables SET presence = ? WHERE id = ?", (held, table_id))
                if revision and announce:
                    self._announce(table_id)
                watched[table_id] = WatchedTable(revision, presence.latest_ends(held))
        return watched

    async def claim_due(self, shard: str, now: int, limit: int, lease_ms: int) -> DueRows:
        queue = "FROM tables WHERE shard = ? AND due_at IS NOT NULL AND expires_at > ?"
        looked_at, outage_ended_at = self._clocks.get(shard, (now, 0))
        with self._transaction() as db:
            if looked_at - now > CLOCK_GAP_MS:
                # The clock has been set back. A row that then comes due early puts itself right.
                for name in ("tables", "outboxes"):
                    db.execute(
                        f"UPDATE {name} SET due_at = ? WHERE shard = ? AND due_at > ?", (now, shard, now)
                    )
            due = db.execute(
                f"SELECT id {queue} AND due_at <= ? ORDER BY due_at, id LIMIT ?",
                (shard, self._clock.now(), now, limit),
            )
            table_ids = [table_id for (table_id,) in due]
            for table_id in table_ids:
                db.execute("UPDATE tables SET due_at = ? WHERE id = ?", (now + lease_ms, table_id))
            next_due_at = first(
                db, f"SELECT due_at {queue} ORDER BY due_at LIMIT 1", shard, self._clock.now()
            )

        if abs(now - looked_at) > CLOCK_GAP_MS:
            looked_at = outage_ended_at = now
        self._clocks[shard] = (max(now, looked_at), outage_ended_at)
        return DueRows(table_ids, next_due_at, outage_ended_at)

    async def postpone(self, table_id: str, until: int) -> None:
        with self._transaction() as db:
            db.execute("UPDATE tables SET due_at = ? WHERE id = ? AND due_at IS NOT NULL", (until, table_id))

    async def drop_due(self, table_id: str) -> None:
        """A table's row goes with it."""

    async def claim_webhooks(self, shard: str, now: int, limit: int, lease_ms: int) -> OwedRows:
        with self._transaction() as db:
            return outbox.claim(db, shard, now, limit, lease_ms)

    async def load_outbox(self, table_id: str, limit: int) -> Outbox | None:
        with self._transaction() as db:
            return outbox.load(db, table_id, limit)

    async def settle_outbox(
        self, table_id: str, lease_end: int, delivered: Sequence[bytes], next_at: int
    ) -> None:
        with self._transaction() as db:
            outbox.settle(db, table_id, lease_end, delivered, next_at)

    async def rewrite_outbox(self, table_id: str, replacements: Mapping[bytes, bytes]) -> None:
        with self._transaction() as db:
            outbox.rewrite(db, table_id, replacements)

    async def count(self, key: str, amount: int, window_ms: int) -> tuple[int, int]:
        key, now = counter_name(key), self._clock.now()
        with self._transaction() as db:
            total, expires_at = db.execute(
                "SELECT total, expires_at FROM counters WHERE key = ? AND expires_at > ?", (key, now)
            ).fetchone() or (0, now + window_ms if amount else now)
            if amount:
                db.execute("REPLACE INTO counters VALUES (?, ?, ?)", (key, total + amount, expires_at))
            return total + amount, expires_at - now

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        if self._db is None:
            raise StoreUnavailable("The embedded store is not open.")
        try:
            with self._db:
                self._db.execute("BEGIN")
                yield self._db
        except sqlite3.OperationalError as error:
            raise StoreRefused(f"The embedded store failed: {error}.", "disk_failure") from error
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            self._damaged = True
            raise StoreRefused(damaged(self._path), "damaged") from None

    def _announce(self, table_id: str, revision: bytes = b"") -> None:
        if self._db and table_id in self._watched:
            asyncio.get_running_loop().call_soon(self._wake, table_id, revision, None)

    async def _keep_tidy(self) -> None:
        while True:
            more_to_sweep = self._tidy()
            if not more_to_sweep:
                self._sweep_limit = min(self._sweep_limit, self._clock.now()) + SWEEP_STEP_MS
            await self._clock.sleep(0 if more_to_sweep else TIDY_EVERY_SECONDS)

    def _tidy(self) -> bool:
        """Saves the clocks and deletes a batch of expired rows. Says whether there may be more."""
        try:
            with self._transaction() as db:
                clocks = [(shard, *clock) for shard, clock in self._clocks.items()]
                db.executemany("REPLACE INTO clocks VALUES (?, ?, ?)", clocks)
                now = min(self._clock.now(), self._sweep_limit)
                return any(_sweep(db, name, batch, now) == batch for name, batch in SWEEP_BATCH.items())
        except StoreRefused as refusal:
            report(refusal)
            return False


def _sweep(db: sqlite3.Connection, name: str, batch: int, now: int) -> int:
    key = "id" if name == "tables" else "key"
    expired = f"SELECT {key} FROM {name} WHERE expires_at <= ? LIMIT ?"
    return db.execute(f"DELETE FROM {name} WHERE {key} IN ({expired})", (now, batch)).rowcount


def _entries(db: sqlite3.Connection, table_id: str, after: int, limit: int) -> list[bytes]:
    rows = db.execute(
        "SELECT entry FROM log WHERE table_id = ? AND number > ? ORDER BY number LIMIT ?",
        (table_id, min(after, LONGEST_LOG), limit),
    )
    return [entry for (entry,) in rows]
