"""Which function serves each RPC."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from typing import Any

from facedown_service.api import history, lobby, play, players
from facedown_service.api.context import Context
from facedown_service.table.callers import Caller
from facedown_service.views.parts import Assembled, Reply

CALLS: Mapping[str, Callable[[Context, Caller, Any], Awaitable[Reply]]] = {
    "ListGames": lobby.list_games,
    "CreateTable": lobby.create_table,
    "JoinTable": lobby.join_table,
    "LeaveTable": lobby.leave_table,
    "AddBot": lobby.add_bot,
    "StartGame": lobby.start_game,
    "Rematch": lobby.rematch,
    "DeleteTable": lobby.delete_table,
    "Act": play.act,
    "GetView": play.get_view,
    "GetHint": play.get_hint,
    "Say": players.say,
    "SetAutopilot": players.set_autopilot,
    "ExpireDeadline": play.expire_deadline,
    "ListEvents": history.list_events,
    "GetReplay": history.get_replay,
}
STREAMS: Mapping[str, Callable[[Context, Caller, Any], AsyncGenerator[Assembled, None]]] = {
    "WatchTable": play.watch_table,
}
NEED_NO_TOKEN = frozenset({"ListGames", "CreateTable", "JoinTable"})
