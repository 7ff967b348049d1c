import pytest

from tests.support.servers import serve


@pytest.fixture(scope="session")
def server():
    """A sandbox on the embedded store, shared by the tests that leave the process alone."""
    with serve("--sandbox") as sandbox:
        yield sandbox
