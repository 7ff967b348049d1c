"""The RPCs that change a table."""

import copy
from collections.abc import Callable
from contextlib import suppress

from facedown.v1 import table_pb2
from facedown.v1 import table_service_pb2 as api
from facedown_service.caller import Caller
from facedown_service.config import Config
from facedown_service.errors import ApiError, Reason
from facedown_service.parts import Assembled, Fields
from facedown_service.store.shards import shard_of
from facedown_service.tables import answers, chat, seating, stand_ins, turns
from facedown_service.tables.access import (
    ONLOOKER,
    authenticate,
    hash_token,
    member,
    new_token,
    require_playing,
    token_hash_of,
)
from facedown_service.tables.door import Door, no_such_code
from facedown_service.tables.draft import Draft
from facedown_service.tables.inputs import check_chat, check_settings, read_language, read_name
from facedown_service.tables.model import now_ms
from facedown_service.tables.names import check_table_id, random_shard, read_join_code
from facedown_service.tables.picture import Picture
from facedown_service.tables.repository import Repository
from facedown_service.tables.tickets import Repeat, Ticket
from facedown_service.text import Narrator

_DUPLICATE = Fields(api.ActResponse, "duplicate")


class Commands:
    def __init__(self, repository: Repository, door: Door, config: Config) -> None:
        self._repository = repository
        self._door = door
        self._config = config

    async def create_table(self, request: api.CreateTableRequest, caller: Caller) -> api.CreateTableResponse:
        key_hash = self._door.check_api_key(caller)
        narrator = read_language(request.language)
        if request.settings.rig.ListFields():
            self._require_sandbox("accepts settings.rig")
        game_id = check_settings(request.settings)
        name = request.player_name and read_name(request.player_name, "player_name")
        ticket = Ticket.of(request, key_hash, shard=None)
        token, shard = (ticket.token, ticket.shard) if ticket else (new_token(), random_shard())

        def open_table() -> Draft:
            draft = seating.open_table(shard, game_id, request.settings, hash_token(token), now_ms())
            if name:
                seating.seat_person(draft, name, hash_token(token))
            return draft

        try:
            await self._repository.raise_if_repeat(ticket)
            await self._door.count_creation(caller)
            view = _view(await self._repository.create(open_table, ticket), hash_token(token), narrator)
        except Repeat as repeat:
            token = repeat.token
            view = await self._current_view(repeat.table_id, hash_token(token), narrator)
        return api.CreateTableResponse(token=token, view=view)

    async def join_table(self, request: api.JoinTableRequest, caller: Caller) -> api.JoinTableResponse:
        narrator = read_language(request.language)
        code = read_join_code(request.join_code)
        name = "" if request.spectate else read_name(request.player_name, "player_name")
        meant = copy.copy(request)
        meant.join_code, meant.player_name = code or "", name
        ticket = Ticket.of(meant, b"", code and shard_of(code))
        token = ticket.token if ticket else new_token()

        def join(draft: Draft) -> None:
            if draft.table.join_code != code:
                raise no_such_code()
            if request.spectate:
                seating.admit_spectator(draft, hash_token(token), self._config.limits.spectators)
            else:
                seating.seat_person(draft, name, hash_token(token))

        try:
            await self._repository.raise_if_repeat(ticket)
            table_id = await self._door.find_table(code, caller)
            view = _view(
                await self._repository.update(table_id, join, ticket=ticket), hash_token(token), narrator
            )
        except Repeat as repeat:
            token = repeat.token
            view = await self._current_view(repeat.table_id, hash_token(token), narrator)
        return api.JoinTableResponse(token=token, view=view)

    async def leave_table(self, request: api.LeaveTableRequest, caller: Caller) -> api.LeaveTableResponse:
        await self._repository.update(
            request.table_id, lambda draft: seating.leave(draft, request.player_id), token_hash_of(caller)
        )
        return api.LeaveTableResponse()

    async def add_bot(self, request: api.AddBotRequest, caller: Caller) -> api.AddBotResponse:
        token_hash, narrator = token_hash_of(caller), read_language(request.language)
        name = request.name and read_name(request.name, "name")
        try:
            picture = await self._update_once(
                request, token_hash, lambda d: seating.seat_bot(d, name, request.level)
            )
        except Repeat:
            return api.AddBotResponse(view=await self._current_view(request.table_id, token_hash, narrator))
        return api.AddBotResponse(view=_view(picture, token_hash, narrator))

    async def start_game(self, request: api.StartGameRequest, caller: Caller) -> api.StartGameResponse:
        token_hash, narrator = token_hash_of(caller), read_language(request.language)
        picture = await self._repository.update(
            request.table_id, lambda d: turns.start(d, request.seat_order), token_hash
        )
        return api.StartGameResponse(view=_view(picture, token_hash, narrator))

    async def act(self, request: api.ActRequest, caller: Caller) -> Assembled:
        token_hash, narrator = token_hash_of(caller), read_language(request.language)
        answers.check_shape(request)
        picture = await self._repository.update(
            request.table_id, lambda draft: answers.answer_if_open(draft, request), token_hash
        )
        viewer = authenticate(picture.table, token_hash, None)
        entry = picture.entry or await answers.find_original(
            self._repository, picture.table, viewer.seat, request
        )
        duplicate = _DUPLICATE.empty if picture.entry else _DUPLICATE.of(api.ActResponse(duplicate=True))
        return Assembled(
            (picture.view(viewer, narrator), picture.events([entry], viewer.seat, narrator), duplicate)
        )

    async def say(self, request: api.SayRequest, caller: Caller) -> api.SayResponse:
        token_hash, paced = token_hash_of(caller), not self._config.sandbox
        check_chat(request.text)
        with suppress(Repeat):
            await self._update_once(request, token_hash, lambda d: chat.say(d, request.text, paced=paced))
        return api.SayResponse()

    async def set_autopilot(
        self, request: api.SetAutopilotRequest, caller: Caller
    ) -> api.SetAutopilotResponse:
        token_hash, narrator = token_hash_of(caller), read_language(request.language)
        picture = await self._repository.update(
            request.table_id,
            lambda d: seating.set_autopilot(d, request.player_id, request.enabled),
            token_hash,
        )
        return api.SetAutopilotResponse(view=_view(picture, token_hash, narrator))

    async def rematch(self, request: api.RematchRequest, caller: Caller) -> api.RematchResponse:
        token_hash, narrator = token_hash_of(caller), read_language(request.language)
        finished = await self._repository.update(request.table_id, seating.open_rematch, token_hash)
        loaded = await self._repository.load(finished.table.rematch_id, token_hash)
        loaded.viewer(token_hash).require_member("ask for a rematch")
        return api.RematchResponse(view=_view(Picture(loaded.table), token_hash, narrator))

    async def delete_table(self, request: api.DeleteTableRequest, caller: Caller) -> api.DeleteTableResponse:
        def delete(draft: Draft) -> None:
            draft.caller().require_host("delete the table")
            draft.erase()

        await self._repository.update(request.table_id, delete, token_hash_of(caller))
        return api.DeleteTableResponse()

    async def expire_deadline(
        self, request: api.ExpireDeadlineRequest, caller: Caller
    ) -> api.ExpireDeadlineResponse:
        def expire(draft: Draft) -> None:
            viewer = draft.caller()
            self._require_sandbox("expires deadlines on request")
            viewer.require_host("expire the deadline")
            stand_ins.expire(draft, require_playing(draft.table, "expire the deadline"))

        await self._repository.update(request.table_id, expire, token_hash_of(caller))
        return api.ExpireDeadlineResponse()

    async def _update_once(
        self, request: api.AddBotRequest | api.SayRequest, token_hash: bytes, command: Callable[[Draft], None]
    ) -> Picture:
        check_table_id(request.table_id)
        ticket = Ticket.of(request, token_hash, shard_of(request.table_id))
        return await self._repository.update(request.table_id, command, token_hash, ticket)

    async def _current_view(
        self, table_id: str, token_hash: bytes, narrator: Narrator | None
    ) -> table_pb2.View:
        loaded = await self._repository.load(table_id, token_hash)
        loaded.viewer(token_hash)
        return _view(Picture(loaded.table), token_hash, narrator)

    def _require_sandbox(self, doing: str) -> None:
        if not self._config.sandbox:
            raise ApiError(Reason.SANDBOX_ONLY, f"Only a server started with --sandbox {doing}.")


def _view(picture: Picture, token_hash: bytes, narrator: Narrator | None) -> table_pb2.View:
    """For a token that has been authenticated."""
    return picture.message(member(picture.table, token_hash) or ONLOOKER, narrator)
