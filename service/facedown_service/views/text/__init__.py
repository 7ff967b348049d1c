"""Texts for what every table has, whatever its game: the lobby, the players, the clock and the chat."""

from facedown.v1 import table_pb2 as pb
from facedown_engine.text.contract import Names
from facedown_engine.text.phrases import Phrases, catalogues_of

catalogue = catalogues_of(__name__)


def event(say: Phrases, names: Names, event: pb.TableEvent) -> str | None:
    match event.WhichOneof("kind"):
        case "player_joined":
            player = event.player_joined.player
            return say("table.bot_joined" if player.HasField("bot") else "table.joined", player=player.name)
        case "player_left":
            return say("table.left", player=event.player_left.player.name)
        case "player_changed":
            player = event.player_changed.player
            return say(f"table.changed.{_standing(player)}", player=player.name)
        case "game_started":
            players = [player.name for player in event.game_started.players]
            return say("table.started", players=say.join("people", players))
        case "timed_out":
            return say("table.timed_out", player=names[event.timed_out.seat])
        case "said":
            one_line = " ".join(event.said.text.splitlines())  # Or a second line could pass for an event.
            return say("table.said", player=event.said.name or say("table.host"), text=one_line)
        case "game_ended":
            return _winners(say, names, event.game_ended.winners[:])
        case "rematch_opened":
            return say("table.rematch")
    return None


def lobby(say: Phrases, table: pb.Table, game: str, player_counts: range) -> list[str]:
    seated, fewest, most = len(table.players), player_counts[0], player_counts[-1]
    lines = [say("lobby.title", game=game, fewest=fewest, most=most)]
    for player in table.players:
        role = "bot" if player.HasField("bot") else "host" if player.host else "person"
        lines.append(say(f"lobby.seat.{role}", seat=player.seat, player=player.name))
    lines.append(say("lobby.short", count=fewest - seated) if seated < fewest else say("lobby.ready"))
    return [*lines, say("table.rigged")] if table.rigged else lines


def status(say: Phrases, names: Names, table: pb.Table) -> list[str]:
    """The lines that follow a game's board."""
    if table.status == pb.TABLE_STATUS_PLAYING:
        lines = [say("table.waiting", players=say.people(names, table.waiting_on[:]))]
    else:
        lines = [_winners(say, names, table.winners[:])]
        if table.rematch_table_id:
            lines.append(say("table.rematch"))
    return [*lines, say("table.rigged")] if table.rigged else lines


def _standing(player: pb.Player) -> str:
    """The event does not say what changed, so its text says how the player now stands."""
    if player.HasField("bot"):
        return "bot"
    if player.host:
        return "host_on_autopilot" if player.autopilot else "host"
    return "on_autopilot" if player.autopilot else "off_autopilot"


def _winners(say: Phrases, names: Names, seats: list[int]) -> str:
    if not seats:
        return say("table.nobody_won")
    return say("table.ended", count=len(seats), players=say.people(names, seats))
