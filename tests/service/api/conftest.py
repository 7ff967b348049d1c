"""Every test here runs over each transport on Redis, and over gRPC on the embedded store."""

import pytest

from tests.support.people import Api
from tests.support.redis import redis_server
from tests.support.servers import serve
from tests.support.transports import TRANSPORTS


@pytest.fixture(scope="session")
def server_on_redis():
    with redis_server() as redis, serve("--sandbox", "--redis", redis.url) as sandbox:
        yield sandbox


@pytest.fixture(params=[*TRANSPORTS, "embedded"])
async def api(request, server, server_on_redis):
    client = TRANSPORTS[request.param](server_on_redis) if request.param in TRANSPORTS else None
    async with client or TRANSPORTS["grpc"](server) as opened:
        yield Api(opened)
