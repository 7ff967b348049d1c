"""All there is to know about a match. Tuples that have an item per seat start with seat 1."""

from typing import TypeAlias

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine.contract import GameState, SeatNumber
from facedown_engine.games.criminal_dance.cards import ACCOMPLICE, NO_CARD, Card, Hand

NOBODY: SeatNumber = 0

Hands: TypeAlias = tuple[Hand, ...]
Piles: TypeAlias = tuple[tuple[Card, ...], ...]


class Round(GameState, frozen=True):
    number: int
    hands: Hands
    played: Piles
    discarded: Piles
    turn: SeatNumber
    phase: pb.Phase.ValueType = pb.PHASE_PLAY
    pending: Card = NO_CARD
    """The Trade, Exchange or Dog that waits for answers."""
    target: SeatNumber = NOBODY
    asked: tuple[SeatNumber, ...] = ()
    """The seats that have yet to answer the pending card."""
    picks: tuple[tuple[SeatNumber, Card], ...] = ()
    """Ascending. A picked card stays in its hand until all have picked."""
    inspector_by: SeatNumber = NOBODY
    inspector_on: SeatNumber = NOBODY

    @property
    def seats(self) -> range:
        return range(1, len(self.hands) + 1)

    @property
    def accomplices(self) -> tuple[SeatNumber, ...]:
        return tuple(seat for seat, pile in enumerate(self.played, 1) if ACCOMPLICE in pile)

    def hand(self, seat: SeatNumber) -> Hand:
        return self.hands[seat - 1]

    def holder(self, card: Card) -> SeatNumber:
        for seat, hand in enumerate(self.hands, 1):
            if card in hand:
                return seat
        return NOBODY

    def left_of(self, seat: SeatNumber) -> SeatNumber:
        return seat % len(self.hands) + 1


class Result(GameState, frozen=True):
    round: int
    ending: pb.Ending.ValueType
    culprit: SeatNumber
    catcher: SeatNumber
    inspector: SeatNumber
    escaped: bool
    accomplices: tuple[SeatNumber, ...]
    points: tuple[int, ...]
    hands: Hands


class Setup(GameState, frozen=True):
    players: int
    target_score: int
    specials: pb.Specials.ValueType
    filler: pb.Filler.ValueType
    rigged: tuple[Hands, ...]


class State(GameState, frozen=True):
    setup: Setup
    round: Round
    scores: tuple[int, ...]
    last_result: Result | None = None
