"""What a dead webhook receiver costs the game: many tables owed a post, against as many that are not."""

import argparse
import asyncio
import base64
import os
import re
import socket
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL
from urllib.request import urlopen

import uvloop

from bench import processes
from bench.load import Figures, Load
from bench.processes import Process
from facedown.v1 import table_pb2
from facedown_client import Client

AT_ONCE = 50
ADMIN_KEY = os.urandom(24).hex()


@contextmanager
def dead_receiver(*, hangs: bool) -> Iterator[None]:
    """Servers that are started meanwhile post to a port that never answers, or that refuses connections."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if hangs:
            port.listen(4096)
        os.environ["FACEDOWN_WEBHOOK_URL"] = f"http://127.0.0.1:{port.getsockname()[1]}/"
        os.environ["FACEDOWN_WEBHOOK_SECRET"] = f"whsec_{base64.b64encode(os.urandom(32)).decode()}"
        os.environ["FACEDOWN_ADMIN_KEY"] = ADMIN_KEY
        yield


async def deal(server: Process, count: int, settings: table_pb2.Settings) -> None:
    async def deal_one(client: Client) -> None:
        host = await client.as_admin().create_table("criminal_dance", settings=settings)
        join_code = (await host.get_view()).view.you.join_code
        for seat in range(1, 6):
            await client.join_table(join_code, f"Player {seat}")
        await host.start_game()

    async with Client(server.addresses["grpc"], admin_key=ADMIN_KEY) as client:
        for dealt in range(0, count, AT_ONCE):
            await asyncio.gather(*(deal_one(client) for _ in range(min(AT_ONCE, count - dealt))))


def measure(store: Process, load: Load) -> Figures:
    with processes.facedown(store) as server:
        figures = load.run([server], store)
        with urlopen(f"http://{server.addresses['rest']}/metrics") as reply:
            figures["owed"] = _number("\nfacedown_webhook_backlog", reply.read().decode())
        figures["mb"] = _number("VmRSS:", Path(f"/proc/{server.pid}/status").read_text()) / 1024
    return figures


def _number(label: str, text: str) -> float:
    return float(re.findall(rf"{label}\s+([\d.]+)", text)[0])


def compare(owed: Process, clear: Process, load: Load, rounds: int) -> str:
    pairs = [(measure(owed, load), measure(clear, load)) for _ in range(rounds)]
    server, store = (
        statistics.median(a[cost] / b[cost] for a, b in pairs) for cost in ("server_us", "redis_us")
    )
    more_mb = statistics.median(a["mb"] - b["mb"] for a, b in pairs)
    return (
        f"{min(a['owed'] for a, _ in pairs):,.0f} tables owed: an action costs the server ×{server:.2f} "
        f"and Redis ×{store:.2f}, and the server's memory differs by {more_mb:+.1f} MB."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=10, help="of a round; a hanging post takes 10")
    arguments = parser.parse_args()
    load = Load(wire="rest", seconds=arguments.seconds)
    dearest = table_pb2.Settings(webhooks=table_pb2.Webhooks(language="en", whispers=True))
    with processes.redis() as owed, processes.redis() as clear:
        for store, settings in ((owed, dearest), (clear, table_pb2.Settings())):
            # An admin's changes are logged at any level, and would bury the results.
            with dead_receiver(hangs=False), processes.facedown(store, stderr=DEVNULL) as server:
                uvloop.run(deal(server, arguments.tables, settings))
        for does, hangs in (("refuses", False), ("hangs", True)):
            with dead_receiver(hangs=hangs):
                print(f"A receiver that {does}, {compare(owed, clear, load, arguments.rounds)}", flush=True)


if __name__ == "__main__":
    main()
