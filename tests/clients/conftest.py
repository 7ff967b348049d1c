import pytest

from tests.clients import backend
from tests.support.servers import serve


@pytest.fixture(scope="session")
def backend_server():
    with serve(*backend.FLAGS) as server:
        yield server
