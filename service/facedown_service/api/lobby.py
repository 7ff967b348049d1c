"""The RPCs that open a table, fill it, start it and close it."""

import copy
from collections.abc import Awaitable, Callable

from facedown.v1 import table_pb2
from facedown.v1 import table_service_pb2 as api
from facedown_service.api.context import Context
from facedown_service.api.validation import check_settings, read_language, read_name
from facedown_service.base.effects import Erase
from facedown_service.base.errors import ApiError, Reason
from facedown_service.base.shards import shard_of
from facedown_service.runtime.idempotency import Repeat, RequestId
from facedown_service.table import seating, turns
from facedown_service.table.callers import SERVER, Caller, TokenHolder
from facedown_service.table.draft import Draft
from facedown_service.table.ids import hash_token, new_token, random_shard, read_join_code
from facedown_service.table.permissions import Viewer
from facedown_service.views.narrator import game_info
from facedown_service.views.rendering import Rendering


async def list_games(
    context: Context, caller: Caller, request: api.ListGamesRequest
) -> api.ListGamesResponse:
    language = read_language(request.language)
    return api.ListGamesResponse(games=[game_info(game, language) for game in context.games.values()])


async def create_table(
    context: Context, caller: Caller, request: api.CreateTableRequest
) -> api.CreateTableResponse:
    key_hash = context.auth.require_api_key(caller)
    language = read_language(request.language)
    if request.settings.rig.ListFields():
        context.require_sandbox("accepts settings.rig")
    game = check_settings(request.settings, context.games)
    name = request.player_name and read_name(request.player_name, "player_name")
    request_id = RequestId.of(request, key_hash, shard=None)

    async def create(token_hash: bytes) -> Rendering:
        def open_table() -> Draft:
            shard = request_id.shard if request_id else random_shard()
            draft = seating.open_table(shard, game, request.settings, context.clock.now())
            seating.seat_host(draft, name, token_hash)
            return draft

        await context.rate_limits.count_creation(caller)
        return await context.repository.create(open_table, request_id)

    token, view = await _admit(context, create, request_id, language)
    return api.CreateTableResponse(token=token, view=view)


async def join_table(
    context: Context, caller: Caller, request: api.JoinTableRequest
) -> api.JoinTableResponse:
    language = read_language(request.language)
    code = read_join_code(request.join_code)
    name = "" if request.spectate else read_name(request.player_name, "player_name")
    meant = copy.copy(request)
    meant.join_code, meant.player_name = code or "", name
    request_id = RequestId.of(meant, b"", code and shard_of(code))

    async def join(token_hash: bytes) -> Rendering:
        def enter(draft: Draft, _: Viewer) -> None:
            if draft.table.join_code != code:
                raise _no_such_code()
            if request.spectate:
                seating.admit_spectator(draft, token_hash, context.config.limits.spectators)
            else:
                seating.seat_person(draft, name, token_hash)

        table_id = code and await context.repository.find_table(code)
        await context.rate_limits.count_join_code(caller, wrong=not table_id)
        if not table_id:
            raise _no_such_code()
        return await context.repository.update(table_id, SERVER, enter, request_id)

    token, view = await _admit(context, join, request_id, language)
    return api.JoinTableResponse(token=token, view=view)


async def leave_table(
    context: Context, caller: Caller, request: api.LeaveTableRequest
) -> api.LeaveTableResponse:
    def leave(draft: Draft, viewer: Viewer) -> None:
        viewer.require_member("leave; a spectator just stops watching")
        if request.player_id in ("", viewer.player_id):
            seating.leave(draft, viewer.seat)
        else:
            viewer.require_host("remove someone else")
            seating.remove(draft, seating.seat_of(draft.table, request.player_id))

    await context.repository.update(request.table_id, caller, leave)
    return api.LeaveTableResponse()


async def add_bot(context: Context, caller: Caller, request: api.AddBotRequest) -> api.AddBotResponse:
    language = read_language(request.language)
    name = request.name and read_name(request.name, "name")

    def add(draft: Draft, viewer: Viewer) -> None:
        viewer.require_host("add a bot")
        seating.seat_bot(draft, name, request.level)

    rendering = await context.repository.update_once(request, caller, add)
    return api.AddBotResponse(view=rendering.message_for(caller, language))


async def start_game(
    context: Context, caller: Caller, request: api.StartGameRequest
) -> api.StartGameResponse:
    language = read_language(request.language)

    def start(draft: Draft, viewer: Viewer) -> None:
        viewer.require_host("start the game")
        turns.start(draft, request.seat_order)

    rendering = await context.repository.update(request.table_id, caller, start)
    return api.StartGameResponse(view=rendering.message_for(caller, language))


async def rematch(context: Context, caller: Caller, request: api.RematchRequest) -> api.RematchResponse:
    language = read_language(request.language)

    def open_rematch(draft: Draft, viewer: Viewer) -> None:
        viewer.require_member("ask for a rematch")
        seating.open_rematch(draft, context.games[draft.table.game.id])

    # Once there is a rematch, it alone judges the caller.
    finished = (await context.repository.load(request.table_id, SERVER)).table
    if not finished.rematch_id:
        finished = (await context.repository.update(request.table_id, caller, open_rematch)).table
    loaded = await context.repository.load(finished.rematch_id, caller)
    loaded.viewer.require_member("ask for a rematch")
    return api.RematchResponse(view=Rendering(loaded.table).message(loaded.viewer, language))


async def delete_table(
    context: Context, caller: Caller, request: api.DeleteTableRequest
) -> api.DeleteTableResponse:
    def delete(draft: Draft, viewer: Viewer) -> None:
        viewer.require_host("delete the table")
        draft.effects.append(Erase())

    await context.repository.update(request.table_id, caller, delete)
    return api.DeleteTableResponse()


async def _admit(
    context: Context,
    admit: Callable[[bytes], Awaitable[Rendering]],
    request_id: RequestId | None,
    language: str,
) -> tuple[str, table_pb2.View]:
    """Lets a new token in, or for a repeated call finds the first one's. Returns it, with its view."""
    token = request_id.token if request_id else new_token()
    try:
        await context.repository.raise_if_repeat(request_id)
        rendering = await admit(hash_token(token))
    except Repeat as repeat:
        token = repeat.token
        rendering = Rendering((await context.repository.load(repeat.table_id, _holder(token))).table)
    return token, rendering.message_for(_holder(token), language)


def _holder(token: str) -> TokenHolder:
    return TokenHolder(hash_token(token), address="")


def _no_such_code() -> ApiError:
    return ApiError(Reason.TABLE_NOT_FOUND, "No table has that join_code, or it has expired.")
