"""Server-Sent Events, and what every kind of stream owes a slow or absent client."""

import asyncio
import base64
import gc
import json
import re
import struct

import pytest

from facedown.v1.table_service_pb2 import WatchTableRequest, WatchTableResponse
from facedown_service.base.errors import ApiError, Reason
from facedown_service.transports.http import connection, server
from tests.service.transports.http.scripted import Scripted, until
from tests.support.transports import TRANSPORTS, Refused, sse_events

WATCH = "/v1/tables/t:watch"
CONNECT_WATCH = "/facedown.v1.TableService/WatchTable"
RAW_WATCHES = {
    "sse": f"GET {WATCH} HTTP/1.1\r\n\r\n".encode(),
    "connect": f"POST {CONNECT_WATCH} HTTP/1.1\r\ncontent-type: application/connect+proto\r\n".encode()
    + b"content-length: 5\r\n\r\n\0\0\0\0\0",
}
raw_watches = pytest.mark.parametrize("watch", RAW_WATCHES.values(), ids=RAW_WATCHES)


async def watched(scripted, *script):
    for item in script:
        scripted.script.put_nowait(item)
    reply = await scripted.client.get(WATCH)
    return reply.status_code, [event async for event in sse_events(reply)]


async def test_event_source_resumes_from_its_last_id_and_leaves_no_token_in_the_log(server, http, table):
    url = f"{table.url}:watch?access_token={table.token}"
    async with http.stream("GET", url) as reply:
        first = await anext(sse_events(reply))
    assert reply.headers["content-type"] == "text/event-stream"
    assert first["id"] == json.loads(first["data"])["cursor"]
    await http.post(f"{table.url}:say", json={"text": "Hello"}, headers=table.auth)
    async with http.stream(
        "GET", f"{url}&fromStart=1&cursor=x", headers={"last-event-id": first["id"]}
    ) as reply:
        missed = json.loads((await anext(sse_events(reply)))["data"])["events"]
    assert ["said" in event for event in missed] == [True]
    assert table.token not in server.log()


async def test_a_refusal_at_the_start_is_an_http_error(scripted):
    assert await watched(scripted, ApiError(Reason.BAD_TOKEN, "Who?")) == (401, [])


@pytest.mark.parametrize(
    ("before", "reason", "code"),
    [(1, Reason.REMOVED_FROM_TABLE, 401), (1, Reason.INTERNAL, 500), (0, Reason.INTERNAL, 500)],
)
async def test_a_failure_is_the_last_event(scripted, before, reason, code):
    status, events = await watched(
        scripted, *[WatchTableResponse(cursor="c")] * before, ApiError(reason, "No.")
    )
    assert status == 200
    assert [event.get("event") for event in events] == [None] * before + ["failure"]
    assert json.loads(events[-1]["data"])["error"]["code"] == code


@pytest.mark.parametrize("before", [0, 1])
@pytest.mark.parametrize(
    ("error", "retry"),
    [
        (ApiError(Reason.TRY_AGAIN, "Later."), "1000"),
        (ApiError(Reason.LIMIT_REACHED, "Full.", retry_after_ms=2500), "2500"),
    ],
)
async def test_a_passing_fault_only_ends_the_stream(scripted, before, error, retry):
    status, events = await watched(scripted, *[WatchTableResponse(cursor="c")] * before, error)
    assert status == 200
    assert ["data" in event for event in events] == [True] * before + [False]
    assert events[-1]["retry"] == retry and "event" not in events[-1]


@pytest.mark.parametrize("name", [name for name in TRANSPORTS if name != "grpc"])
async def test_each_protocol_carries_a_streams_error_whole(scripted, name):
    scripted.script.put_nowait(WatchTableResponse(cursor="c"))
    scripted.script.put_nowait(ApiError(Reason.LIMIT_REACHED, "滿了\n100%", retry_after_ms=1500))
    async with TRANSPORTS[name](scripted) as client:
        updates = client.watch(WatchTableRequest(table_id="t"), token="k")
        assert (await anext(updates)).cursor == "c"
        with pytest.raises(Refused) as caught:
            await anext(updates)
    error = caught.value
    assert (error.code, error.reason) == ("RESOURCE_EXHAUSTED", "LIMIT_REACHED")
    assert (error.message, error.retry_delay) == ("滿了\n100%", 1.5)


async def test_grpc_web_streams_in_base64_too(scripted):
    def frame(message):
        return struct.pack(">BI", 0, message.ByteSize()) + message.SerializeToString()

    request, update = WatchTableRequest(table_id="t"), WatchTableResponse(cursor="c")
    scripted.script.put_nowait(update)
    scripted.script.put_nowait(ApiError(Reason.TABLE_NOT_FOUND, "Gone."))
    headers = {"content-type": "application/grpc-web-text"}
    reply = await scripted.client.post(
        CONNECT_WATCH, content=base64.b64encode(frame(request)), headers=headers
    )
    body = b"".join(map(base64.b64decode, re.findall("....", reply.text)))
    assert scripted.requests == [request]
    assert reply.headers["content-type"] == headers["content-type"]
    assert body.startswith(frame(update) + b"\x80") and b"grpc-status: 5\r\n" in body
    pieces = b"".join(base64.b64encode(piece) for piece in (frame(request)[:5], b"\n", b"\x01t"))
    scripted.script.put_nowait(ApiError(Reason.TABLE_NOT_FOUND, "Gone."))
    await scripted.client.post(CONNECT_WATCH, content=pieces, headers=headers)
    assert pieces.count(b"=") == 4 and scripted.requests == [request, request]
    assert (await scripted.client.post(CONNECT_WATCH, content="é", headers=headers)).status_code == 400


@raw_watches
@pytest.mark.parametrize("begun", [False, True])
@pytest.mark.parametrize("pipelined", [b"", b"GET /healthz HTTP/1.1\r\n\r\n"])
async def test_a_quiet_stream_is_closed_when_its_client_goes(scripted, watch, begun, pipelined):
    async with scripted.socket(watch + pipelined) as (reader, _):
        await scripted.called.wait()
        if begun:
            scripted.script.put_nowait(WatchTableResponse(cursor="here"))
            await reader.readuntil(b"here")
    await scripted.stream_closed.wait()


@raw_watches
async def test_a_client_that_stops_reading_holds_the_stream_back_and_is_dropped(monkeypatch, watch):
    monkeypatch.setattr(server, "SWEEP_SECONDS", 0.01)
    async with Scripted() as scripted:
        monkeypatch.setattr(connection, "STALL_SECONDS", 0.05)
        update = WatchTableResponse(online=["x" * 100_000])
        for _ in range(2000):
            scripted.script.put_nowait(update)
        async with scripted.socket(watch):
            await scripted.stream_closed.wait()
    assert scripted.script.qsize() > 1500


@raw_watches
async def test_stopping_ends_a_stream_that_outlasts_the_grace(scripted, watch):
    async with scripted.socket(watch):
        await scripted.called.wait()
        await asyncio.wait_for(scripted.server.stop(0.01), 30)
        assert scripted.stream_closed.is_set()


@raw_watches
async def test_a_closed_connection_is_freed_without_the_collector(scripted, watch):
    def count():
        return sum(type(thing) is connection.Connection for thing in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = count()
        async with scripted.socket(watch):
            await scripted.called.wait()
            assert count() == before + 1
        await until(lambda: count() == before)
    finally:
        gc.enable()
