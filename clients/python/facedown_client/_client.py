"""The calls that need no place at a table."""

from collections.abc import Sequence
from typing import Self
from uuid import uuid4

import grpc

from facedown.v1 import table_service_pb2 as api
from facedown.v1.table_pb2 import Settings
from facedown_client._connections import Address, Connections
from facedown_client._errors import InvalidRequest
from facedown_client._participant import Participant
from facedown_client._transport import Transport

_REQUEST_ID_LIFETIME = 600


class Client:
    """A Facedown server. One client serves any number of tables and tasks, on one event loop.

    `address` is "host:port", or several replicas' addresses in a list or between commas. An address
    that starts with https:// uses TLS, as do all if `tls` is true or holds credentials of your own.
    `language` fills the replies' text fields; "" leaves them empty, which is cheaper.

    A call is repeated for `timeout` seconds in all, and each try gets `attempt_timeout`. A watch
    reconnects once it has heard nothing, not even a heartbeat, for `silence_timeout`.
    """

    def __init__(
        self,
        address: str | Sequence[str] = "127.0.0.1:50051",
        *,
        language: str = "en",
        api_key: str = "",
        tls: bool | grpc.ChannelCredentials = False,
        timeout: float = 30,
        attempt_timeout: float = 5,
        silence_timeout: float = 35,
    ) -> None:
        if min(timeout, attempt_timeout, silence_timeout) <= 0:
            raise ValueError("A time-out must be more than 0 seconds.")
        if timeout > _REQUEST_ID_LIFETIME:
            raise ValueError(f"timeout is at most {_REQUEST_ID_LIFETIME} s: a later repeat is not safe.")
        addresses = address.split(",") if isinstance(address, str) else address
        connections = Connections([Address.parse(each, tls) for each in addresses])
        self._transport = Transport(connections, timeout, attempt_timeout, silence_timeout)
        self._language = language
        self._api_key = api_key

    async def list_games(self) -> api.ListGamesResponse:
        request = api.ListGamesRequest(language=self._language)
        return await self._transport.call("ListGames", request, "", api.ListGamesResponse)

    async def create_table(
        self, game: str, player_name: str = "", *, settings: Settings | None = None, request_id: str = ""
    ) -> Participant:
        """Opens a table of the game with that GameInfo.id. Without a name, the host has no seat."""
        request = api.CreateTableRequest(
            settings=settings,
            player_name=player_name,
            request_id=request_id or str(uuid4()),
            language=self._language,
        )
        _choose_game(request.settings, game)
        reply = await self._transport.call("CreateTable", request, self._api_key, api.CreateTableResponse)
        return Participant(self._transport, self._language, reply.token, reply.view)

    async def join_table(
        self, join_code: str, player_name: str = "", *, spectate: bool = False, request_id: str = ""
    ) -> Participant:
        request = api.JoinTableRequest(
            join_code=join_code,
            player_name=player_name,
            spectate=spectate,
            request_id=request_id or str(uuid4()),
            language=self._language,
        )
        reply = await self._transport.call("JoinTable", request, "", api.JoinTableResponse)
        return Participant(self._transport, self._language, reply.token, reply.view)

    async def resume(self, table_id: str, token: str) -> Participant:
        """Takes up a place again from a Participant's saved `table_id` and `token`."""
        request = api.GetViewRequest(table_id=table_id, language=self._language)
        reply = await self._transport.call("GetView", request, token, api.GetViewResponse)
        return Participant(self._transport, self._language, token, reply.view)

    async def close(self) -> None:
        """Ends every call and watch. Nobody leaves a table by it."""
        await self._transport.connections.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"<Client {','.join(map(str, self._transport.connections.addresses))}>"


def _choose_game(settings: Settings, game: str) -> None:
    known = [field.name for field in Settings.DESCRIPTOR.oneofs_by_name["game"].fields]
    if game not in known:
        raise InvalidRequest(f"game must be one of {', '.join(known)}, not {game!r}.", "INVALID_FIELD")
    if (other := settings.WhichOneof("game")) not in (None, game):
        raise InvalidRequest(f"settings holds the options of {other}, not of {game}.", "INVALID_FIELD")
    getattr(settings, game).SetInParent()
