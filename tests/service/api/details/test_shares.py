"""No client takes more than its share. The addresses here are only labels: nothing connects to them."""

import asyncio

import pytest

from facedown.v1.table_service_pb2 import GetViewRequest
from facedown_service.api.auth import Credentials
from facedown_service.api.methods import METHODS
from facedown_service.base.errors import ApiError
from facedown_service.base.limits import Limits
from tests.support.in_process import without_transport
from tests.support.people import ADMIN_KEY

GET_VIEW = next(method for method in METHODS if method.name == "GetView")


@pytest.mark.parametrize("header", [None, "x-forwarded-for"])
async def test_one_client_holds_a_quarter_of_the_calls_at_most(tmp_path, header):
    config = {"limits": Limits(calls=200), "client_address_header": header, "admin_keys": (ADMIN_KEY,)}
    async with without_transport(tmp_path / "tables.db", **config) as api:
        (ada, bo), dispatcher = await api.lobby(2), api.client.dispatcher

        async def admitted(token, address="192.0.2.1", acting_as=None):
            credentials = Credentials(token, address, acting_as)
            try:
                return bool(
                    await dispatcher.call(GET_VIEW, GetViewRequest(table_id=ada.table_id), credentials)
                )
            except ApiError as error:
                assert "50 calls" in str(error)
                return False

        greedy = dispatcher.client_of(Credentials(ada.token, "192.0.2.1"))
        for _ in range(50):
            assert await admitted(ada.token)
            dispatcher.hold_call(greedy)
        assert not any(await asyncio.gather(*(admitted(ada.token) for _ in range(300))))
        assert await admitted(bo.token, "192.0.2.2") and await admitted(ADMIN_KEY, acting_as="admin")
        # Without the header, an address that is not public may be a proxy's, so each token is a client.
        assert await admitted(bo.token) == (header is None)
        dispatcher.release_call(greedy)
        assert await admitted(ada.token)
