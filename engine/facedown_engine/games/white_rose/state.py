"""The whole truth of a game. It never goes on the wire."""

from typing import TypeAlias

from msgspec.structs import replace

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import GameState, SeatNumber
from facedown_engine.games.white_rose.cards import BLADES, FLOWERS, NO_CARD, Card, Cards

Crystal: TypeAlias = pb.Crystal.ValueType
Seats: TypeAlias = tuple[SeatNumber, ...]

NOBODY: SeatNumber = 0


class Player(GameState, frozen=True):
    role: Card
    hand: Cards
    crystal: Crystal
    has_cast: bool = False
    stance: pb.Stance.ValueType = pb.STANCE_UNDECIDED
    face_down: Card = NO_CARD


class Reveal(GameState, frozen=True):
    round: int
    cards: Cards
    owners: Seats
    """Empty unless the reveal was open."""

    @property
    def spent(self) -> Cards:
        return tuple(card for card in self.cards if card in BLADES)

    @property
    def sacrificed(self) -> Cards:
        return () if self.spent else self._flowers

    @property
    def killed(self) -> Cards:
        return self._flowers if self.spent else ()

    @property
    def _flowers(self) -> Cards:
        return tuple(card for card in self.cards if card in FLOWERS)


class State(GameState, frozen=True):
    players: tuple[Player, ...]
    sacrifice_target: int
    kill_target: int
    drawn_card_optional: bool
    coin: SeatNumber
    """During a round, the caster."""
    deciding: SeatNumber
    phase: pb.Phase.ValueType = pb.PHASE_PASS_COIN
    round: int = 0
    crystal: Crystal = pb.CRYSTAL_UNSPECIFIED
    targets: Seats = ()
    drawn: Card = NO_CARD
    """Under crystals 3 and 4, a card that is still in the target's hand."""
    altar: Cards = ()
    dead: Cards = ()
    spent_blades: Cards = ()
    discarded_ghosts: int = 0
    spare_ghosts: int = 1
    last_reveal: Reveal | None = None
    ending: pb.Ending.ValueType = pb.ENDING_UNSPECIFIED

    @property
    def seats(self) -> range:
        return range(1, len(self.players) + 1)

    def player(self, seat: SeatNumber) -> Player:
        return self.players[seat - 1]

    def left_of(self, seat: SeatNumber) -> SeatNumber:
        return seat % len(self.players) + 1

    def right_of(self, seat: SeatNumber) -> SeatNumber:
        return (seat - 2) % len(self.players) + 1

    def seats_of(self, *roles: Card) -> Seats:
        return tuple(seat for seat, player in enumerate(self.players, 1) if player.role in roles)

    def with_player(self, seat: SeatNumber, **changes: object) -> "State":
        changed = replace(self.player(seat), **changes)
        return replace(self, players=(*self.players[: seat - 1], changed, *self.players[seat:]))
