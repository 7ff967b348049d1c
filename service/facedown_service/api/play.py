"""The RPCs of a game under way. A read always asks the store, so none can be behind another replica."""

from facedown.v1 import table_pb2
from facedown.v1 import table_service_pb2 as api
from facedown_engine import GameUnavailable, IllegalAction, envelope
from facedown_service.api import answers, history
from facedown_service.api.context import Context
from facedown_service.api.validation import read_language
from facedown_service.base.errors import ApiError, Reason
from facedown_service.runtime.watch.feeds import online_players
from facedown_service.table import autoplay
from facedown_service.table.callers import Caller
from facedown_service.table.draft import Draft
from facedown_service.table.messages import set_time
from facedown_service.table.permissions import Viewer, identify
from facedown_service.table.status import require_playing
from facedown_service.views.parts import Assembled, Fields
from facedown_service.views.rendering import Rendering

_DUPLICATE = Fields(api.ActResponse, "duplicate")


async def act(context: Context, caller: Caller, request: api.ActRequest) -> Assembled:
    language = read_language(request.language)
    answers.check_shape(request)

    def answer(draft: Draft, viewer: Viewer) -> None:
        viewer.require_seat("act")
        answers.answer_if_open(draft, viewer.seat, request)

    rendering = await context.repository.update(request.table_id, caller, answer)
    table, viewer = rendering.table, identify(rendering.table, caller, None)
    entry = rendering.entry or await answers.find_original(context.repository, table, viewer.seat, request)
    duplicate = _DUPLICATE.empty if rendering.entry else _DUPLICATE.of(api.ActResponse(duplicate=True))
    view, events = rendering.view(viewer, language), rendering.events([entry], viewer.seat, language)
    rendering.clear()
    return Assembled((view, events, duplicate))


async def get_view(context: Context, caller: Caller, request: api.GetViewRequest) -> api.GetViewResponse:
    language = read_language(request.language)
    loaded = await context.repository.load(request.table_id, caller)
    table, viewer = loaded.table, loaded.viewer
    if request.HasField("past"):
        table, viewer = await history.look_back(context, table, viewer, request.past)
    view, now = Rendering(table).message(viewer, language, request.scene), context.clock.now()
    response = api.GetViewResponse(view=view, online=sorted(online_players(loaded.presence, now)))
    set_time(response.server_time, now)
    return response


async def get_hint(context: Context, caller: Caller, request: api.GetHintRequest) -> api.GetHintResponse:
    language = read_language(request.language)
    loaded = await context.repository.load(request.table_id, caller)
    table, viewer = loaded.table, loaded.viewer
    viewer.require_seat("ask for a hint")
    if not table.settings.hints:
        raise ApiError(Reason.HINTS_OFF, "This table was created without settings.hints.")
    match = require_playing(table, "ask for a hint")

    hint = envelope.wrap(table_pb2.Hint, match.game, match.game.beliefs(match.observe(viewer.seat)))
    if match.game.has_bot and (decision := table.decision_of(viewer.seat)):
        seat, rng = viewer.seat, autoplay.rng_for(match, decision)
        suggested = await context.bot_threads.deduce(f"hints/{table.id}", match, seat, rng)
        try:
            async with context.repository.lock(table.id):  # Or this and an Act could undo each other's rerun.
                choice = await context.repository.run_game(
                    table, lambda: match.offered(seat, suggested.action)
                )
        except IllegalAction as error:
            raise GameUnavailable(f"The bot of {table.game_id} gave an illegal answer.") from error
        hint.suggestion.CopyFrom(Rendering(table).choice(viewer, choice, language))
    return api.GetHintResponse(hint=hint)


async def expire_deadline(
    context: Context, caller: Caller, request: api.ExpireDeadlineRequest
) -> api.ExpireDeadlineResponse:
    def expire(draft: Draft, viewer: Viewer) -> None:
        context.require_sandbox("expires deadlines on request")
        viewer.require_host("expire the deadline")
        autoplay.expire(draft, require_playing(draft.table, "expire the deadline"), {})

    await context.repository.update(request.table_id, caller, expire)
    return api.ExpireDeadlineResponse()
