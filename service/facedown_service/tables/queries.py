"""The RPCs that read a table. Each one asks the store, so none can be behind another replica."""

from collections.abc import AsyncGenerator

from facedown.v1 import table_pb2
from facedown.v1 import table_service_pb2 as api
from facedown_engine import GAMES
from facedown_service.caller import Caller
from facedown_service.errors import ApiError, Reason, invalid_field
from facedown_service.parts import Assembled
from facedown_service.tables import events, stand_ins
from facedown_service.tables.access import ONLOOKER, Viewer, require_finished, require_playing, token_hash_of
from facedown_service.tables.feeds import Feeds, online_players
from facedown_service.tables.inputs import read_language
from facedown_service.tables.model import now_ms
from facedown_service.tables.picture import Picture
from facedown_service.tables.repository import Loaded, Repository
from facedown_service.tables.watching import Watch, read_position
from facedown_service.text import game_info

DEFAULT_PAGE_SIZE = 200
LARGEST_PAGE_SIZE = 1000

_parse_event = table_pb2.TableEvent.FromString


class Queries:
    def __init__(self, repository: Repository, feeds: Feeds) -> None:
        self._repository = repository
        self._feeds = feeds

    async def list_games(self, request: api.ListGamesRequest, caller: Caller) -> api.ListGamesResponse:
        narrator = read_language(request.language)
        return api.ListGamesResponse(games=[game_info(game, narrator) for game in GAMES.values()])

    async def get_view(self, request: api.GetViewRequest, caller: Caller) -> api.GetViewResponse:
        narrator = read_language(request.language)
        loaded, viewer = await self._load(request.table_id, caller)
        view = Picture(loaded.table).message(viewer, narrator)
        response = api.GetViewResponse(view=view, online=sorted(online_players(loaded.presence)))
        events.set_time(response.server_time, now_ms())
        return response

    def watch_table(self, request: api.WatchTableRequest, caller: Caller) -> AsyncGenerator[Assembled, None]:
        token_hash, narrator = token_hash_of(caller), read_language(request.language)
        watch = Watch(self._repository, self._feeds, request.table_id, token_hash, narrator)
        return watch.messages(read_position(request))

    async def list_events(self, request: api.ListEventsRequest, caller: Caller) -> api.ListEventsResponse:
        narrator = read_language(request.language)
        for field in ("after_version", "page_size"):
            if getattr(request, field) < 0:
                raise invalid_field(field, "must be 0 or more")
        page_size = min(request.page_size or DEFAULT_PAGE_SIZE, LARGEST_PAGE_SIZE)
        loaded, viewer = await self._load(request.table_id, caller)

        response, picture = api.ListEventsResponse(), Picture(loaded.table)
        async for entry in self._repository.history(loaded.table, request.after_version):
            response.events.extend(
                map(_parse_event, events.seen_by(viewer.seat, entry, picture.names, narrator))
            )
            if len(response.events) >= page_size and entry.version < loaded.table.version:
                response.next_after_version = entry.version
                break
        return response

    async def get_hint(self, request: api.GetHintRequest, caller: Caller) -> api.GetHintResponse:
        narrator = read_language(request.language)
        loaded, viewer = await self._load(request.table_id, caller)
        table = loaded.table
        viewer.require_seat("ask for a hint")
        if not table.settings.hints:
            raise ApiError(Reason.HINTS_OFF, "This table was created without settings.hints.")
        match = require_playing(table, "ask for a hint")

        response = api.GetHintResponse()
        getattr(response.hint, table.game_id).CopyFrom(match.game.beliefs(match.observe(viewer.seat)))
        if decision := table.decision_of(viewer.seat):
            key, view = stand_ins.suggestion(match, decision).key, Picture(table).message(viewer, narrator)
            response.hint.suggestion.CopyFrom(next(c for c in view.you.decision.choices if c.key == key))
        return response

    async def get_replay(self, request: api.GetReplayRequest, caller: Caller) -> api.GetReplayResponse:
        narrator = read_language(request.language)
        loaded, _ = await self._load(request.table_id, caller)
        table, picture = loaded.table, Picture(loaded.table)
        match = require_finished(table, "see the replay")

        response = api.GetReplayResponse()
        replay = response.replay
        replay.table.CopyFrom(picture.message(ONLOOKER, None).table)
        replay.seed, replay.rules_version = match.seed, match.rules_version
        if table.rig is not None:
            replay.rig.CopyFrom(table.rig)
        async for entry in self._repository.history(table, after=0):
            replay.events.extend(map(_parse_event, events.unhidden(entry, picture.names, narrator)))
            for move in entry.moves:
                action = replay.moves.add(version=entry.version, seat=move.seat).action
                getattr(action, table.game_id).MergeFromString(move.action)
        return response

    async def _load(self, table_id: str, caller: Caller) -> tuple[Loaded, Viewer]:
        token_hash = token_hash_of(caller)
        loaded = await self._repository.load(table_id, token_hash)
        return loaded, loaded.viewer(token_hash)
