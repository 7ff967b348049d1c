"""What a whole run leaves in the logs, the metrics and the store."""

import json
import re
from types import SimpleNamespace
from uuid import UUID, uuid4

from prometheus_client.parser import text_string_to_metric_families

from facedown.criminaldance.v1 import criminal_dance_pb2
from facedown.whiterose.v1 import white_rose_pb2
from facedown_service import __version__
from tests.support.people import connected, is_over, outcomes
from tests.support.redis import redis_server
from tests.support.servers import serve
from tests.support.transports import http_client

API_KEY, PASSWORD = "an-api-key", "a-redis-password"


async def play_both_games(server):
    run = SimpleNamespace(tables=[], credentials=[API_KEY, PASSWORD], secrets=["A secret line"])
    for game, transport in [("criminal_dance", "grpc"), ("white_rose", "rest")]:
        async with connected(server, transport) as api, http_client(server) as http:
            request_id = str(uuid4())
            fields = {"settings": {game: {}, "bot_delay": {}}, "player_name": "Ada", "request_id": request_id}
            host = api.person(await api.call("CreateTable", API_KEY, **fields))
            spectator = await api.spectate(host)
            for _ in range(4):
                await host.call("AddBot")
            await host.call("StartGame")
            await host.call("Say", text=run.secrets[0])
            await outcomes(host.call("Act", decision_id="?", choice_key="play:culprit"))
            async with http.stream("GET", f"/v1/tables/{host.table_id}:watch?access_token={host.token}"):
                await host.call("SetAutopilot", enabled=True)
                await host.until(is_over)
            await http.get(f"/nowhere?access_token={host.token}")
            run.tables.append(host.table_id)
            run.credentials += [host.token, spectator.token, request_id, UUID(request_id).hex]
            run.secrets += [host.join_code, (await host.call("GetReplay")).replay.seed]
    return run


async def test_a_run_is_counted_and_logged_and_leaves_no_secret():
    with (
        redis_server(password=PASSWORD) as redis,
        serve("--redis", redis.url, "--api-key", API_KEY, "--log-level", "debug") as server,
    ):
        run = await play_both_games(server)
        async with http_client(server) as http:
            exported = (await http.get("/metrics")).text
        assert server.stop() == 0
        log = server.log()
        stored = b"".join(path.read_bytes() for path in redis.folder.rglob("*.aof"))
        lasting = [key for key in redis.client.scan_iter() if redis.client.ttl(key) < 0]

    lines = [json.loads(line) for line in log.splitlines()]
    for table_id in run.tables:
        story = [line["message"] for line in lines if line.get("table") == table_id]
        assert story == ["Table created", "Game started", "Game finished"]
        assert table_id not in exported and table_id.encode() in stored
    cards = {
        name.removeprefix("CARD_") for name in [*criminal_dance_pb2.Card.keys(), *white_rose_pb2.Card.keys()]
    }
    assert not re.search(rf"\b({'|'.join(cards)})\b|CARD_|access_token", log, re.IGNORECASE)
    assert not [secret for secret in run.credentials + run.secrets if secret in log + exported]
    assert not [secret for secret in run.credentials if secret.encode() in stored]
    # These are one to a shard, and the index's rows are swept.
    assert {key.rpartition(b":")[2] for key in lasting} <= {b"shard", b"index", b"index-expiry"}

    samples = [sample for family in text_string_to_metric_families(exported) for sample in family.samples]

    def total(name, **labels):
        return sum(
            s.value for s in samples if s.name == f"facedown_{name}" and labels.items() <= s.labels.items()
        )

    assert total("games_started_total") == total("games_finished_total") == 2
    assert (
        total("calls_total", method="AddBot", code="OK") == total("call_seconds_count", method="AddBot") == 8
    )
    assert total("calls_total", method="Act", code="FAILED_PRECONDITION") == 2
    assert total("store_up") == total("build_info", version=__version__) == 1
    for measured in ("store_seconds_count", "due_lag_seconds_count", "event_loop_lag_seconds_count"):
        assert total(measured) > 0
