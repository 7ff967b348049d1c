"""Every event, with its audience."""

from typing import TypeAlias

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import Event, SeatNumber, private, public
from facedown_engine.games.white_rose import views
from facedown_engine.games.white_rose.cards import Card
from facedown_engine.games.white_rose.state import Crystal, Player, Reveal, Seats, State

News: TypeAlias = Event[pb.Event]
Log: TypeAlias = list[News]
"""The events of the step under way. The rules append to it."""


def dealt(seat: SeatNumber, player: Player) -> News:
    body = pb.Event.Dealt(role=player.role, hand=player.hand, crystal=player.crystal)
    return private(seat, pb.Event(dealt=body))


def woke(seat: SeatNumber, awake: Seats) -> News:
    return private(seat, pb.Event(woke=pb.Event.SeatList(seats=awake)))


def coin_passed(giver: SeatNumber, receiver: SeatNumber) -> News:
    return public(pb.Event(coin_passed=pb.Event.CoinPassed(giver=giver, receiver=receiver)))


def crystal_cast(seat: SeatNumber, crystal: Crystal) -> News:
    return public(pb.Event(crystal_cast=pb.Event.CrystalCast(seat=seat, crystal=crystal)))


def targeted(seats: Seats) -> News:
    return public(pb.Event(targeted=pb.Event.SeatList(seats=seats)))


def drawn(neighbor: SeatNumber, card: Card) -> News:
    return private(neighbor, pb.Event(drawn=card))


def ghost_given(seat: SeatNumber) -> News:
    return public(pb.Event(ghost_given=seat))


def glimpsed(dark_blade: SeatNumber, seats: Seats) -> News:
    return private(dark_blade, pb.Event(glimpsed=pb.Event.SeatList(seats=seats)))


def peeked(caster: SeatNumber, seat: SeatNumber, card: Card) -> News:
    return private(caster, pb.Event(peeked=pb.Event.Peeked(seat=seat, card=card)))


def decided(seat: SeatNumber, stance: pb.Stance.ValueType) -> News:
    return public(pb.Event(decided=pb.Event.Decided(seat=seat, stance=stance)))


def laid(seat: SeatNumber, card: Card) -> News:
    return private(seat, pb.Event(laid=card))


def swapped(seat: SeatNumber) -> News:
    return public(pb.Event(swapped=pb.Event.Swapped(seat=seat)))


def revealed(reveal: Reveal) -> News:
    return public(pb.Event(revealed=views.reveal(reveal)))


def ended(state: State) -> News:
    return public(pb.Event(ended=views.result(state)))
