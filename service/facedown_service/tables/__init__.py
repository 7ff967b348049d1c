"""The use cases: what each RPC does, whatever the transport and the store."""

import asyncio
import re
from collections.abc import Callable
from typing import Any

from facedown_service.config import Config
from facedown_service.store.contract import Store
from facedown_service.tables.commands import Commands
from facedown_service.tables.door import Door
from facedown_service.tables.feeds import Feeds
from facedown_service.tables.queries import Queries
from facedown_service.tables.repository import Repository
from facedown_service.tables.scheduler import Scheduler


class Tables:
    def __init__(self, store: Store, config: Config) -> None:
        repository = Repository(store)
        self.feeds = Feeds(store, repository, config.limits)
        self._scheduler = Scheduler(store, repository)
        repository.listeners += [self.feeds, self._scheduler]
        self._commands = Commands(repository, Door(store, config), config)
        self._queries = Queries(repository, self.feeds)

    def use_case(self, rpc: str) -> Callable[..., Any]:
        """The method that serves an RPC: `get_view` for GetView."""
        name = re.sub("(?<=.)(?=[A-Z])", "_", rpc).lower()
        method: Callable[..., Any] = getattr(self._commands, name, None) or getattr(self._queries, name)
        return method

    async def run(self) -> None:
        """Keeps the clock, the bots and presence going, until cancelled."""
        await asyncio.gather(self._scheduler.run(), self.feeds.run())
