"""The session's servers are for the tests that leave the processes alone."""

import pytest

from tests.support.redis import redis_server
from tests.support.servers import serve


@pytest.fixture(scope="session")
def server():
    """A sandbox on the embedded store."""
    with serve("--sandbox") as sandbox:
        yield sandbox


@pytest.fixture
def redis():
    """The test's own, to kill or to spoil."""
    with redis_server() as redis:
        yield redis


@pytest.fixture(scope="session")
def shared_redis():
    with redis_server() as redis:
        yield redis


@pytest.fixture(scope="session")
def server_on_redis(shared_redis):
    with serve("--sandbox", "--redis", shared_redis.url) as sandbox:
        yield sandbox
