"""The store's methods as Redis commands and scripts."""

import asyncio
import logging
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, cycle

from msgspec import msgpack

from facedown_service.base import metrics
from facedown_service.base.effects import (
    REVISION_BYTES,
    Reindex,
    Standing,
)
from facedown_service.base.shards import SHARDS, shard_for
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
    StoreMisconfigured,
    StoreRefused,
    StoreUnavailable,
    Waker,
    WatchedTable,
    Write,
    counter_name,
)
from facedown_service.store.redis import scripts
from facedown_service.store.redis.client.failures import Unusable
from facedown_service.store.redis.client.router import Router
from facedown_service.store.redis.client.subscriber import Subscriber
from facedown_service.store.redis.client.url import parse_url
from facedown_service.store.redis.commit import index_changes, index_range, script_for
from facedown_service.store.redis.keys import TAGS, Keys
from facedown_service.store.redis.skew import Skew, steady_ms
from facedown_service.store.redis.volatility import risks_of

log = logging.getLogger(__name__)

FORMAT = max(TAGS)
"""Of the key layout. Records carry a format number of their own."""
CHECK_EVERY_SECONDS = 2
CHECKS_PER_LOOK_AT_RISKS = 30

OUTCOMES = {outcome.value: outcome for outcome in Outcome}


class RedisStore(Store):
    _wake: Waker

    def __init__(self, url: str, *, prefix: str, standbys: int, may_be_volatile: bool = False) -> None:
        if "{" in prefix or "}" in prefix:
            raise StoreMisconfigured("The Redis prefix cannot hold { or }, which mark a key's shard.")
        self._url = parse_url(url)
        self._prefix = prefix
        self._root = Keys(prefix, SHARDS[0])
        """Its `state` is about the whole store, and has the same key in every layout."""
        self._standbys = standbys
        self._may_be_volatile = may_be_volatile
        self._risks: list[str] = []
        self._use_layout(FORMAT)
        self._found_layout = self._layout
        self._skew = Skew()
        self._checking: asyncio.Task[None] | None = None
        self._subscriber = Subscriber(self._url.access, self._home)
        tags = [tag for layout in TAGS.values() for tag in layout.values()]
        self._router = Router(
            self._url, tags, standbys, lambda placement: self._subscriber.follow(placement, self._wake)
        )

    def __str__(self) -> str:
        return f"Redis at {self._url}"

    @property
    def problem(self) -> str | None:
        if self._found_layout != self._layout:
            return f"{self} was emptied, and now has another key layout. Restart this replica."
        return self._skew.problem

    async def open(self, wake: Waker) -> None:
        self._wake = wake
        try:
            await self._router.open()
            is_new, risks = await self._is_new(), await self._find_risks()
            if is_new and risks:
                raise Unusable(f"{' '.join(risks)} Or pass --redis-volatile, if tables may be lost.")
            await self._check_layout_and_clock()
            if self._found_layout > FORMAT:
                found = self._found_layout
                raise Unusable(f"{self} holds format {found}, newer than {FORMAT}. Upgrade Facedown.")
            self._use_layout(self._found_layout)
            if self._standbys:
                await self._require_wait()
            self._report(risks)
        except BaseException as error:
            await self.close()
            if isinstance(error, Unusable):
                raise StoreMisconfigured(str(error)) from None
            raise
        self._checking = asyncio.create_task(self._keep_checking())

    async def close(self) -> None:
        if self._checking:
            self._checking.cancel()
        await self._router.close()
        await self._subscriber.close()

    async def load(
        self, table_id: str, *, token_hash: bytes = b"", log_after: int = 0, log_limit: int = 0
    ) -> Stored | None:
        home = self._home(table_id)
        keys = (home.table(table_id), home.log(table_id))
        span = _span(log_after, log_limit) if log_limit > 0 else ()
        revision, record, standing, leases, entries = await self._router.run(
            home, scripts.LOAD, keys, token_hash, *span, durable=True
        )
        if revision is None:
            return None
        return Stored(
            revision, record, Standing(standing) if standing else None, presence.latest_ends(leases), entries
        )

    async def find_table(self, join_code: str) -> str | None:
        home = self._home(join_code)
        table_id: bytes | None = await self._router.run(home, scripts.FIND, (home.code(join_code),))
        return table_id.decode() if table_id else None

    async def find_receipt(self, key: str) -> bytes | None:
        home = self._home(key)
        value: bytes | None = await self._router.run(home, scripts.FIND, (home.receipt(key),), durable=True)
        return value

    async def put_receipt(self, receipt: Receipt) -> None:
        home = self._home(receipt.key)
        await self._router.call(
            home, (b"SET", home.receipt(receipt.key), receipt.value, b"PX", receipt.ttl_ms)
        )

    async def load_records(self, table_ids: Sequence[str]) -> Sequence[bytes | None]:
        def record(table_id: str) -> Awaitable[bytes | None]:
            home = self._home(table_id)
            return self._router.call(home, (b"HGET", home.table(table_id), b"record"), durable=True)

        return await asyncio.gather(*map(record, table_ids))

    async def read_index(self, shards: Sequence[str], name: bytes, after: bytes, limit: int) -> list[bytes]:
        homes = [self._shards[shard] for shard in shards]
        # Rows spread evenly, so a shard seldom has more than this in one page.
        share = min(limit, 2 * limit // len(homes) + 5)
        for count in (share, limit):
            span = (*index_range(name, after), b"BYLEX", b"LIMIT", 0, count)
            found = await asyncio.gather(*(self._router.call(h, (b"ZRANGE", h.index, *span)) for h in homes))
            page = sorted(chain.from_iterable(found))[:limit]
            if count == limit or all(len(rows) < count or rows[-1] > page[-1] for rows in found):
                break
        return page

    async def reindex(self, shard: str, rows: Reindex) -> None:
        home = self._shards[shard]
        keys = home.index, home.index_expiry
        await self._router.run(home, scripts.REINDEX, keys, *index_changes(rows), durable=True)

    async def backfill_cursor(self) -> bytes | None:
        root = self._root
        is_over, cursor = await self._router.call(root, (b"HMGET", root.state, b"backfilled", b"backfill"))
        return None if is_over else cursor or b""

    async def set_backfill_cursor(self, cursor: bytes | None) -> None:
        field = (b"backfilled", b"1") if cursor is None else (b"backfill", cursor)
        await self._router.call(self._root, (b"HSET", self._root.state, *field))

    async def list_departed(self, table_id: str) -> Sequence[bytes]:
        home = self._home(table_id)
        fields = await self._router.call(home, (b"HGETALL", home.table(table_id)))
        return [
            name.removeprefix(b"token:")
            for name, value in zip(fields[::2], fields[1::2], strict=True)
            if name.startswith(b"token:") and Standing(value) is not Standing.SPECTATOR
        ]

    async def list_outboxes(self, shard: str) -> Sequence[str]:
        home = self._shards[shard]
        return [
            table_id.decode() for table_id in await self._router.call(home, (b"ZRANGE", home.owed, 0, -1))
        ]

    async def purge(self) -> None:
        """Redis's files are its operator's to rewrite."""

    async def find_standing(self, first_id: str, token_hash: bytes) -> tuple[Standing, int] | None:
        home = self._home(first_id)
        found = await self._router.run(home, scripts.FIND_STANDING, (home.line(first_id),), token_hash)
        return (Standing(found[:1]), int(found[1:])) if found else None

    async def commit(self, writes: Sequence[Write], receipt: Receipt | None = None) -> Outcome:
        self._require_usable()
        home = self._home(writes[0].table_id)
        script, keys, arguments = script_for(
            home, writes, receipt, self._subscriber.hears(writes[0].table_id)
        )
        return OUTCOMES[await self._router.run(home, script, keys, *arguments, durable=True)]

    def subscribe(self, table_id: str) -> None:
        self._subscriber.subscribe(table_id)

    def unsubscribe(self, table_id: str) -> None:
        self._subscriber.unsubscribe(table_id)

    def shares_changes(self, table_id: str) -> bool:
        return self._subscriber.gets_changes(table_id)

    async def renew_leases(
        self, replica: str, leases: Mapping[str, Mapping[str, int]], *, announce: bool = False
    ) -> Mapping[str, WatchedTable]:
        if not leases:
            return {}
        home = self._home(next(iter(leases)))
        if self.problem:
            leases = {table_id: {} for table_id in leases}
        watched = await self._router.run(
            home,
            scripts.RENEW_LEASES,
            [home.table(table_id) for table_id in leases],
            replica,
            msgpack.encode([dict(ends) for ends in leases.values()]),
            presence.FORGET_AFTER_MS,
            int(announce),
        )
        return {
            table_id: WatchedTable(revision, presence.latest_ends(held))
            for table_id, (revision, held) in zip(leases, watched, strict=True)
        }

    async def claim_due(self, shard: str, now: int, limit: int, lease_ms: int) -> DueRows:
        self._require_usable()
        home = self._shards[shard]
        keys = home.due, home.state, home.index, home.index_expiry
        table_ids, next_due_at, outage_ended_at = await self._router.run(
            home, scripts.CLAIM_DUE, keys, now, limit, now + lease_ms, CLOCK_GAP_MS
        )
        return DueRows([table_id.decode() for table_id in table_ids], next_due_at, outage_ended_at)

    async def postpone(self, table_id: str, until: int) -> None:
        self._require_usable()
        home = self._home(table_id)
        await self._router.call(home, (b"ZADD", home.due, b"XX", until, table_id))

    async def drop_due(self, table_id: str) -> None:
        home = self._home(table_id)
        await self._router.run(home, scripts.DROP_DUE, (home.due, home.table(table_id)), table_id)

    async def claim_webhooks(self, shard: str, now: int, limit: int, lease_ms: int) -> OwedRows:
        self._require_usable()
        home = self._shards[shard]
        table_ids, next_due_at, backlog = await self._router.run(
            home, scripts.CLAIM_WEBHOOKS, (home.owed,), now, limit, now + lease_ms
        )
        return OwedRows([table_id.decode() for table_id in table_ids], next_due_at, backlog)

    async def load_outbox(self, table_id: str, limit: int) -> Outbox | None:
        home = self._home(table_id)
        record, failures, entries = await self._router.run(
            home, scripts.LOAD_OUTBOX, home.outbox(table_id), limit, durable=True
        )
        return Outbox(record, int(failures or 0), entries) if record and entries else None

    async def settle_outbox(
        self, table_id: str, lease_end: int, delivered: Sequence[bytes], next_at: int
    ) -> None:
        self._require_usable()
        home, last = self._home(table_id), delivered[-1][:REVISION_BYTES] if delivered else b""
        keys = home.owed, *home.outbox(table_id)
        await self._router.run(
            home, scripts.SETTLE_OUTBOX, keys, table_id, lease_end, next_at, len(delivered), last
        )

    async def rewrite_outbox(self, table_id: str, replacements: Mapping[bytes, bytes]) -> None:
        self._require_usable()
        home, pairs = self._home(table_id), [part for pair in replacements.items() for part in pair]
        await self._router.run(home, scripts.REWRITE_OUTBOX, home.outbox(table_id), *pairs)

    async def count(self, key: str, amount: int, window_ms: int) -> tuple[int, int]:
        home = self._shards[shard_for(key)]
        counter = home.counter(counter_name(key))
        total, left_ms = await self._router.run(home, scripts.COUNT, (counter,), amount, window_ms)
        return total, left_ms

    def _home(self, name: str) -> Keys:
        """A name that starts with no shard's letter is looked for, in vain, in the first."""
        return self._shards.get(name[:1].upper()) or self._shards[SHARDS[0]]

    def _use_layout(self, layout: int) -> None:
        self._layout = layout
        self._shards = {shard: Keys(self._prefix, tag) for shard, tag in TAGS[layout].items()}

    def _require_usable(self) -> None:
        if problem := self.problem:
            raise StoreRefused(
                problem, "wrong_clock" if self._found_layout == self._layout else "wrong_layout"
            )

    async def _check_layout_and_clock(self) -> None:
        home, asked_at = self._root, steady_ms()
        keys = home.state, home.clock
        self._found_layout, redis_time = await self._router.run(home, scripts.OPEN, keys, self._layout)
        self._skew.sample(redis_time, asked_at)

    async def _keep_checking(self) -> None:
        for checks_left in cycle(reversed(range(CHECKS_PER_LOOK_AT_RISKS))):
            await asyncio.sleep(CHECK_EVERY_SECONDS)
            with suppress(StoreUnavailable):
                await self._check_layout_and_clock()
                if not checks_left:
                    self._report(await self._find_risks())

    async def _require_wait(self) -> None:
        for tag in self._router.nodes().values():
            try:
                await self._router.call(Keys(self._prefix, tag), ("WAIT", 0, 1))
            except StoreRefused as refusal:
                raise Unusable(f"--redis-wait needs the WAIT command. {refusal}") from None

    async def _is_new(self) -> bool:
        return not await self._router.call(self._root, ("EXISTS", self._root.state))

    async def _find_risks(self) -> list[str]:
        if self._may_be_volatile:
            return []
        risks = []
        for address, tag in self._router.nodes().items():
            with suppress(StoreRefused, Unusable):  # INFO may be denied to this user.
                risks += risks_of(address, await self._router.call(Keys(self._prefix, tag), ("INFO",)))
        return risks

    def _report(self, risks: list[str]) -> None:
        for risk in risks:
            if risk not in self._risks:
                log.warning("%s", risk)
        self._risks = risks
        metrics.STORE_VOLATILE.set(bool(risks))


def _span(after: int, limit: int) -> tuple[int, int]:
    """As indexes of a list. A version comes from a client's cursor, so it can be more than Redis takes."""
    first = min(after, 2**62)
    return first, first + limit - 1
