"""Whole games of a built-in game as text."""

from collections.abc import Iterator
from typing import Any

from facedown_engine.contract import Game
from facedown_engine.kit.built_in.trials import Trial, audit_of, show
from facedown_engine.match import Match


def playthroughs(game: Game[Any]) -> dict[str, str]:
    counts, variants = game.player_counts, list(audit_of(game).options)
    setups = [(counts[i], variants[j]) for i, j in ((0, 0), (len(counts) // 2, len(variants) // 2), (-1, -1))]
    return {
        f"{players}-players-{variant}.txt": transcript(Trial(game, players, variant, "playthrough"))
        for players, variant in setups
    }


def transcript(trial: Trial) -> str:
    return "".join(f"{line.rstrip()}\n" for line in _lines(trial))


def _lines(trial: Trial) -> Iterator[str]:
    yield f"{trial}, rules version {trial.game.rules_version}"
    yield f"options: {show(trial.options) or 'none'}"
    yield ""
    after = trial.start()
    yield "the deal"
    yield from _news(after)
    for before, seat, choice, after in trial.random_moves():
        yield f"seat {seat} knows {show(before.view(seat).secrets)}"
        yield f"  may {' '.join(offered.key for offered in before.choices(seat))}"
        yield f"  does {choice.key}"
        yield from _news(after)
    yield f"winners: {show(after.winners)}"


def _news(match: Match) -> Iterator[str]:
    for event in match.events:
        audience = f"seat {', '.join(map(str, event.private_to))}" if event.private_to else "all"
        yield f"    to {audience}: {show(event.body)}"
    if match.over or any(match.game.ends_round(event.body) for event in match.events):
        yield f"    board: {show(match.view().board)}"
    yield ""
