"""Over many seeded games, every draw gives each item as often as its odds say."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from facedown_engine.audit import Draw, Move
from facedown_engine.contract import Game
from facedown_engine.kit.built_in.trials import (
    Tape,
    Trial,
    audit_of,
    play_from,
    random_move,
    require,
    trials,
    until_over,
)
from facedown_engine.randomness import Rng

_DEALS = 1500
_GAMES = 72
_REPEATS = 24
_FALSE_ALARM = 1e-4
"""The most that a fair game risks, over all tallies together."""


@dataclass
class _Tally:
    seen: int = 0
    expected: float = 0
    variance: float = 0

    @property
    def chance(self) -> float:
        """At most how likely a fair draw is to stray this far, by Bernstein's inequality."""
        gap = abs(self.seen - self.expected)
        return 2 * math.exp(-(gap**2) / (2 * (self.variance + gap / 3))) if gap else 1


def check_fair_draws(game: Game[Any], effort: float) -> str:
    tallies: defaultdict[tuple[str, str], _Tally] = defaultdict(_Tally)
    draws = 0
    for purpose, games, moves in (("deal", _DEALS, _the_deal), ("draws", _GAMES, _every_move)):
        for trial in trials(game, purpose, games * effort):
            with trial.named_in_failures():
                for move in moves(trial):
                    claims = list(audit_of(game).draws(move))
                    require(claims or not move.drawn, "A move drew at random, but `draws` does not list it.")
                    for draw in claims:
                        _count(draw, tallies)
                    draws += len(claims)
    for (name, outcome), tally in sorted(tallies.items(), key=lambda each: each[1].chance):
        fair = tally.chance > _FALSE_ALARM / len(tallies)
        require(fair, f"Unfair: {name} gave {outcome} {tally.seen} times, not about {tally.expected:.0f}.")
    return f"{draws} draws in {len(tallies)} tallies"


def _the_deal(trial: Trial) -> Iterator[Move[Any]]:
    yield trial.deal_from(Tape(Rng(trial.seed, "kit"))).move


def _every_move(trial: Trial) -> Iterator[Move[Any]]:
    """A game's moves. Its first draws are made many times over, so that rare ones get a fair sample too."""
    rng, repeats = Rng(trial.seed, "kit"), _REPEATS
    match = trial.deal_from(Tape(rng)).match
    for _ in until_over():
        if match.over:
            return
        seat, choice = random_move(match, rng)
        played = play_from(Tape(rng), match, seat, choice)
        yield played.move
        if played.move.drawn and not any(match.game.starts_afresh(e.body) for e in played.match.events):
            yield from (play_from(Tape(rng), match, seat, choice).move for _ in range(repeats))
            repeats //= 2
        match = played.match


def _count(draw: Draw, tallies: defaultdict[tuple[str, str], _Tally]) -> None:
    pool, got = Counter(draw.pool), Counter(draw.items)
    require(got <= pool, f"Unfair: {draw.name} gave {list(draw.items)} out of {list(draw.pool)}.")
    if not pool:
        return
    # A bias toward one end of the pool, or against repeated cards, could cancel out in a tally by item.
    outcomes = defaultdict(list, {"the lowest": [min(pool)], "the highest": [max(pool)]})
    for item, copies in pool.items():
        outcomes[repr(item)].append(item)
        outcomes[f"an item with {copies} of its kind"].append(item)
    for outcome, items in outcomes.items():
        odds = sum(pool[item] for item in items) / len(draw.pool)
        tally = tallies[draw.name, outcome]
        tally.seen += sum(got[item] for item in items)
        tally.expected += len(draw.items) * odds
        tally.variance += len(draw.items) * odds * (1 - odds)
