"""What a game tells the test kit about itself. It is a second account of the rules: play never reads it."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

StateT = TypeVar("StateT")


@dataclass(frozen=True, repr=False)
class Move(Generic[StateT]):
    """The deal or an action, as it truly happened. It has no events or views, as those are under test."""

    before: StateT | None
    """None for the first deal, which has no seat or action either."""
    seat: int
    action: Any
    drawn: Sequence[Any]
    """All that the `Rng` returned, item by item."""
    after: StateT


class Draw(NamedTuple):
    """A claim that `items` came out of `pool`, and that every copy in it had the same chance."""

    name: str
    items: Sequence[Any]
    pool: Sequence[Any]
    """Of items that can be hashed and sorted."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Generic[StateT]):
    options: Mapping[str, Any]
    """The options to test, each under a name that can be part of a file's."""
    cards: Callable[[StateT], Iterable[Hashable]]
    """Every card, wherever it lies. They may change only when the game starts afresh."""
    learns: Callable[[int, Move[StateT]], Iterable[object]]
    """The facts that a viewer, a seat or the spectator, learns from a move: no more and no less.

    It goes without saying who moved, and that they know their own action. Leave out whatever follows
    from the facts so far, such as hand sizes, scores and whose turn it is: the kit checks that it does.
    """
    draws: Callable[[Move[StateT]], Iterable[Draw]]
    """Everything that the move left to chance."""
