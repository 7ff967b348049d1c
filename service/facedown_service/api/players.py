"""The RPCs about one player, in any status of the table."""

from facedown.v1 import table_service_pb2 as api
from facedown_service.api.context import Context
from facedown_service.api.validation import check_chat, read_language
from facedown_service.table import chat, seating
from facedown_service.table.callers import Caller
from facedown_service.table.draft import Draft
from facedown_service.table.permissions import Viewer, require_host_or_away


async def say(context: Context, caller: Caller, request: api.SayRequest) -> api.SayResponse:
    check_chat(request.text)

    def speak(draft: Draft, viewer: Viewer) -> None:
        viewer.require_member("chat")
        chat.say(draft, viewer.seat, request.text, paced=not context.config.sandbox)

    await context.repository.update_once(request, caller, speak)
    return api.SayResponse()


async def set_autopilot(
    context: Context, caller: Caller, request: api.SetAutopilotRequest
) -> api.SetAutopilotResponse:
    language = read_language(request.language)

    def switch(draft: Draft, viewer: Viewer) -> None:
        if request.player_id in ("", viewer.player_id):
            viewer.require_seat("go on autopilot")
            seat = viewer.seat
        else:
            viewer.require_member("set autopilot")
            seat = seating.seat_of(draft.table, request.player_id)
            require_host_or_away(viewer, request.player_id, draft.presence, draft.now)
        seating.set_autopilot(draft, seat, request.enabled)

    rendering = await context.repository.update(request.table_id, caller, switch)
    return api.SetAutopilotResponse(view=rendering.message_for(caller, language))
