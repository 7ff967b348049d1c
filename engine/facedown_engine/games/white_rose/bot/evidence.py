"""A seat's events, sorted into what they say about each player."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import Knowledge, SeatNumber
from facedown_engine.games.white_rose.cards import BISHOP, NO_CARD, ROSE, WAKE_AT_NIGHT, Card, Cards
from facedown_engine.games.white_rose.crystals import FOLLOWING, SKILLS, Duty

Seen: TypeAlias = Knowledge[pb.View, pb.Event, pb.Action]


class Laid(NamedTuple):
    round: int
    duty: Duty
    card: Card = NO_CARD
    """Known for the observer's own cards, and after an open reveal."""


class Passed(NamedTuple):
    """Passes of the player's own free will, with the same hand."""

    times: int


class Showed(NamedTuple):
    """A card picked at random from the hand."""

    card: Card


class TookGhost(NamedTuple):
    pass


Deed: TypeAlias = Laid | Passed | Showed | TookGhost


class Evidence:
    """Each seat's possible roles and its deeds, oldest first, and each round's reveal."""

    def __init__(self, seen: Seen) -> None:
        board = seen.view.board
        self.lineup: Cards = tuple(board.roles)
        self.seats = range(1, len(self.lineup) + 1)
        self.roles = {seat: set(self.lineup) for seat in self.seats}
        self.deeds: dict[SeatNumber, list[Deed]] = {seat: [] for seat in self.seats}
        self.reveals: dict[int, Cards] = {}
        self._observer = seen.seat
        self._round = 0
        self._crystal = pb.CRYSTAL_UNSPECIFIED
        self._targets: tuple[SeatNumber, ...] = ()
        self._stances: dict[SeatNumber, pb.Stance.ValueType] = {}
        if seen.seat in self.roles:
            self.roles[seen.seat] = {seen.view.secrets.role}
        for event in seen.events:
            self._read(event)

    def duty_of(self, seat: SeatNumber) -> Duty:
        """What the latest crystal asks of a seat that has cards."""
        if seat not in self._targets:
            return Duty.FREE
        duty = SKILLS[self._crystal].duty
        if duty is Duty.FOLLOW:
            (partner,) = (target for target in self._targets if target != seat)
            return FOLLOWING[self._stances.get(partner, pb.STANCE_UNDECIDED)]
        return duty

    def _read(self, event: pb.Event) -> None:
        match event.WhichOneof("kind"):
            case "decided":
                self._note_turn(event.decided.seat, event.decided.stance)
            case "crystal_cast":
                self._round += 1
                self._crystal, self._targets, self._stances = event.crystal_cast.crystal, (), {}
            case "targeted":
                self._targets = tuple(event.targeted.seats)
            case "laid":
                self._name_card(self._observer, event.laid)
            case "revealed":
                self.reveals[self._round] = tuple(event.revealed.cards)
                for owner, card in zip(event.revealed.owners, event.revealed.cards, strict=False):
                    self._name_card(owner, card)
            case "woke":
                self._hold_exactly(event.woke.seats, WAKE_AT_NIGHT)
            case "glimpsed":
                self._hold_exactly(event.glimpsed.seats, frozenset({ROSE, BISHOP}))
            case "peeked":
                self.deeds[event.peeked.seat].append(Showed(event.peeked.card))
            case "ghost_given":
                self.deeds[event.ghost_given].append(TookGhost())
            case "ended":
                self.roles = {seat: {role} for seat, role in enumerate(event.ended.roles, 1)}

    def _note_turn(self, seat: SeatNumber, stance: pb.Stance.ValueType) -> None:
        deeds, duty = self.deeds[seat], self.duty_of(seat)
        self._stances[seat] = stance
        if stance == pb.STANCE_PLAYED:
            deeds.append(Laid(self._round, duty))
        elif duty is Duty.FREE:
            if deeds and isinstance(last := deeds[-1], Passed):
                deeds[-1] = Passed(last.times + 1)
            else:
                deeds.append(Passed(1))

    def _name_card(self, seat: SeatNumber, card: Card) -> None:
        laid = self.deeds[seat][-1]
        assert isinstance(laid, Laid)
        self.deeds[seat][-1] = laid._replace(card=card)

    def _hold_exactly(self, seats: Sequence[SeatNumber], roles: frozenset[Card]) -> None:
        for seat, possible in self.roles.items():
            self.roles[seat] = possible & roles if seat in seats else possible - roles
