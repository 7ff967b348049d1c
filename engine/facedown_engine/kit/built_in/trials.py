"""Seeded games for the checks to play, with every draw on record."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, product
from typing import Any, NamedTuple, TypeVar

from google.protobuf import text_format
from google.protobuf.message import Message
from msgspec import structs

from facedown_engine.audit import Audit, Move
from facedown_engine.contract import SPECTATOR, Choice, Game, SeatNumber
from facedown_engine.errors import CheckFailed
from facedown_engine.match import Match
from facedown_engine.randomness import Rng

T = TypeVar("T")

MAX_MOVES = 10_000


def require(promise: object, complaint: str) -> None:
    if not promise:
        raise CheckFailed(complaint)


def audit_of(game: Game[Any]) -> Audit[Any]:
    if game.audit is None or not game.audit.options:
        raise CheckFailed(f"{game.id} needs an `audit` with at least one set of options.")
    return game.audit


def show(value: Any) -> str:
    """On one line, and the same in every process."""
    if isinstance(value, Message):
        return text_format.MessageToString(value, as_one_line=True, use_short_repeated_primitives=True)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(show, value))}]"
    return str(value)


class Tape(Rng):
    """An `Rng` that keeps what each call drew, and from what."""

    def __init__(self, source: Rng) -> None:
        self._source = source
        self.calls: list[list[Any]] = []

    def below(self, bound: int) -> int:
        return self.sample(range(bound), 1)[0]

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        drawn = self._draw(list(items), count)
        self.calls.append(drawn)
        return list(drawn)

    def choice(self, items: Sequence[T]) -> T:
        return self.sample(items, 1)[0]

    def _draw(self, pool: list[T], count: int) -> list[T]:
        return self._source.sample(pool, count)


class Played(NamedTuple):
    """A match, and the truth about the move that led to it."""

    match: Match
    move: Move[Any]


class Trial(NamedTuple):
    """One game to play."""

    game: Game[Any]
    players: int
    variant: str
    seed: str

    def __str__(self) -> str:
        return f"{self.game.id}, {self.players} players, options {self.variant!r}, seed {self.seed!r}"

    @property
    def options(self) -> Any:
        return audit_of(self.game).options[self.variant]

    @property
    def viewers(self) -> range:
        return range(SPECTATOR, self.players + 1)

    def start(self) -> Match:
        return Match.start(self.game, self.players, self.seed, self.options)

    def random_moves(self) -> Iterator[tuple[Match, SeatNumber, Choice[Any], Match]]:
        """Plays to the end, giving (before, seat, choice, after)."""
        match, rng = self.start(), Rng(self.seed, "kit")
        for _ in until_over():
            if match.over:
                return
            seat, choice = random_move(match, rng)
            before, match = match, match.play(seat, choice)
            yield before, seat, choice, match

    def deal_from(self, tape: Tape) -> Played:
        game = self.game
        taped = dataclasses.replace(game, start=lambda *setup: game.start(setup[0], setup[1], setup[2], tape))
        match = structs.replace(Match.start(taped, self.players, self.seed, self.options), game=game)
        return Played(match, Move(None, SPECTATOR, None, _flat(tape), match.state))

    @contextmanager
    def named_in_failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as failure:
            failure.add_note(f"In {self}.")
            raise


def play_from(tape: Tape, before: Match, seat: SeatNumber, choice: Choice[Any]) -> Played:
    game = before.game
    taped = dataclasses.replace(game, apply=lambda state, *_: game.apply(state, seat, choice.action, tape))
    match = structs.replace(structs.replace(before, game=taped).play(seat, choice), game=game)
    return Played(match, Move(before.state, seat, choice.action, _flat(tape), match.state))


def _flat(tape: Tape) -> list[Any]:
    return [item for call in tape.calls for item in call]


def trials(game: Game[Any], purpose: str, games: float) -> list[Trial]:
    """About this many games, spread evenly over every player count and option, and at least one of each."""
    setups = list(product(game.player_counts, audit_of(game).options))
    return [
        Trial(game, players, variant, f"{purpose}/{players}/{variant}/{lap}")
        for lap in range(max(1, round(games / len(setups))))
        for players, variant in setups
    ]


def random_move(match: Match, rng: Rng) -> tuple[SeatNumber, Choice[Any]]:
    seat = rng.choice(match.waiting_on)
    offered = match.choices(seat)
    require(offered, f"Seat {seat} is waited on but has no choice.")
    return seat, rng.choice(offered)


def until_over() -> Iterator[int]:
    """Counts moves, and fails a game that goes on and on."""
    for moves in count():
        require(moves < MAX_MOVES, f"The game did not end within {MAX_MOVES} moves.")
        yield moves
