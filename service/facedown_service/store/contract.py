"""What the service asks of a store. Records and log entries are opaque to it.

Times are milliseconds since the epoch, by the caller's clock. A table's id, its join codes and
its receipts' keys each start with the letter of their shard: see `base.shards`.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from enum import Enum

from msgspec import Struct

from facedown_service.base.effects import Effect, Reindex, Standing

CLOCK_GAP_MS = 10_000
"""A due-queue that nobody has looked at for this long has been through an outage."""
LAST_KEY = b"\xff" * 32
"""Above every sort key in the index."""
WHOLE_LOG = 2**31
"""As a limit on entries."""
DELETED = b"deleted."
"""The last entry in the outbox of a table that was erased."""


def counter_name(key: str) -> str:
    """A counter is stored under a hash, since its key may have a user's id or address."""
    return hashlib.sha256(key.encode()).hexdigest()[:32]


class StoreUnavailable(Exception):
    """The store did not answer in time, or cannot take writes now. A write may have taken effect."""


class StoreRefused(StoreUnavailable):
    """The store is there, and will not do this now. `reason` is a label, such as "out_of_memory"."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message, reason)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[0])


class StoreMisconfigured(Exception):
    """The store cannot be used as it is set up. The text is one plain line, with no password."""


class Stored(Struct, frozen=True):
    """One table, read atomically."""

    revision: bytes
    record: bytes
    standing: Standing | None
    """That of the token asked about."""
    presence: Mapping[str, int]
    """Per player id, the latest end of a lease on any replica, past or future."""
    log: Sequence[bytes]


class Version(Struct, frozen=True):
    """A table's next record."""

    number: int | None
    """None for a hidden change, which joins no log. Only a receipt can then show that it was made."""
    revision: bytes
    """Random, and `REVISION_BYTES` long."""
    record: bytes
    entry: bytes
    """Joins the log as entry `number`. It starts with the revision."""
    expires_at: int
    """For all that belongs to the table: record, log, join code, standings and presence."""
    rendered: bytes = b""
    """It is not stored, but goes with the notification if there is room."""


class Receipt(Struct, frozen=True):
    """Remembers a request id, or some other small fact, for a while."""

    key: str
    value: bytes
    ttl_ms: int


class Write(Struct, frozen=True):
    """What a commit does to one table."""

    table_id: str
    expected: bytes | None
    """The revision that must be stored; None if the table must not exist."""
    join_code: str
    """The code in force after the write."""
    due_at: int | None = None
    """The table's row in the due-queue after the write; None for no row."""
    version: Version | None = None
    """None wakes nobody. It is for a receipt alone, a new `due_at`, `AdmitSpectator` or `Erase`."""
    effects: tuple[Effect, ...] = ()


class Outcome(Enum):
    COMMITTED = 0
    CONFLICT = 1
    """A revision was not the expected one, or a new join code or the receipt's key was taken."""
    TOO_MANY_SPECTATORS = 2


class WatchedTable(Struct, frozen=True):
    """What a replica checks of a table that it watches."""

    revision: bytes | None
    """None if the table is gone."""
    presence: Mapping[str, int]


class DueRows(Struct, frozen=True):
    """What one look at a shard's due-queue found."""

    table_ids: Sequence[str]
    next_due_at: int | None
    """The earliest row that is left, leased ones included."""
    outage_ended_at: int
    """The latest look that came over `CLOCK_GAP_MS` from the one before it; 0 if none has."""


class OwedRows(Struct, frozen=True):
    """What one look at a shard's outboxes found."""

    table_ids: Sequence[str]
    next_due_at: int | None
    """The earliest that is left, leased ones included."""
    backlog: int
    """How many of the shard's tables are owed a post."""


class Outbox(Struct, frozen=True):
    """What a table's webhook receiver has yet to be told. It outlasts the table."""

    record: bytes
    """As of the latest entry that was owed."""
    failures: int
    """Since the last delivery."""
    entries: Sequence[bytes]
    """Oldest first, and at least one: log entries, and perhaps `DELETED`."""


class Change(Struct, frozen=True, gc=False):
    """What a commit wrote."""

    replaced: bytes
    """The revision before."""
    record: bytes
    entry: bytes
    rendered: bytes


Waker = Callable[[str, bytes, Change | None], None]
"""Gets a table's id, its new revision or no bytes where anything else may have changed, and perhaps more."""


class Store(ABC):
    """Every method answers, or raises `StoreUnavailable`, within about two seconds.

    Any of them may be cancelled. The store reconnects by itself.
    """

    @property
    @abstractmethod
    def problem(self) -> str | None:
        """Why this replica should get no calls, though the store answers: a wrong clock, a damaged file."""

    @abstractmethod
    async def open(self, wake: Waker) -> None:
        """Raises `StoreMisconfigured`, or `StoreUnavailable`, after which it may be called again."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def load(
        self, table_id: str, *, token_hash: bytes = b"", log_after: int = 0, log_limit: int = 0
    ) -> Stored | None:
        """Reads a table in one round trip, with up to `log_limit` entries after version `log_after`."""

    @abstractmethod
    async def load_records(self, table_ids: Sequence[str]) -> Sequence[bytes | None]: ...

    @abstractmethod
    async def read_index(self, shards: Sequence[str], name: bytes, after: bytes, limit: int) -> list[bytes]:
        """A list's first rows above `name + after`, in order. It has none outside these shards.

        A row is swept within seconds of its time.
        """

    @abstractmethod
    async def reindex(self, shard: str, rows: Reindex) -> None:
        """Without a commit, for rows that no record accounts for."""

    @abstractmethod
    async def backfill_cursor(self) -> bytes | None:
        """Empty at first in a store that an earlier release has used, and None in any other."""

    @abstractmethod
    async def set_backfill_cursor(self, cursor: bytes | None) -> None:
        """Once it is None, it stays so."""

    @abstractmethod
    async def list_departed(self, table_id: str) -> Sequence[bytes]:
        """The keys whose standing at a table is not that of a spectator."""

    @abstractmethod
    async def list_outboxes(self, shard: str) -> Sequence[str]: ...

    @abstractmethod
    async def purge(self) -> None:
        """Rids the store's own files of the records and entries that have been deleted or replaced."""

    @abstractmethod
    async def find_standing(self, first_id: str, token_hash: bytes) -> tuple[Standing, int] | None:
        """In a line of rematches, with the generation that it is from."""

    @abstractmethod
    async def find_table(self, join_code: str) -> str | None: ...

    @abstractmethod
    async def find_receipt(self, key: str) -> bytes | None: ...

    @abstractmethod
    async def put_receipt(self, receipt: Receipt) -> None:
        """Apart from any commit, and in the place of any other with its key."""

    @abstractmethod
    async def commit(self, writes: Sequence[Write], receipt: Receipt | None = None) -> Outcome:
        """Makes all the writes, which share a shard, or none, in one round trip.

        Sent again after a lost reply, a commit recognises its own success, even if others have
        built on it since.
        """

    @abstractmethod
    def subscribe(self, table_id: str) -> None:
        """Starts waking for other replicas' commits, and perhaps for this one's.

        It also wakes, with no revision, each time the subscription comes into force, at first
        and after a lost connection: whatever happened before then was missed.
        """

    @abstractmethod
    def unsubscribe(self, table_id: str) -> None: ...

    @abstractmethod
    def shares_changes(self, table_id: str) -> bool:
        """Whether the last commit that this replica heard of there went, whole, to other replicas."""

    @abstractmethod
    async def renew_leases(
        self, replica: str, leases: Mapping[str, Mapping[str, int]], *, announce: bool = False
    ) -> Mapping[str, WatchedTable]:
        """Sets when this replica's leases end, by table and player id, for tables of one shard.

        A table may come with no leases, just to be checked. Nothing is written for one that is
        gone. `announce` wakes the tables' watchers.
        """

    @abstractmethod
    async def claim_due(self, shard: str, now: int, limit: int, lease_ms: int) -> DueRows:
        """Takes the earliest rows that are due, and moves them to `now + lease_ms`.

        A commit then moves or removes each row, or `drop_due` does.
        """

    @abstractmethod
    async def postpone(self, table_id: str, until: int) -> None:
        """Moves a table's row in the due-queue, if it has one."""

    @abstractmethod
    async def drop_due(self, table_id: str) -> None:
        """Removes a table's row in the due-queue, if the table is gone."""

    @abstractmethod
    async def claim_webhooks(self, shard: str, now: int, limit: int, lease_ms: int) -> OwedRows:
        """Takes the earliest outboxes that are due, and moves them to `now + lease_ms`. Commits do not."""

    @abstractmethod
    async def load_outbox(self, table_id: str, limit: int) -> Outbox | None:
        """None if it has been delivered or has expired. Settle it all the same."""

    @abstractmethod
    async def settle_outbox(
        self, table_id: str, lease_end: int, delivered: Sequence[bytes], next_at: int
    ) -> None:
        """Drops the first entries, if they still have these revisions. With none, counts a failure.

        An empty outbox is removed. Any other comes due at `next_at`, unless another has leased it since.
        """

    @abstractmethod
    async def rewrite_outbox(self, table_id: str, replacements: Mapping[bytes, bytes]) -> None:
        """Where the outbox's record or an entry is still one of these keys, it becomes that key's value.

        It is for what `RewriteLog` cannot reach: the record, hidden changes, and all of a deleted table's.
        An entry must keep its revision.
        """

    @abstractmethod
    async def count(self, key: str, amount: int, window_ms: int) -> tuple[int, int]:
        """Adds to a counter whose window opens with its first hit; an amount of 0 only reads.

        Returns the total and the milliseconds left. The key may be any text.
        """
