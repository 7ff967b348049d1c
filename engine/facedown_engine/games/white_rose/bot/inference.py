"""Weighs each seat's stories against everyone else's.

Two facts tie the seats together: every part is played by exactly one seat, and each reveal held
exactly so many Ghosts. Each is applied exactly, and the two trade their findings a few times (belief
propagation). A weight falls to 0 only by contradiction, so the truth always keeps some.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import TypeAlias

from facedown_engine.contract import SeatNumber
from facedown_engine.games.white_rose.bot.evidence import Evidence, Laid
from facedown_engine.games.white_rose.bot.stories import Story, parts, stories_of
from facedown_engine.games.white_rose.cards import BELIEVER, GHOST

Weighed: TypeAlias = list[tuple[Story, float]]
"""A seat's stories, each with its probability."""

_Odds: TypeAlias = tuple[float, float]
"""The weights of "another card" and "a Ghost", so that a bool can index them."""

_Step: TypeAlias = list[tuple[int, list[tuple[int, int]]]]
"""For each set of parts that the earlier seats took: each part still free, and the set it leads to."""

_EXCHANGES = 2


def infer(evidence: Evidence) -> dict[SeatNumber, Weighed]:
    all_parts = parts(evidence)
    column = {part: index for index, part in enumerate(all_parts)}
    stories = {seat: stories_of(seat, all_parts, evidence) for seat in evidence.seats}
    ghost_odds: dict[SeatNumber, dict[int, _Odds]] = {
        seat: dict.fromkeys(_mixed_rounds(seat, evidence), (1.0, 1.0)) for seat in evidence.seats
    }

    def weigh() -> dict[SeatNumber, Weighed]:
        alone = {seat: [(s, _weight(s, ghost_odds[seat])) for s in stories[seat]] for seat in stories}
        fits = [[0.0] * len(column) for _ in alone]
        for row, weighed in zip(fits, alone.values(), strict=True):
            for story, weight in weighed:
                row[column[story.part]] += weight
        rests = _fit_of_the_rest(fits, tuple(all_parts.values()))
        return {
            seat: _normalized([(story, weight * rest[column[story.part]]) for story, weight in weighed])
            for (seat, weighed), rest in zip(alone.items(), rests, strict=True)
        }

    weighed = weigh()
    for _ in range(_EXCHANGES if any(ghost_odds.values()) else 0):
        for round_number, cards in evidence.reveals.items():
            _count_ghosts(round_number, cards.count(GHOST), weighed, ghost_odds)
        weighed = weigh()
    return weighed


def _mixed_rounds(seat: SeatNumber, evidence: Evidence) -> list[int]:
    """Those of the seat's rounds whose reveal held both a Ghost and a Believer."""
    rounds = (deed.round for deed in evidence.deeds[seat] if isinstance(deed, Laid))
    return [r for r in rounds if {GHOST, BELIEVER}.issubset(evidence.reveals.get(r, ()))]


def _weight(story: Story, ghost_odds: dict[int, _Odds]) -> float:
    weight = story.likelihood
    for round_number, odds in ghost_odds.items():
        weight *= odds[round_number in story.ghost_rounds]
    return weight


def _normalized(weighed: Weighed) -> Weighed:
    total = sum(weight for _, weight in weighed)
    return [(story, weight / total) for story, weight in weighed if weight]


def _fit_of_the_rest(fits: Sequence[Sequence[float]], counts: tuple[int, ...]) -> list[list[float]]:
    """For each seat and part: the weight of all the ways to hand the other parts to the other seats."""
    size, steps = _handouts(counts)
    before, after = [0.0] * size, [0.0] * size
    before[0] = after[-1] = 1.0
    for fit, step in zip(fits, steps, strict=True):
        for taken, moves in step:
            if so_far := before[taken]:
                for part, then in moves:
                    before[then] += so_far * fit[part]
    rests = [[0.0] * len(counts) for _ in fits]
    for fit, step, rest in reversed(list(zip(fits, steps, rests, strict=True))):
        for taken, moves in step:
            if so_far := before[taken]:
                for part, then in moves:
                    after[taken] += fit[part] * after[then]
                    rest[part] += so_far * after[then]
    return rests


@cache
def _handouts(counts: tuple[int, ...]) -> tuple[int, list[_Step]]:
    """Numbers every set of parts that can have been taken, and lists the step of each seat in turn."""
    numbers = {taken: n for n, taken in enumerate(product(*(range(count + 1) for count in counts)))}
    steps: list[_Step] = [[] for _ in range(sum(counts))]
    for taken, number in numbers.items():
        free = (part for part, count in enumerate(counts) if taken[part] < count)
        if moves := [(p, numbers[(*taken[:p], taken[p] + 1, *taken[p + 1 :])]) for p in free]:
            steps[sum(taken)].append((number, moves))
    return len(numbers), steps


def _count_ghosts(
    round_number: int,
    ghosts: int,
    weighed: dict[SeatNumber, Weighed],
    ghost_odds: dict[SeatNumber, dict[int, _Odds]],
) -> None:
    """Sets each player's odds of a Ghost in this round from how well the others account for the rest."""
    claims = {
        seat: _claim(round_number, weighed[seat], odds[round_number])
        for seat, odds in ghost_odds.items()
        if round_number in odds
    }
    for seat in claims:
        by_count = [1.0] + [0.0] * ghosts
        for other, (no, yes) in claims.items():
            if other != seat:
                for count in range(ghosts, 0, -1):
                    by_count[count] = by_count[count] * no + by_count[count - 1] * yes
                by_count[0] *= no
        total = by_count[ghosts] + by_count[ghosts - 1]
        ghost_odds[seat][round_number] = (by_count[ghosts] / total, by_count[ghosts - 1] / total)


def _claim(round_number: int, weighed: Weighed, told: _Odds) -> _Odds:
    """A seat's odds of a Ghost in a round, less what that round's count has already told it."""
    odds = [0.0, 0.0]
    for story, chance in weighed:
        was_ghost = round_number in story.ghost_rounds
        odds[was_ghost] += chance / told[was_ghost]
    return odds[0], odds[1]
