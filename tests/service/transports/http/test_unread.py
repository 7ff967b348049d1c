"""A reply that is not read counts as a call, on the event loop that the server runs on."""

import asyncio

import pytest
import uvloop

from facedown.v1.table_service_pb2 import IssueTokenResponse
from facedown_service.base.config import Tls
from tests.service.transports.http.scripted import Scripted, until
from tests.service.transports.http.test_socket import HANDSHAKE, frame
from tests.support.tls import Certificate

RPC = b"POST /facedown.v1.TableService/ListGames HTTP/1.1\r\ncontent-type: application/"
REQUESTS = {
    "rest": b"GET /v1/games HTTP/1.1\r\n\r\n",
    "rest, closing": b"GET /v1/games HTTP/1.1\r\nconnection: close\r\n\r\n",
    "connect": RPC + b"proto\r\n\r\n",
    "grpc-web": RPC + b"grpc-web\r\ncontent-length: 5\r\n\r\n" + bytes(5),
    "socket": HANDSHAKE + frame(1),
}


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("tls"))


@pytest.mark.parametrize("secure", [False, True])
@pytest.mark.parametrize("sent", REQUESTS.values(), ids=REQUESTS)
def test_it_counts_until_it_is_read_or_its_client_goes(certificate, secure, sent):
    async def check():
        async with Scripted(tls=Tls(certificate.chain, certificate.key) if secure else None) as scripted:
            scripted.reply = IssueTokenResponse(token="x" * 8_000_000)
            for reads in (True, False):
                trust = certificate.trusting() if secure else None
                reader, writer = await asyncio.open_connection("127.0.0.1", scripted.port, ssl=trust)
                writer.write(sent)
                await until(lambda: scripted.held_for == ["127.0.0.1"])
                if reads:
                    await reader.readexactly(8_000_000)
                else:
                    writer.transport.abort()
                await until(lambda: scripted.held_calls == 0)
                writer.transport.abort()

    uvloop.run(check())
