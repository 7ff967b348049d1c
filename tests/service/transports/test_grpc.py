"""The gRPC port: other people's tools, health, and overload."""

import asyncio
from collections import Counter
from contextlib import asynccontextmanager

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest, ServerReflectionResponse

from facedown.v1 import table_service_pb2 as api
from facedown_service.base.config import Config
from facedown_service.base.limits import Limits
from facedown_service.transports.grpc import GrpcServer, health, unread
from tests.service.transports.http.scripted import Scripted, until
from tests.support.servers import serve
from tests.support.tools import need, run
from tests.support.transports import GrpcClient, Refused

SERVICE = "facedown.v1.TableService"
Status = health_pb2.HealthCheckResponse


@asynccontextmanager
async def scripted_grpc(**config):
    scripted = Scripted()
    server = GrpcServer(scripted, Config(grpc_port=0, **config))
    scripted.grpc = f"127.0.0.1:{await server.start()}"
    try:
        yield scripted
    finally:
        await server.stop(0)


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
async def test_reflection_finds_methods_and_what_no_rpc_refers_to(server, version):
    symbols = {
        f"{SERVICE}.Act": b"facedown/v1/table_service.proto",
        "facedown.v1.ErrorReason": b"facedown/v1/errors.proto",
        "facedown.v1.Webhook": b"facedown/v1/webhook.proto",
        "google.rpc.ErrorInfo": b"google/rpc/error_details.proto",
    }
    async with grpc.aio.insecure_channel(server.grpc) as channel:
        ask = channel.stream_stream(
            f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
            ServerReflectionRequest.SerializeToString,
            ServerReflectionResponse.FromString,
        )
        requests = [
            ServerReflectionRequest(file_containing_symbol=s) for s in (*symbols, f"{SERVICE}.Nothing")
        ]
        *found, missing = [reply async for reply in ask(iter(requests))]
    for reply, file in zip(found, symbols.values(), strict=True):
        assert reply.file_descriptor_response.file_descriptor_proto[0][2:].startswith(file)
    assert missing.error_response.error_message == "not found"


@pytest.mark.toolchain
def test_grpcurl(server):
    def grpcurl(*arguments):
        return run(need("grpcurl"), "-plaintext", server.grpc, *arguments)

    assert "rpc Act (" in grpcurl("describe", f"{SERVICE}.Act")
    assert "ERROR_REASON_BAD_TOKEN" in grpcurl("describe", "facedown.v1.ErrorReason")
    assert "service Health" in grpcurl("describe")
    assert SERVICE in grpcurl("grpc.health.v1.Health/List")


async def test_health_follows_readiness_both_ways(monkeypatch):
    monkeypatch.setattr(health, "POLL_SECONDS", 0.01)
    async with scripted_grpc() as scripted, grpc.aio.insecure_channel(scripted.grpc) as channel:
        stub, request = health_pb2_grpc.HealthStub(channel), health_pb2.HealthCheckRequest(service=SERVICE)
        watch = stub.Watch(request)
        for scripted.ready in (True, False, True):
            status = Status(status=Status.SERVING if scripted.ready else Status.NOT_SERVING)
            assert await stub.Check(request) == await watch.read() == status
            assert dict((await stub.List(health_pb2.HealthListRequest())).statuses) == {
                "": status,
                SERVICE: status,
            }
        with pytest.raises(grpc.aio.AioRpcError, match="NOT_FOUND"):
            await stub.Check(health_pb2.HealthCheckRequest(service="other"))


async def test_repeated_metadata_names_nobody_and_is_one_list_of_addresses():
    metadata = [
        ("facedown-as", "admin"),
        ("facedown-as", "user:1"),
        ("via", "6.6.6.6, 192.0.2.1"),
        ("via", "lb"),
    ]
    async with (
        scripted_grpc(client_address_header="via", trusted_proxies=2) as scripted,
        grpc.aio.insecure_channel(scripted.grpc) as channel,
    ):
        for sent in (metadata, metadata[:1], ()):
            await channel.unary_unary(f"/{SERVICE}/ListGames")(b"", metadata=sent)
    seen = [(each.acting_as, each.address.partition(":")[0]) for each in scripted.callers]
    assert seen == [("", "192.0.2.1"), ("admin", "127.0.0.1"), (None, "127.0.0.1")]


async def test_an_unread_reply_counts_as_a_call_and_later_against_its_method_alone(monkeypatch):
    small_window = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    async with (
        scripted_grpc(limits=Limits(calls=1)) as scripted,
        grpc.aio.insecure_channel(scripted.grpc, small_window) as channel,
        GrpcClient(scripted) as client,
    ):
        scripted.reply = api.ListEventsResponse(events=[{"text": "x" * 1_000_000}])
        begin = channel.unary_stream(f"/{SERVICE}/ListEvents")
        read_late = begin(b"")
        await until(lambda: scripted.held_calls == 1)
        await read_late.read()
        await until(lambda: scripted.held_calls == 0)

        monkeypatch.setattr(unread, "STALL_SECONDS", 0.2)
        never_read = begin(b"")
        await until(lambda: scripted.held_calls == 1)
        await until(lambda: scripted.held_calls == 0)
        scripted.reply = None
        await client.call("GetView", api.GetViewRequest())
        with pytest.raises(Refused, match=r"LIMIT_REACHED.*unread"):
            await client.call("ListEvents", api.ListEventsRequest())
        never_read.cancel()
        await client.call("GetView", api.GetViewRequest())
        while await outcome(client, "ListEvents", api.ListEventsRequest()) != "OK":
            pass
        assert scripted.held_calls == 0


async def outcome(client, name, request):
    try:
        await client.call(name, request)
    except Refused as refused:
        return refused.reason or refused.code
    return "OK"


@pytest.mark.toolchain
async def test_a_rush_of_calls_gets_our_own_answers():
    with serve() as server:
        async with GrpcClient(server) as client:
            rush = [outcome(client, "ListGames", api.ListGamesRequest()) for _ in range(5000)]
            outcomes = Counter(await asyncio.gather(*rush))
    assert outcomes["OK"] and outcomes.keys() <= {"OK", "LIMIT_REACHED"}
