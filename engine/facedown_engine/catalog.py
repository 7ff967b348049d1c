"""The games on offer, as a value that a server is handed."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from facedown_engine.contract import Game


class Catalog(Mapping[str, Game[Any]]):
    """Maps each id to the game's newest rules. Older ones are kept for the tables dealt under them."""

    def __init__(self, games: Iterable[Game[Any]]) -> None:
        self._versions: dict[str, dict[int, Game[Any]]] = {}
        for game in games:
            if self._versions.setdefault(game.id, {}).setdefault(game.rules_version, game) is not game:
                raise ValueError(
                    f"There are two games with the id {game.id} and version {game.rules_version}."
                )
        self._newest = {game_id: found[max(found)] for game_id, found in self._versions.items()}

    def find(self, game_id: str, rules_version: int = 0) -> Game[Any] | None:
        """Without a version, the newest."""
        if not rules_version:
            return self._newest.get(game_id)
        return self._versions.get(game_id, {}).get(rules_version)

    def __getitem__(self, game_id: str) -> Game[Any]:
        return self._newest[game_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._newest)

    def __len__(self) -> int:
        return len(self._newest)
