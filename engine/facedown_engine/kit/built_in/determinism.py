"""The same seed and moves give the same game in any process, whatever order its sets come in."""

import hashlib
import os
import pkgutil
import subprocess
import sys
from typing import Any

from facedown_engine.contract import Game
from facedown_engine.errors import CheckFailed
from facedown_engine.kit.built_in.trials import Trial, require, trials
from facedown_engine.randomness import Rng

_GAMES = 12
_HASH_SEEDS = ("1", "2")


def check_determinism(game: Game[Any], effort: float) -> str:
    games = _trials(game, effort)
    here = [_fingerprint(trial) for trial in games]
    for hash_seed in _HASH_SEEDS:
        for trial, ours, theirs in zip(
            games, here, _in_another_process(game, effort, hash_seed), strict=True
        ):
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


def _in_another_process(game: Game[Any], effort: float, hash_seed: str) -> list[str]:
    program = f"import {__name__} as kit; kit.print_fingerprints({_address(game)!r}, {effort})"
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
    child = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    require(child.returncode == 0, f"The game failed in another process:\n{child.stderr}")
    return child.stdout.split()


def print_fingerprints(address: str, effort: float) -> None:
    print(*map(_fingerprint, _trials(pkgutil.resolve_name(address), effort)))


def _address(game: Game[Any]) -> str:
    """Where another process can import the game from."""
    for module_name, module in list(sys.modules.items()):
        for name, value in getattr(module, "__dict__", {}).items():
            if value is game and module_name != "__main__":
                return f"{module_name}:{name}"
    raise CheckFailed(f"Another process must import {game.id}: declare it at the top level of a module.")
