"""The tests that every game must pass. `check(game)` runs them all, as `facedown check` does."""

from collections.abc import Callable, Mapping
from typing import Any

from facedown_engine.contract import Game
from facedown_engine.errors import CheckFailed
from facedown_engine.kit import built_in, plugin
from facedown_engine.kit.built_in.playthroughs import playthroughs

__all__ = ["CheckFailed", "check", "checks_for", "playthroughs"]


def checks_for(game: Game[Any]) -> Mapping[str, Callable[[Any, float], str]]:
    """By name. Each takes the game and an effort, and raises `CheckFailed` or says what it covered."""
    return plugin.CHECKS if game.plugin else built_in.CHECKS


def check(game: Game[Any], effort: float = 1) -> dict[str, str]:
    """Runs every check. `effort` scales the number of games; the same effort plays the same games."""
    return {name: run(game, effort) for name, run in checks_for(game).items()}
