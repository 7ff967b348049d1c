import pytest

from tests.service.transports.http.scripted import Scripted
from tests.support.transports import http_client


@pytest.fixture
async def http(server):
    async with http_client(server) as client:
        yield client


class Table:
    def __init__(self, created):
        self.id, self.token = created["view"]["table"]["id"], created["token"]
        self.join_code = created["view"]["you"]["joinCode"]
        self.url = f"/v1/tables/{self.id}"
        self.auth = {"authorization": f"Bearer {self.token}"}


@pytest.fixture
async def table(http):
    """A lobby on the real server, with Ann as its host."""
    settings = {"criminalDance": {"targetScore": 1}, "botDelay": "0s", "hints": True}
    return Table((await http.post("/v1/tables", json={"settings": settings, "playerName": "Ann"})).json())


@pytest.fixture
async def scripted(caplog):
    async with Scripted() as running:
        yield running
    assert not [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"]
