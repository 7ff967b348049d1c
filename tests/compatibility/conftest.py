import pytest

from tests.compatibility.release import unpack


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The root of the released tree."""
    return unpack(tmp_path_factory.mktemp("release"))
