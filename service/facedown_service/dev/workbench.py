"""Serves a game, and after each save serves it anew, on the same ports and with the same tables."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from msgspec import json

from facedown_engine import Catalog, GameUnavailable
from facedown_engine.plugin import PluginGame
from facedown_engine.plugin.guard import time_limit
from facedown_engine.plugin.importing import forget_files
from facedown_engine.plugin.loading import CannotLoad, load
from facedown_service.base.clock import Clock
from facedown_service.base.config import Config
from facedown_service.dev.mistakes import Mistake, MistakesInPlay
from facedown_service.dev.ports import reserved_port
from facedown_service.dev.tables import Carried, carry
from facedown_service.server import running

POLL_SECONDS = 0.1
WATCHED = ("*.py", "*.toml", "*/*.py")
"""In the game's folder."""


@asynccontextmanager
async def workbench(
    file: Path, http_port: int, grpc_port: int, say: Callable[[str], None]
) -> AsyncIterator["Workbench"]:
    """It listens on loopback, even if the game cannot be loaded yet."""
    async with AsyncExitStack() as stack:
        stack.enter_context(time_limit())
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="facedown-dev-")))
        config = Config(
            http_port=stack.enter_context(reserved_port(Config.host, http_port)),
            grpc_port=stack.enter_context(reserved_port(Config.host, grpc_port)),
            sandbox=True,
        )
        bench = Workbench(file, config, folder, say)
        log, handler = logging.getLogger("facedown_service"), MistakesInPlay(bench.report)
        log.addHandler(handler)
        stack.callback(log.removeHandler, handler)
        stack.push_async_callback(bench.stop)
        await bench.reload()
        yield bench


class Workbench:
    def __init__(self, file: Path, config: Config, folder: Path, say: Callable[[str], None]) -> None:
        self._file, self._folder, self._say = file, folder, say
        self.config = replace(config, dev_status=self._status)
        self._server = AsyncExitStack()
        self._games = Catalog([])
        self._data_file = self._new_data_file()
        self._carried: dict[str, Carried] = {}
        self._mistake: Mistake | None = None
        self._saved = self._times_saved()

    async def follow(self) -> None:
        """Reloads after each save, until it is cancelled."""
        last_seen = self._saved
        while True:
            await asyncio.sleep(POLL_SECONDS)
            seen = self._times_saved()
            if self._saved != seen == last_seen:  # An editor may save in several writes.
                self._saved = seen
                await self.reload()
            last_seen = seen

    async def reload(self) -> None:
        """If the new code fails, the old goes on, with its tables as they were."""
        await self.stop()
        self._mistake = None
        try:
            forget_files()
            await self._change_to(load(str(self._file))[0])
        except CannotLoad as error:
            self.report(Mistake.of(f"{self._file.name} cannot be loaded", error))
        except GameUnavailable as error:
            self.report(Mistake.of("The new code fails on the answers so far", error))
        self.config = replace(self.config, data_file=self._data_file)
        await self._server.enter_async_context(running(self.config, self._games, Clock()))

    async def stop(self) -> None:
        await self._server.aclose()

    def report(self, mistake: Mistake) -> None:
        if mistake != self._mistake:  # A bot meets the same one again and again.
            self._mistake = mistake
            self._say(str(mistake))

    async def _change_to(self, game: PluginGame) -> None:
        unwanted = data_file = self._new_data_file()
        try:
            self._carried = await carry(self._data_file, self._games, data_file, game, self._carried)
            unwanted, self._data_file, self._games = self._data_file, data_file, Catalog([game])
        finally:
            unwanted.unlink(missing_ok=True)
        self._say(" ".join([f"Loaded {game.id}.", *filter(None, self._notes().values())]))

    def _new_data_file(self) -> Path:
        return self._folder / f"{uuid4().hex}.db"

    def _times_saved(self) -> dict[Path, int]:
        times = {}
        for file in (file for pattern in WATCHED for file in self._file.parent.glob(pattern)):
            with suppress(OSError):  # It may be gone again.
                times[file] = file.stat().st_mtime_ns
        return times

    def _notes(self) -> dict[str, str]:
        return {table_id: carried.note for table_id, carried in self._carried.items()}

    def _status(self) -> bytes:
        """`build` changes whenever other code is served."""
        return json.encode({"build": self._data_file.stem, "mistake": self._mistake, "notes": self._notes()})
