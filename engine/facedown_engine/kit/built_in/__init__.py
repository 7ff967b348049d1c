"""The checks of a built-in game, which hold it to its `Audit`. See docs/built-in-games.md."""

from collections.abc import Callable, Mapping
from typing import Any

from facedown_engine.contract import Game
from facedown_engine.kit.built_in.determinism import check_determinism
from facedown_engine.kit.built_in.fairness import check_fair_draws
from facedown_engine.kit.built_in.random_play import check_random_play
from facedown_engine.kit.built_in.saving import check_saving
from facedown_engine.kit.built_in.twins import check_twins

CHECKS: Mapping[str, Callable[[Game[Any], float], str]] = {
    "random play": check_random_play,
    "saving": check_saving,
    "determinism": check_determinism,
    "twins": check_twins,
    "fair draws": check_fair_draws,
}
