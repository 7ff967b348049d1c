import pytest

from facedown_client import Client
from tests.clients.relay import relay_to


@pytest.fixture
async def relay(server):
    async with relay_to(server.grpc) as relay:
        yield relay


@pytest.fixture
async def client(relay):
    async with Client(relay.address) as client:
        yield client
