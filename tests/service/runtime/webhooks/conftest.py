import pytest

from tests.support.in_process import in_process
from tests.support.webhooks import receiving


@pytest.fixture
async def receiver():
    async with receiving() as receiver:
        yield receiver


@pytest.fixture
async def api(receiver):
    async with in_process(**receiver.config) as api:
        yield api
