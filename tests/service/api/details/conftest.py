"""What no transport affects is tested once, on a replica of the test's own whose clock the test moves."""

import pytest

from tests.support.clock import MovableClock
from tests.support.in_process import in_process
from tests.support.people import ADMIN_KEY


@pytest.fixture
def clock():
    return MovableClock()


@pytest.fixture
async def api(clock):
    async with in_process(clock=clock, admin_keys=(ADMIN_KEY,)) as api:
        yield api
