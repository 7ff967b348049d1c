"""A replica in the test's own process, so that the test can hand it a clock and games."""

import tempfile
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

from facedown_engine import GAMES
from facedown_service.base.clock import Clock
from facedown_service.base.config import Config
from facedown_service.server import running
from tests.support.people import connected


@asynccontextmanager
async def in_process(*, clock=None, games=GAMES, transport="grpc", **config):
    """Yields an `Api`. Without `redis_url` or `data_file`, its store is a new SQLite file."""
    with ExitStack() as stack:
        if not {"redis_url", "data_file"} & config.keys():
            config["data_file"] = Path(stack.enter_context(tempfile.TemporaryDirectory()), "tables.db")
        settings = Config(**{"grpc_port": 0, "http_port": 0, "sandbox": True} | config)
        async with running(settings, games, clock or Clock()) as server:
            where = SimpleNamespace(
                grpc=f"127.0.0.1:{server.grpc_port}", http=f"http://127.0.0.1:{server.http_port}"
            )
            async with connected(where, transport) as api:
                yield api
