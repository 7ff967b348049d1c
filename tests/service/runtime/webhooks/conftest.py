import pytest

from tests.support.webhooks import posting_to, receiving


@pytest.fixture
async def receiver():
    async with receiving() as receiver:
        yield receiver


@pytest.fixture
async def api(receiver):
    async with posting_to(receiver) as api:
        yield api
