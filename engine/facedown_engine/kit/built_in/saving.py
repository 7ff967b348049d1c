"""A game that is saved and loaded at every step is the game that never was."""

from typing import Any

from facedown_engine.contract import Game
from facedown_engine.kit.built_in.trials import Trial, require, trials
from facedown_engine.match import Match

_GAMES = 36


def check_saving(game: Game[Any], effort: float) -> str:
    games = trials(game, "save", _GAMES * effort)
    moves = 0
    for trial in games:
        with trial.named_in_failures():
            moves += _play(trial)
    return f"{moves} moves in {len(games)} games"


def _play(trial: Trial) -> int:
    moves = 0
    for before, seat, choice, after in trial.random_moves():
        moves += 1
        loaded = _reloaded(before)
        require(loaded.view(seat) == before.view(seat), f"Loading changed the view of seat {seat}.")
        again = loaded.act(seat, choice.key)
        same = again.save() == after.save() and list(again.events) == list(after.events)
        require(same, f"{choice.key} had another outcome when it was played again on a loaded match.")
        if after.over:
            _reloaded(after)
    return moves


def _reloaded(match: Match) -> Match:
    loaded = Match.load(match.save(), match.game)
    require(loaded.state == match.state, "Loading changed the state. Do its annotations fit its values?")
    return loaded
