"""The floor: a bare grpc.aio server that answers the driver with canned messages of a given size.

Usage: python -m bench.floor UPDATE_BYTES
"""

import asyncio
import sys
from collections import defaultdict
from itertools import count
from typing import Any

import grpc
import uvloop

from facedown.v1 import table_pb2
from facedown.v1 import table_service_pb2 as api

DEALT_AT, ACTIONS_PER_MATCH = 6, 98
"""About the mean for five players who pick at random."""


def _canned(version: int, size: int) -> bytes:
    message = api.WatchTableResponse()
    over = version == DEALT_AT + ACTIONS_PER_MATCH
    message.view.table.version = version
    message.view.table.status = table_pb2.TABLE_STATUS_FINISHED if over else table_pb2.TABLE_STATUS_PLAYING
    message.view.you.decision.id = "decision"
    message.view.you.decision.choices.add(key="play:alibi")
    message.cursor = "x" * (size - message.ByteSize() - 3)
    return message.SerializeToString()


async def serve(size: int) -> None:
    updates = [_canned(version, size) for version in range(DEALT_AT + ACTIONS_PER_MATCH + 1)]
    table_ids = map(str, count())
    versions: dict[str, int] = defaultdict(lambda: DEALT_AT)
    watchers: dict[str, list[asyncio.Queue[bytes]]] = defaultdict(list)

    async def enter(data: bytes, context: Any) -> bytes:
        reply = api.CreateTableResponse(token="token")
        reply.view.table.id = reply.view.you.join_code = next(table_ids)
        return reply.SerializeToString()

    async def act(data: bytes, context: Any) -> bytes:
        table_id = api.ActRequest.FromString(data).table_id
        versions[table_id] += 1
        for queue in watchers[table_id]:
            queue.put_nowait(updates[versions[table_id]])
        return updates[versions[table_id]]

    async def watch(data: bytes, context: Any) -> None:
        queue: asyncio.Queue[bytes] = asyncio.Queue()
        watchers[api.WatchTableRequest.FromString(data).table_id].append(queue)
        await context.write(updates[DEALT_AT])
        while True:
            await context.write(await queue.get())

    handlers: dict[str, Any] = dict.fromkeys(
        ("CreateTable", "JoinTable", "StartGame"), grpc.unary_unary_rpc_method_handler(enter)
    )
    handlers["Act"] = grpc.unary_unary_rpc_method_handler(act)
    handlers["WatchTable"] = grpc.unary_stream_rpc_method_handler(watch)
    server = grpc.aio.server(options=[("grpc.http2.bdp_probe", 0)])
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler("facedown.v1.TableService", handlers)]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print("PORT", port, flush=True)
    await server.wait_for_termination()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1])))
