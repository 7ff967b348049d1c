"""Plays the deductive bots against random ones: wins, the hints' accuracy, and CPU time.

Every game is seeded, so all figures but the times repeat exactly.
"""

import math
import os
import platform
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean, stdev
from typing import Any, NamedTuple

import click

from facedown_engine import GAMES, Choice, Match, Rng, SeatNumber, deductive_bot, random_bot
from facedown_engine.games.criminal_dance.cards import CULPRIT
from facedown_engine.games.white_rose.cards import BLADES, ROSE

Z_95 = 1.96
HINT_EVERY = 3
"""One in this many of the deductive bots' decisions is made as a hint: beliefs, and a suggestion."""

Side = Callable[[Match, int], list[SeatNumber]]
"""The seats whose wins are counted, given a fresh deal and the game's number."""


def one_seat(match: Match, number: int) -> list[SeatNumber]:
    return [number % match.players + 1]


def rose_team(match: Match, number: int) -> list[SeatNumber]:
    return [seat for seat in match.state.seats if match.state.player(seat).role not in BLADES]


def blade_team(match: Match, number: int) -> list[SeatNumber]:
    return list(match.state.seats_of(*BLADES))


def truths(match: Match) -> dict[str, Sequence[SeatNumber]]:
    """For each field of the game's `Beliefs`, the seats of which it is true."""
    if match.game.id == "criminal_dance":
        return {"culprit": [match.state.round.holder(CULPRIT)]}
    return {"rose": match.state.seats_of(ROSE), "blade_team": match.state.seats_of(*BLADES)}


class Contest(NamedTuple):
    game_id: str
    players: int
    side: Side

    def __str__(self) -> str:
        return f"{self.game_id}, {self.players}, {self.side.__name__.replace('_', ' ')}"


CONTESTS = [
    Contest("criminal_dance", 5, one_seat),
    Contest("criminal_dance", 8, one_seat),
    Contest("white_rose", 5, rose_team),
    Contest("white_rose", 5, blade_team),
    Contest("white_rose", 8, rose_team),
    Contest("white_rose", 8, blade_team),
]


@dataclass
class Record:
    """What one game showed."""

    share: float = 0
    briers: dict[str, list[float]] = field(default_factory=dict)
    uniform_briers: dict[str, float] = field(default_factory=dict)
    decision_seconds: list[float] = field(default_factory=list)
    hint_seconds: list[float] = field(default_factory=list)


def brier(chances: Sequence[float], true_of: Sequence[SeatNumber]) -> float:
    return sum((chance - (seat in true_of)) ** 2 for seat, chance in enumerate(chances, 1))


def play(contest: Contest, seed: str, deductive: bool, number: int) -> Record:
    seed = f"{seed}/{number}"
    match, record = Match.start(GAMES[contest.game_id], contest.players, seed), Record()
    side, rng, hints = contest.side(match, number), Rng(seed, "bots"), Rng(seed, "hints")
    while not match.over:
        seat = match.waiting_on[0]
        if not deductive or seat not in side:
            choice = random_bot(match, seat, rng)
        elif hints.below(HINT_EVERY) == 0:
            choice = _hint(match, seat, rng, record)
        else:
            started = time.process_time()
            choice = deductive_bot(match, seat, rng)
            record.decision_seconds.append(time.process_time() - started)
        match = match.play(seat, choice)
    record.share = sum(seat in side for seat in match.winners) / len(match.winners)
    return record


def _hint(match: Match, seat: SeatNumber, rng: Rng, record: Record) -> Choice[Any]:
    started = time.process_time()
    beliefs = match.game.beliefs(match.observe(seat))
    suggestion = deductive_bot(match, seat, rng)
    record.hint_seconds.append(time.process_time() - started)
    for name, true_of in truths(match).items():
        record.briers.setdefault(name, []).append(brier(getattr(beliefs, name), true_of))
        record.uniform_briers[name] = brier([len(true_of) / match.players] * match.players, true_of)
    return suggestion


def estimate(samples: Sequence[float]) -> str:
    """The mean of one sample a game, with its 95% confidence interval."""
    if len(samples) < 2:
        return "too few"
    return f"{fmean(samples):.3f} ± {Z_95 * stdev(samples) / math.sqrt(len(samples)):.3f}"


def milliseconds(seconds: Sequence[float], quantile: float) -> str:
    return f"{1000 * sorted(seconds)[math.ceil(quantile * len(seconds)) - 1]:.2f}" if seconds else "too few"


def wins_row(contest: Contest, records: Sequence[Record], random_records: Sequence[Record]) -> list[str]:
    shares, random_shares = [each.share for each in records], [each.share for each in random_records]
    return [str(contest), estimate(shares), estimate(random_shares)]


def hint_rows(contest: Contest, records: Sequence[Record]) -> list[list[str]]:
    hinted = [each for each in records if each.briers]
    return [
        [str(contest), name, estimate([fmean(each.briers[name]) for each in hinted]), f"{uniform:.3f}"]
        for name, uniform in (hinted[0].uniform_briers.items() if hinted else ())
    ]


def time_row(contest: Contest, records: Sequence[Record]) -> list[str]:
    decisions = [seconds for each in records for seconds in each.decision_seconds]
    hints = [seconds for each in records for seconds in each.hint_seconds]
    return [str(contest), *(milliseconds(times, q) for times in (decisions, hints) for q in (0.5, 0.99))]


def show(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    headings = ["Game, players, side", *headings]
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    click.echo(f"\n{title}\n")
    for row in (headings, ["-" * width for width in widths], *rows):
        click.echo(f"| {' | '.join(map(str.ljust, row, widths))} |")


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--games", type=click.IntRange(2), default=2000, help="For each figure.")
@click.option("--game", type=click.Choice(list(GAMES)), help="Only this game.")
@click.option("--seed", default="arena", help="Another gives other games.")
@click.option("--jobs", type=click.IntRange(1), default=os.cpu_count(), help="Processes.")
def main(games: int, game: str | None, seed: str, jobs: int) -> None:
    wins, hints, times = [], [], []
    with ProcessPoolExecutor(jobs) as pool:
        for contest in CONTESTS:
            if game not in (None, contest.game_id):
                continue
            click.echo(f"Playing {contest}", err=True)
            records, random_records = (
                list(pool.map(partial(play, contest, seed, deductive), range(games), chunksize=20))
                for deductive in (True, False)
            )
            wins.append(wins_row(contest, records, random_records))
            hints += hint_rows(contest, records)
            times.append(time_row(contest, records))
    click.echo(f"{games} games a figure, with 95% intervals. Python {platform.python_version()}.")
    show("Share of wins against random bots", ["Deductive", "Random"], wins)
    show("Brier score of the hints (0 is perfect)", ["Belief", "Hints", "Uniform guess"], hints)
    show("CPU time in ms", ["Move p50", "Move p99", "Hint p50", "Hint p99"], times)


if __name__ == "__main__":
    main()
