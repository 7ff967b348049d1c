"""Twin games: two games that differ only in what a viewer may not know give that viewer the same bytes.

Both twins are played by the rules from the deal on, so neither is a position that cannot arise. The
second gets slightly different draws and, now and then, a different move. Whether a viewer may notice
is for the game's `Audit.learns` to say, which sees no event or view: a leak cannot excuse itself.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from google.protobuf.empty_pb2 import Empty
from msgspec import structs

from facedown_engine.contract import SPECTATOR, Game, SeatNumber
from facedown_engine.errors import CheckFailed
from facedown_engine.kit.built_in.random_play import refusal
from facedown_engine.kit.built_in.trials import (
    Played,
    Tape,
    Trial,
    audit_of,
    play_from,
    random_move,
    require,
    show,
    trials,
    until_over,
)
from facedown_engine.match import Match
from facedown_engine.randomness import Rng

T = TypeVar("T")

_GAMES = 72
_TRIES_PER_DEAL = 30
_TRIES_PER_MOVE = 6
_TAKEBACKS_PER_GAME = 8
_ERRORS_PER_DECISION = 6
_MOVES_PER_BOT_CHECK = 25


def check_twins(game: Game[Any], effort: float) -> str:
    games = trials(game, "twins", _GAMES * effort)
    compared = 0
    for trial in games:
        with trial.named_in_failures():
            compared += _Search(trial).run()
    return f"{compared} comparisons of differing twins in {len(games)} games"


class _Twins(NamedTuple):
    one: Match
    other: Match
    fooled: tuple[SeatNumber, ...]
    """The viewers who have learned the same in both, from the deal until now."""


class _Echo(Tape):
    """Draws what another tape drew as far as the pool allows, then trades the places of a few items."""

    def __init__(self, source: Rng, model: Tape, swaps: int) -> None:
        super().__init__(source)
        self._model = iter(model.calls)
        self._swaps = swaps

    def _draw(self, pool: list[T], count: int) -> list[T]:
        rng = self._source
        wanted = next(self._model, [])[:count]
        kept = {place: pool.pop(pool.index(item)) for place, item in enumerate(wanted) if item in pool}
        rest = rng.shuffled(pool)
        order = [kept[place] if place in kept else rest.pop() for place in range(count)] + rest
        for _ in range(rng.below(self._swaps + 1) if count else 0):
            a, b = rng.below(count), rng.below(len(order))
            order[a], order[b] = order[b], order[a]
        return order[:count]


class _Search:
    """Plays a pair of twins to the end, steering so that one viewer cannot tell them apart for long."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._learns = audit_of(trial.game).learns
        self._rng = rng = Rng(trial.seed, "kit")
        self._viewer = rng.choice([SPECTATOR, *trial.viewers])
        self._swaps = rng.choice((1, 2, 4))
        # Twins that differ in little last long, and those that differ in much show more at once.
        self._own_moves_in_eight = rng.choice((0, 1, 4))
        self._compared = 0

    def run(self) -> int:
        path = [self._deal()]
        takebacks = _TAKEBACKS_PER_GAME
        for _ in until_over():
            twins = path[-1]
            if twins.one.over:
                break
            if following := self._move(twins):
                path.append(following)
            elif takebacks:
                takebacks -= 1
                del path[max(1, len(path) - 1 - self._rng.below(self._trial.players)) :]
            else:
                path = [self._identical(twins.one.play(*random_move(twins.one, self._rng)))]
        return self._compared

    def _identical(self, match: Match) -> _Twins:
        return _Twins(match, match, tuple(self._trial.viewers))

    def _deal(self) -> _Twins:
        one = self._trial.deal_from(tape := Tape(self._rng))
        for _ in range(_TRIES_PER_DEAL):
            other = self._trial.deal_from(_Echo(self._rng, tape, self._swaps))
            twins = self._compare(one, other, tuple(self._trial.viewers))
            if self._viewer in twins.fooled and one.match.state != other.match.state:
                return twins
        return self._identical(one.match)

    def _move(self, twins: _Twins) -> _Twins | None:
        rng = self._rng
        for attempt in range(_TRIES_PER_MOVE):
            seat, choice = random_move(twins.one, rng)
            offered = twins.other.choices(seat)
            same = [each for each in offered if each.key == choice.key]
            strays = attempt % 2 == 0 and rng.below(8) < self._own_moves_in_eight
            echoed = rng.choice(same if same and not strays else offered)
            one = play_from(tape := Tape(rng), twins.one, seat, choice)
            echo = _Echo(rng, tape, self._swaps if attempt < _TRIES_PER_MOVE - 1 else 0)
            other = play_from(echo, twins.other, seat, echoed)
            fooled = tuple(viewer for viewer in twins.fooled if viewer != seat or echoed.key == choice.key)
            following = self._compare(one, other, fooled)
            if self._viewer in following.fooled:
                return following
        return None

    def _compare(self, one: Played, other: Played, viewers: tuple[SeatNumber, ...]) -> _Twins:
        """Holds the twins to the audit for each viewer who could not tell them apart before this move."""
        a, b = one.match, other.match
        if a.state == b.state and a.memory == b.memory and one.move == other.move:
            return _Twins(a, b, viewers)
        fooled, restarts = [], (_restarts_the_clock(one), _restarts_the_clock(other))
        for viewer in viewers:
            facts, other_facts = list(self._learns(viewer, one.move)), list(self._learns(viewer, other.move))
            if facts == other_facts:
                self._look_for_leaks(a, b, viewer)
                require(
                    restarts[0] == restarts[1],
                    f"A secret leaks to {_name(viewer)} through the clock: it starts again in only one game, "
                    "since only there does every seat that has yet to answer get other choices.",
                )
                fooled.append(viewer)
            elif all(sense(a, viewer) == sense(b, viewer) for sense in _SENSES.values()):
                raise CheckFailed(
                    f"The audit says that {_name(viewer)} learns something that the game does not tell.\n"
                    f"  one game:  {facts}\n  its twin:  {other_facts}"
                )
        return _Twins(a, b, tuple(fooled))

    def _look_for_leaks(self, a: Match, b: Match, viewer: SeatNumber) -> None:
        self._compared += 1
        senses = dict(_SENSES)
        if viewer in a.waiting_on:
            actions = a.game.actions(a.players) or a.choices(viewer)
            tried = [self._rng.choice(actions) for _ in range(_ERRORS_PER_DECISION)]
            senses["errors"] = lambda m, seat: [(c.key, refusal(m, seat, c.action)) for c in tried]
        if viewer == self._viewer != SPECTATOR and self._rng.below(_MOVES_PER_BOT_CHECK) == 0:
            senses |= _BOT_SENSES
        for name, sense in senses.items():
            seen, other_seen = sense(a, viewer), sense(b, viewer)
            if seen != other_seen:
                raise CheckFailed(
                    f"A secret leaks to {_name(viewer)} through {name}.\n"
                    f"  one game:  {show(seen)}\n  its twin:  {show(other_seen)}"
                )


def _restarts_the_clock(played: Played) -> bool:
    match, move = played.match, played.move
    if move.before is None or match.questions.keys() <= {move.seat}:
        return True
    before = structs.replace(match, state=move.before).questions
    others = before.keys() & match.questions.keys() - {move.seat}
    return all(before[seat].id != match.questions[seat].id for seat in others)


class _Wire:
    """A message that compares by its bytes, and reads as text."""

    __slots__ = ("_bytes", "_message")

    def __init__(self, message: Any) -> None:
        self._message = message
        self._bytes = message.SerializeToString()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Wire) and self._bytes == other._bytes

    def __str__(self) -> str:
        return show(self._message)


def _bots_move(match: Match, seat: SeatNumber) -> str | None:
    if seat not in match.waiting_on:
        return None
    choice = match.game.deduce(match.observe(seat), Rng("twins", "kit/bot"))
    require(choice in match.choices(seat), f"The bot chose {choice.key}, which was not offered.")
    return choice.key


_Sense = Callable[[Match, SeatNumber], object]

_SENSES: dict[str, _Sense] = {
    "who is asked": lambda m, seat: m.waiting_on,
    "events": lambda m, seat: [(e.private_to, _Wire(e.body)) for e in m.events if e.reaches(seat)],
    "the view": lambda m, seat: _Wire(m.view(seat)),
    "choices": lambda m, seat: [(choice.key, _Wire(choice.action)) for choice in m.choices(seat)],
    "the winners": lambda m, seat: m.winners,
}

_BOT_SENSES: dict[str, _Sense] = {
    "what the bot remembers": lambda m, seat: list(map(_Wire, m.observe(seat).events)),
    "the bot's beliefs": lambda m, seat: _Wire(m.game.beliefs(m.observe(seat)) or Empty()),
    "the bot's move": _bots_move,
}


def _name(viewer: SeatNumber) -> str:
    return "spectators" if viewer == SPECTATOR else f"seat {viewer}"
