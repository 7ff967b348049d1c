"""The tests that every game must pass. `check(game)` runs them all; see docs/built-in-games.md."""

from collections.abc import Callable, Mapping
from typing import Any

from facedown_engine.contract import Game
from facedown_engine.errors import CheckFailed
from facedown_engine.kit.determinism import check_determinism
from facedown_engine.kit.fairness import check_fair_draws
from facedown_engine.kit.playthroughs import playthroughs
from facedown_engine.kit.random_play import check_random_play
from facedown_engine.kit.saving import check_saving
from facedown_engine.kit.twins import check_twins
from facedown_engine.plugin import kit as plugin_kit

__all__ = ["CHECKS", "CheckFailed", "check", "checks_for", "playthroughs"]

CHECKS: Mapping[str, Callable[[Game[Any], float], str]] = {
    "random play": check_random_play,
    "saving": check_saving,
    "determinism": check_determinism,
    "twins": check_twins,
    "fair draws": check_fair_draws,
}
"""Each takes a game and an effort, and raises `CheckFailed` or says what it covered."""


def checks_for(game: Game[Any]) -> Mapping[str, Callable[[Any, float], str]]:
    return plugin_kit.CHECKS if game.plugin else CHECKS


def check(game: Game[Any], effort: float = 1) -> dict[str, str]:
    """Runs every check. `effort` scales the number of games; the same effort plays the same games."""
    return {name: run(game, effort) for name, run in checks_for(game).items()}
