"""The WebSocket, by the `websockets` client and by raw frames. The API suite runs over it too."""

import asyncio
import json
import re
from contextlib import aclosing, asynccontextmanager

import pytest
import websockets
from websockets.frames import Frame, Opcode

from facedown.v1 import table_service_pb2 as api
from facedown.v1.socket_pb2 import SocketCall, SocketReply
from facedown_service.base import limits
from facedown_service.base.config import Tls
from facedown_service.base.errors import ApiError, Reason
from facedown_service.transports.http import server as http_server
from facedown_service.transports.http.socket import connection
from tests.service.transports.http.scripted import Scripted, until
from tests.support.servers import serve
from tests.support.tls import Certificate
from tests.support.transports import Refused, SocketClient

HANDSHAKE = (
    b"GET /v1/socket HTTP/1.1\r\nhost: here\r\nconnection: keep-alive, Upgrade\r\nupgrade: WebSocket\r\n"
    b"sec-websocket-version: 13\r\nsec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)


def connect(server, **options):
    return websockets.connect(server.http.replace("http", "ws") + "/v1/socket", proxy=None, **options)


@pytest.fixture
async def socket(scripted):
    async with connect(scripted) as opened:
        yield opened


@asynccontextmanager
async def raw(scripted, *frames):
    """A client that reads, and answers pings, only if the test does."""
    async with scripted.socket(HANDSHAKE + b"".join(frames)) as (reader, writer):
        assert b" 101 " in await reader.readuntil(b"\r\n\r\n")
        yield reader, writer


def call(call_id, method="ListGames", **fields):
    return json.dumps({"id": call_id, "method": method} | fields)


def frame(call_id, method="ListGames"):
    return Frame(Opcode.TEXT, call(call_id, method).encode()).serialize(mask=True)


async def ask(socket, message):
    await socket.send(message)
    return json.loads(await socket.recv())


async def closing_of(socket):
    await socket.wait_closed()
    return socket.close_code, socket.close_reason


@pytest.mark.parametrize("binary", [True, False])
async def test_one_socket_carries_calls_and_watches_of_several_callers(server, table, binary):
    async with SocketClient(server, binary) as client:
        joined = await client.call(
            "JoinTable", api.JoinTableRequest(join_code=table.join_code, player_name="Bo")
        )
        watch = api.WatchTableRequest(table_id=table.id)
        async with (
            aclosing(client.watch(watch, token=table.token)) as ann,
            aclosing(client.watch(watch, token=joined.token)) as bo,
        ):
            assert (await anext(ann)).view.you.player_id != (await anext(bo)).view.you.player_id
            await client.call("Say", api.SayRequest(table_id=table.id, text="你好"), token=joined.token)
            while not (events := (await anext(ann)).events):
                pass
            assert events[0].said.text == "你好"
            await client.call("DeleteTable", api.DeleteTableRequest(table_id=table.id), token=table.token)
            with pytest.raises(Refused, match="TABLE_NOT_FOUND"):
                async for _ in bo:
                    pass


async def test_each_message_is_answered_in_its_own_encoding(socket):
    assert await ask(socket, call(2**32 - 1)) == {"id": 2**32 - 1, "reply": {"games": []}}
    await socket.send(SocketCall(id=1, method="ListGames").SerializeToString())
    assert SocketReply.FromString(await socket.recv()) == SocketReply(id=1, reply=b"")


@pytest.mark.parametrize("size", [125, 126, 2**16 - 1, 2**16, 300_000])
async def test_a_reply_of_any_size_is_framed(scripted, socket, size):
    bare = len('{"id":1,"reply":{"token":""}}')
    scripted.reply = api.IssueTokenResponse(token="x" * (size - bare))
    await socket.send(call(1))
    assert len(await socket.recv()) == size


async def test_each_call_has_its_own_credentials_and_the_handshakes_address():
    headers = [("x-forwarded-for", "6.6.6.6, 192.0.2.1"), ("x-forwarded-for", "10.0.0.1")]
    headers += [("authorization", "Bearer other"), ("facedown-as", "admin")]
    async with (
        Scripted(client_address_header="x-forwarded-for", trusted_proxies=2) as scripted,
        connect(scripted, additional_headers=headers) as socket,
    ):
        await ask(socket, call(1, token="key", actingAs="user:7"))
        await ask(socket, call(1, token=None, acting_as="", request=None, cancel=False))
    seen = [(each.token, each.acting_as, each.address) for each in scripted.callers]
    assert seen == [("key", "user:7", "192.0.2.1"), ("", None, "192.0.2.1")]


async def test_a_wrong_call_fails_alone(scripted, socket):
    deep = json.loads("[" * limits.JSON_DEPTH + "]" * limits.JSON_DEPTH)
    for message, code, complaint in [
        (call(1, "Nothing"), 501, 'There is no method "Nothing"'),
        ('{"id": "1"}', 501, "There is no method"),
        (call(1, tokn="x"), 400, "the nearest is token"),
        (call(1, token=7), 400, "token must be a string"),
        (call(1, request="e30="), 400, "request must be an object"),
        ('{"id": 1, "request": {}, "request": {}}', 400, "request is given twice"),
        (call(1, "GetView", request={"tableID": "t"}), 400, "the nearest is tableId"),
        (call(1, "WatchTable", request={"cursor": deep}), 400, "nested more than"),
    ]:
        reply = await ask(socket, message)
        assert (reply["id"], reply["error"]["code"]) == (1, code) and complaint in reply["error"]["message"]
    for method, code in [("Nothing", 12), ("GetView", 3)]:
        await socket.send(SocketCall(id=1, method=method, request=b"\xff").SerializeToString())
        assert SocketReply.FromString(await socket.recv()).error.code == code
    assert scripted.requests == []


async def test_an_error_is_the_one_that_rest_gives(scripted, socket):
    scripted.error = ApiError(Reason.LIMIT_REACHED, "Full.", retry_after_ms=250)
    assert await ask(socket, call(1)) == {"id": 1} | (await scripted.client.get("/v1/games")).json()


@pytest.mark.parametrize(
    "message", ["", "{", "[1]", "{}", call(0), call(-1), call(2**32), "[" * 9000, b"", b"\xff"]
)
async def test_a_message_with_no_readable_id_closes_the_socket(socket, message):
    await socket.send(message)
    assert await closing_of(socket) == (1008, "A message must be a SocketCall with an id from 1.")


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (call(1).encode(), "This is JSON in a binary frame. Send JSON in a text frame."),
        (
            SocketCall(id=1, method="ListGames").SerializeToString().decode(),
            "This is a binary SocketCall in a text frame. Send it in a binary frame.",
        ),
    ],
)
async def test_a_call_in_the_other_kind_of_frame_is_told_so(socket, message, reason):
    await socket.send(message)
    assert await closing_of(socket) == (1008, reason)


async def test_text_that_is_not_utf_8_closes_the_socket(socket):
    await socket.send(call(1).encode("utf-16"), text=True)
    assert (await closing_of(socket))[0] == 1007


@pytest.mark.parametrize("first", ["ListGames", "WatchTable"])
@pytest.mark.parametrize("second", [call(7), call(7, token=1)])
async def test_an_id_in_use_closes_the_socket(scripted, socket, first, second):
    scripted.may_answer.clear()
    await socket.send(call(7, first))
    await scripted.called.wait()
    await socket.send(second)
    assert await closing_of(socket) == (1008, "The id 7 is that of a call under way.")
    assert len(scripted.requests) == 1


async def test_a_cancelled_watch_ends_unanswered_and_frees_its_id(scripted, socket):
    scripted.script.put_nowait(api.WatchTableResponse(cursor="c"))
    assert (await ask(socket, call(1, "WatchTable")))["reply"]["cursor"] == "c"
    for call_id in (1, 99):
        await socket.send(json.dumps({"id": call_id, "cancel": True}))
    await scripted.stream_closed.wait()
    assert await ask(socket, call(1)) == {"id": 1, "reply": {"games": []}}


@pytest.mark.parametrize("fragment", [1000, 10**6])
async def test_the_size_limit_is_exact_whole_or_in_fragments(socket, fragment):
    def fragments(size):
        message = call(1).ljust(size)
        return [message[start : start + fragment] for start in range(0, size, fragment)]

    assert "reply" in await ask(socket, fragments(limits.REQUEST_BYTES))
    with pytest.raises(websockets.ConnectionClosed):
        await ask(socket, fragments(limits.REQUEST_BYTES + 1))
    assert (await closing_of(socket))[0] == 1009


async def test_a_ping_may_come_between_fragments_that_split_a_character(scripted):
    message = '{"id": 1, "method": "Say", "request": {"text": "犯"}}'.encode()
    frames = (
        Frame(Opcode.TEXT, message[:-4], False),
        Frame(Opcode.PING, b"hi"),
        Frame(Opcode.CONT, message[-4:]),
    )
    async with raw(scripted, *(each.serialize(mask=True) for each in frames)) as (reader, _):
        assert await reader.readexactly(4) == b"\x8a\x02hi"
        await scripted.called.wait()
    assert scripted.requests == [api.SayRequest(text="犯")]


async def test_a_call_sent_just_before_closing_is_carried_out(scripted):
    async with raw(scripted, frame(1, "LeaveTable"), Frame(Opcode.CLOSE, b"").serialize(mask=True)) as (
        reader,
        _,
    ):
        assert await reader.read() == b"\x88\x00"
    assert scripted.requests == [api.LeaveTableRequest()]


async def test_the_origin_of_a_native_client_can_be_allowed():
    with serve("--cors-origin", "file://") as server:
        url = f"ws{server.http.removeprefix('http')}/v1/socket"
        async with websockets.connect(url, origin="file://", proxy=None) as socket:
            assert "reply" in await ask(socket, call(1))
        with pytest.raises(websockets.InvalidStatus, match="403"):
            await websockets.connect(url, origin="https://theirs.example", proxy=None)


async def test_origins():
    async with Scripted(cors_origins=("https://ours.example",)) as scripted:
        for origin in (None, "https://OURS.example", scripted.http):
            async with connect(scripted, origin=origin) as socket:
                assert "reply" in await ask(socket, call(1))
        for origin in ("https://theirs.example", "null", "http://127.0.0.1:1"):
            with pytest.raises(websockets.InvalidStatus, match="403"):
                await connect(scripted, origin=origin)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b"upgrade: WebSocket", b"a: b", b"426 .*must pass on the headers"),
        (b"13", b"8", b"400 .*Sec-WebSocket-Version"),
        (b"AAAA==", b"\xff", b"400 .*no WebSocket handshake"),
        (b"/v1/socket", b"/socket", b"404 "),
    ],
)
async def test_a_wrong_handshake_is_told_why(scripted, old, new, said):
    async with scripted.socket(HANDSHAKE.replace(old, new)) as (reader, _):
        assert re.search(said, await reader.readuntil(b"}}"), re.DOTALL)


async def test_a_slow_call_holds_up_no_other(scripted, socket):
    scripted.may_answer.clear()
    await socket.send(call(1))
    scripted.script.put_nowait(api.WatchTableResponse(cursor="c"))
    assert (await ask(socket, call(2, "WatchTable")))["id"] == 2
    scripted.may_answer.set()
    assert json.loads(await socket.recv())["id"] == 1


async def test_a_flood_waits_its_turn_and_is_all_answered(scripted):
    scripted.may_answer.clear()
    async with raw(scripted, *map(frame, range(1, 2001))) as (reader, _):
        await until(lambda: len(scripted.requests) >= connection.CALLS_AT_ONCE)
        assert (await scripted.client.get("/healthz")).is_success
        assert len(scripted.requests) < 2 * connection.CALLS_AT_ONCE
        scripted.may_answer.set()
        for call_id in range(1, 2001):
            await reader.readuntil(b'"id":%d,' % call_id)


async def test_unread_replies_stop_the_reading_and_count_as_calls(scripted):
    scripted.reply = api.IssueTokenResponse(token="x" * 500_000)
    async with raw(scripted, *map(frame, range(1, 1001))):
        await until(lambda: scripted.held_calls > 1)
        assert set(scripted.held_for) == {"127.0.0.1"}
        assert (await scripted.client.get("/healthz")).is_success
        assert len(scripted.requests) < 3 * connection.CALLS_AT_ONCE
    await until(lambda: scripted.held_calls == 0 and not scripted.held_for)


async def test_a_watch_waits_for_room_and_goes_on(scripted):
    for number in range(300):
        scripted.script.put_nowait(api.WatchTableResponse(cursor=str(number), online=["x" * 100_000]))
    async with connect(scripted, max_queue=1) as socket:
        await socket.send(call(1, "WatchTable"))
        await scripted.called.wait()
        await asyncio.sleep(0.1)
        assert scripted.script.qsize() > 100 and scripted.held_calls == 0
        for number in range(300):
            assert json.loads(await socket.recv())["reply"]["cursor"] == str(number)


async def test_a_dead_client_is_found_by_pings_and_a_live_one_is_kept(monkeypatch):
    monkeypatch.setattr(http_server, "SWEEP_SECONDS", 0.01)
    monkeypatch.setattr(connection, "PING_SECONDS", 0.2)
    async with Scripted() as scripted, connect(scripted, ping_interval=None) as live:
        async with raw(scripted, frame(1, "WatchTable")) as (reader, _):
            assert await reader.readexactly(2) == b"\x89\x00"
            await scripted.stream_closed.wait()
        assert "reply" in await ask(live, call(1))


async def test_stopping_answers_the_calls_under_way_and_closes_with_1012(scripted, socket):
    scripted.may_answer.clear()
    await socket.send(call(1))
    await scripted.called.wait()
    async with connect(scripted) as idle:
        stopping = asyncio.create_task(scripted.server.stop(60))
        assert (await closing_of(idle))[0] == 1012
    scripted.may_answer.set()
    assert "reply" in json.loads(await socket.recv())
    assert (await closing_of(socket))[0] == 1012
    await asyncio.wait_for(stopping, 30)


async def test_tls(tmp_path):
    certificate = Certificate(tmp_path)
    async with Scripted(tls=Tls(certificate.chain, certificate.key)) as scripted:
        scripted.http = scripted.http.replace("http", "https")
        async with connect(scripted, ssl=certificate.trusting()) as socket:
            assert "reply" in await ask(socket, call(1))
        assert socket.close_code == 1000
