"""The RPCs about one player, in any status of the table."""

from collections.abc import Iterator
from contextlib import contextmanager

from facedown.v1 import table_service_pb2 as api
from facedown_service.api.context import Context
from facedown_service.api.validation import read_chat, read_language, read_name
from facedown_service.base import limits
from facedown_service.base.errors import ApiError, Reason, invalid_field
from facedown_service.runtime.repository import Command, Repository
from facedown_service.table import budgets, chat, decisions, players, seating
from facedown_service.table.callers import Admin, Caller
from facedown_service.table.draft import Draft
from facedown_service.table.permissions import Viewer, is_away, require_host_or_away, require_unmuted

_NOT_AT_TABLE = (Reason.TABLE_NOT_FOUND, Reason.PLAYER_NOT_FOUND, Reason.REMOVED_FROM_TABLE, Reason.BAD_TOKEN)


async def say(context: Context, caller: Caller, request: api.SayRequest) -> api.SayResponse:
    text = read_chat(request.text)

    def speak(draft: Draft, viewer: Viewer) -> None:
        viewer.require_member("chat")
        require_unmuted(draft.table, viewer)
        chat.say(draft, viewer.seat, text, paced=not context.config.sandbox)

    await context.repository.update_once(request, caller, speak)
    return api.SayResponse()


async def set_autopilot(
    context: Context, caller: Caller, request: api.SetAutopilotRequest
) -> api.SetAutopilotResponse:
    language = read_language(request.language)

    def switch(draft: Draft, viewer: Viewer) -> None:
        if request.player_id in ("", viewer.player_id):
            viewer.require_seat("go on autopilot")
            seat, budget, deferred = viewer.seat, budgets.AUTOPILOT, False
        else:
            viewer.require_member("set autopilot")
            seat, budget = seating.seat_of(draft.table, request.player_id), budgets.TAKEOVERS
            require_host_or_away(
                draft, viewer, request.player_id, "set autopilot for a player who is not away"
            )
            # Whoever did this to each seat in turn would see for whom a secret question waits.
            deferred = decisions.in_secret(draft.table) and not is_away(draft, request.player_id)
        players.set_autopilot(draft, seat, request.enabled, deferred=deferred)
        if request.enabled and draft.table.started_at:
            budgets.spend(draft, budget, viewer.player_id)
        elif request.enabled:
            budgets.spend_on_edit(draft, viewer.player_id, as_host=viewer.host)

    rendering = await context.repository.update(request.table_id, caller, switch)
    return api.SetAutopilotResponse(view=rendering.message_for(caller, language))


async def update_player(
    context: Context, caller: Caller, request: api.UpdatePlayerRequest
) -> api.UpdatePlayerResponse:
    language = read_language(request.language)
    name = read_name(request.name, "name") if request.HasField("name") else None
    if len(request.data.encode()) > limits.PLAYER_DATA_BYTES:
        raise invalid_field("data", f"must be at most {limits.PLAYER_DATA_BYTES} bytes")

    def update(draft: Draft, viewer: Viewer) -> None:
        _require_may_update(draft, viewer, request)
        seat = seating.seat_of(draft.table, request.player_id or viewer.player_id)
        if name:
            players.rename(draft, seat, name)
        if request.HasField("data"):
            players.set_data(draft, seat, request.data)
        if request.HasField("muted"):
            players.set_muted(draft, seat, request.muted)
        if request.make_host:
            players.make_host(draft, seat)
        if request.HasField("seat"):
            players.move(draft, seat, request.seat)
        if request.make_host and not viewer.host:
            budgets.spend(draft, budgets.TAKEOVERS, viewer.player_id)
        else:
            budgets.spend_on_edit(draft, viewer.player_id, as_host=viewer.host)

    rendering = await context.repository.update(request.table_id, caller, update)
    return api.UpdatePlayerResponse(view=rendering.message_for(caller, language))


def _require_may_update(draft: Draft, viewer: Viewer, request: api.UpdatePlayerRequest) -> None:
    viewer.require_member("change a player")
    if request.player_id in ("", viewer.player_id):
        viewer.require_seat("omit player_id")
    else:
        viewer.require_host("change another player")
    if request.HasField("seat") or request.HasField("muted"):
        viewer.require_host("set seat or muted")
    if request.make_host:
        doing = "set make_host, unless the host has a seat and is away"
        require_host_or_away(draft, viewer, draft.table.host_id, doing)


async def leave_table(
    context: Context, caller: Caller, request: api.LeaveTableRequest
) -> api.LeaveTableResponse:
    def leave(draft: Draft, viewer: Viewer) -> None:
        viewer.require_member("leave; a spectator just stops watching")
        if request.player_id not in ("", viewer.player_id):
            viewer.require_host("remove someone else")
            seating.remove(draft, seating.seat_of(draft.table, request.player_id))
            return
        if isinstance(caller, Admin):
            viewer.require_seat("leave; an admin names a player_id")
        seating.leave(draft, viewer.seat)

    if request.also_rematch:
        await _leave_rematches_too(context.repository, request.table_id, caller, leave)
    else:
        await context.repository.update(request.table_id, caller, leave)
    return api.LeaveTableResponse()


async def _leave_rematches_too(
    repository: Repository, table_id: str, caller: Caller, leave: Command, depth: int = 0
) -> None:
    """The latest goes first, so that a call that was cut short can be repeated."""

    async def follow(rematch_id: str) -> None:
        if rematch_id and depth < limits.REMATCHES_FOLLOWED:
            with _unless_gone():
                await _leave_rematches_too(repository, rematch_id, caller, leave, depth + 1)

    before = await repository.dry_run(table_id, caller, leave)
    await follow(before.rematch_id)
    after = (await repository.update(table_id, caller, leave)).table
    if not before.rematch_id:
        await follow(after.rematch_id)  # One may have opened meanwhile.


@contextmanager
def _unless_gone() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.reason not in _NOT_AT_TABLE:
            raise
