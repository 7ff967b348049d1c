"""The store's methods as Redis commands and scripts."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import assert_never

from msgspec import msgpack

from facedown_service.base.effects import (
    AdmitSpectator,
    Erase,
    InheritStandings,
    RetireCode,
    Revoke,
    Standing,
)
from facedown_service.base.shards import SHARDS, shard_for
from facedown_service.store import presence
from facedown_service.store.contract import (
    CLOCK_GAP_MS,
    DueRows,
    Outcome,
    Receipt,
    Store,
    Stored,
    StoreMisconfigured,
    StoreUnavailable,
    Version,
    Waker,
    WatchedTable,
    Write,
)
from facedown_service.store.redis import scripts
from facedown_service.store.redis.client.failures import Unusable
from facedown_service.store.redis.client.link import Argument
from facedown_service.store.redis.client.router import Router
from facedown_service.store.redis.client.subscriber import Subscriber
from facedown_service.store.redis.client.url import Address, parse_url
from facedown_service.store.redis.keys import Keys

log = logging.getLogger(__name__)

FORMAT = 1
"""Of the key layout. Records carry a format number of their own."""

OUTCOMES = {outcome.value: outcome for outcome in Outcome}


class RedisStore(Store):
    _wake: Waker

    def __init__(self, url: str, *, prefix: str, replicas: int) -> None:
        if "{" in prefix or "}" in prefix:
            raise StoreMisconfigured("The Redis prefix cannot hold { or }, which mark a key's shard.")
        self._url = parse_url(url)
        self._shards = {shard: Keys(prefix, shard) for shard in SHARDS}
        self._subscriber = Subscriber(self._url.access, self._home)
        self._router = Router(
            self._url, replicas, lambda placement: self._subscriber.follow(placement, self._wake)
        )

    def __str__(self) -> str:
        return f"Redis at {self._url}"

    async def open(self, wake: Waker) -> None:
        self._wake = wake
        try:
            await self._router.open()
            await self._check_format()
            for address, shard in self._router.nodes().items():
                await self._check_eviction(address, self._shards[shard])
        except BaseException as error:
            await self.close()
            if isinstance(error, Unusable):
                raise StoreMisconfigured(*error.args) from None
            raise

    async def close(self) -> None:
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

    async def commit(self, writes: Sequence[Write], receipt: Receipt | None = None) -> Outcome:
        write = writes[0]
        home = self._home(write.table_id)
        if write.version and write.expected and not (write.effects or receipt or writes[1:]):
            script, keys, arguments = scripts.ADVANCE, _keys(home, write), _arguments(write, write.version)
        else:
            script, (keys, arguments) = scripts.COMMIT, _general_commit(home, writes, receipt)
        return OUTCOMES[await self._router.run(home, script, (home.due, *keys), *arguments, durable=True)]

    def subscribe(self, table_id: str) -> None:
        self._subscriber.subscribe(table_id)

    def unsubscribe(self, table_id: str) -> None:
        self._subscriber.unsubscribe(table_id)

    async def renew_leases(
        self, replica: str, leases: Mapping[str, Mapping[str, int]], *, announce: bool = False
    ) -> Mapping[str, WatchedTable]:
        if not leases:
            return {}
        home = self._home(next(iter(leases)))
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
        home = self._shards[shard]
        table_ids, next_due_at, outage_ended_at = await self._router.run(
            home,
            scripts.CLAIM_DUE,
            (home.due, home.state),
            now,
            limit,
            now + lease_ms,
            CLOCK_GAP_MS,
            home.table(""),
        )
        return DueRows([table_id.decode() for table_id in table_ids], next_due_at, outage_ended_at)

    async def postpone(self, table_id: str, until: int) -> None:
        home = self._home(table_id)
        await self._router.call(home, (b"ZADD", home.due, b"XX", until, table_id))

    async def count(self, key: str, amount: int, window_ms: int) -> tuple[int, int]:
        home = self._shards[shard_for(key)]
        total, left_ms = await self._router.run(home, scripts.COUNT, (home.counter(key),), amount, window_ms)
        return total, left_ms

    def _home(self, name: str) -> Keys:
        """A name that starts with no shard's letter is looked for, in vain, in the first."""
        return self._shards.get(name[:1].upper()) or self._shards[SHARDS[0]]

    async def _check_format(self) -> None:
        home = self._shards[SHARDS[0]]
        found = await self._router.run(home, scripts.OPEN, (home.state,), FORMAT)
        if found > FORMAT:
            raise Unusable(f"{self} holds format {found}, newer than {FORMAT}. Upgrade Facedown.")

    async def _check_eviction(self, address: Address, home: Keys) -> None:
        # INFO may be denied to this user. CONFIG GET is withheld by most hosts.
        with suppress(StoreUnavailable):
            policy = re.search(rb"maxmemory_policy:(\S+)", await self._router.call(home, ("INFO", "memory")))
            if policy and policy[1] != b"noeviction":
                log.warning(
                    "Redis at %s has maxmemory-policy %s, which can drop tables. Set it to noeviction.",
                    address,
                    policy[1].decode(),
                )


def _span(after: int, limit: int) -> tuple[int, int]:
    """As indexes of a list. A version comes from a client's cursor, so it can be more than Redis takes."""
    first = min(after, 2**62)
    return first, first + limit - 1


def _keys(home: Keys, write: Write) -> list[bytes]:
    return [home.table(write.table_id), home.log(write.table_id), home.code(write.join_code)]


def _arguments(write: Write, version: Version) -> list[Argument]:
    return [
        write.table_id,
        write.expected or b"",
        b"" if write.due_at is None else write.due_at,
        version.number,
        version.revision,
        version.record,
        version.entry,
        version.expires_at,
    ]


NO_VERSION = Version(number=0, revision=b"", record=b"", entry=b"", expires_at=0)


def _general_commit(
    home: Keys, writes: Sequence[Write], receipt: Receipt | None
) -> tuple[list[bytes], list[Argument]]:
    """The keys and arguments of commit.lua, in the order in which it takes them."""
    keys = [home.receipt(receipt.key)] if receipt else []
    arguments: list[Argument] = [1, receipt.ttl_ms, receipt.value] if receipt else [b""]
    for write in writes:
        keys += _keys(home, write)
        arguments += [*_arguments(write, write.version or NO_VERSION), len(write.effects)]
        for effect in write.effects:
            arguments.append(type(effect).__name__)
            match effect:
                case RetireCode(join_code):
                    keys.append(home.code(join_code))
                case Revoke(token_hash):
                    arguments.append(token_hash)
                case AdmitSpectator(token_hash, most):
                    arguments += [token_hash, most]
                case InheritStandings(table_id):
                    keys.append(home.table(table_id))
                case Erase():
                    pass
                case _:
                    assert_never(effect)
    return keys, arguments
