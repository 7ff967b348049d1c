"""The same seed and moves give the same game in any process, whatever order its sets come in."""

import hashlib
import sys
from typing import Any

from facedown_engine.contract import Game
from facedown_engine.errors import CheckFailed
from facedown_engine.kit.built_in.trials import Trial, require, trials
from facedown_engine.kit.processes import in_another_process
from facedown_engine.plugin.importing import PACKAGE
from facedown_engine.plugin.loading import module_of
from facedown_engine.randomness import Rng

_GAMES = 12
_HASH_SEEDS = ("1", "2")


def check_determinism(game: Game[Any], effort: float) -> str:
    games = _trials(game, effort)
    here = [_fingerprint(trial) for trial in games]
    for hash_seed in _HASH_SEEDS:
        complaint = "The game failed in another process:"
        there = in_another_process(hash_seed, complaint, _fingerprints, *_address(game), effort)
        for trial, ours, theirs in zip(games, here, there, strict=True):
            with trial.named_in_failures():
                require(ours == theirs, f"The game went differently under PYTHONHASHSEED={hash_seed}.")
    return f"{len(games)} games in {1 + len(_HASH_SEEDS)} processes"


def _trials(game: Game[Any], effort: float) -> list[Trial]:
    every = trials(game, "determinism", _GAMES * effort)
    return Rng(game.id, "kit").sample(every, min(len(every), max(1, round(_GAMES * effort))))


def _fingerprint(trial: Trial) -> str:
    digest = hashlib.sha256(trial.start().save())
    for moves, (before, seat, _, after) in enumerate(trial.random_moves()):
        keys = [choice.key for choice in before.choices(seat)]
        if moves % 20 == 0:
            keys.append(trial.game.deduce(before.observe(seat), Rng(trial.seed, "kit/bot")).key)
        digest.update(after.save() + after.view(seat).SerializeToString() + " ".join(keys).encode())
    return digest.hexdigest()


def _fingerprints(source: str, name: str, effort: float) -> list[str]:
    return [*map(_fingerprint, _trials(getattr(module_of(source), name), effort))]


def _address(game: Game[Any]) -> tuple[str, str]:
    """The module or file from which another process can load the game, and its name there."""
    for module_name, module in list(sys.modules.items()):
        names = getattr(module, "__dict__", {})
        for name, value in names.items():
            if value is game and module_name != "__main__":
                importable = names.get("__spec__") and not PACKAGE.match(module_name)
                return module_name if importable else names.get("__file__", module_name), name
    raise CheckFailed(f"Another process must import {game.id}: declare it at the top level of a module.")
