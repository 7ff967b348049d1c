import pytest

from facedown_client import Client
from tests.clients.relay import relay_to
from tests.support.people import ADMIN_KEY


@pytest.fixture
async def relay(backend_server):
    async with relay_to(backend_server.grpc) as relay:
        yield relay


@pytest.fixture
async def client(relay):
    async with Client(relay.address, admin_key=ADMIN_KEY) as client:
        yield client
