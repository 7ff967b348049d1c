"""Finding a game by what a person calls it."""

import unicodedata
from collections.abc import Sequence

from facedown.v1.table_pb2 import GameInfo
from facedown_client import InvalidRequest


def find_game(games: Sequence[GameInfo], wanted: str) -> GameInfo:
    """By its id or its name, or a part that only one has, whatever the case and punctuation."""
    letters = _letters(wanted)
    exact = [game for game in games if letters in (_letters(game.id), _letters(game.name))]
    found = exact or [
        game for game in games if letters in _letters(game.id) or letters in _letters(game.name)
    ]
    if len(found) != 1:
        raise InvalidRequest(
            f"No one game is called {wanted!r}. Choose from: {', '.join(g.id for g in games)}."
        )
    return found[0]


def check_player_count(game: GameInfo, players: int) -> None:
    if not game.min_players <= players <= game.max_players:
        raise InvalidRequest(
            f"{game.name} takes {game.min_players} to {game.max_players} players, not {players}."
        )


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))
