"""The legal answers to each decision."""

from collections.abc import Sequence

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import SeatNumber
from facedown_engine.games.white_rose.actions import PLAY, SKIP, Answer, cast, pass_coin
from facedown_engine.games.white_rose.crystals import Duty, duty_of, nameable, swappable
from facedown_engine.games.white_rose.state import State


def choices(state: State, seat: SeatNumber) -> Sequence[Answer]:
    match state.phase:
        case pb.PHASE_PASS_COIN:
            return [pass_coin(s) for s in state.seats if s != seat and not state.player(s).has_cast]
        case pb.PHASE_CAST:
            return [cast(*targets) for targets in nameable(state)]
        case pb.PHASE_PLAY:
            return _turn(state, seat)
        case pb.PHASE_SWAP_TARGET:
            return [*(cast(*targets) for targets in swappable(state)), SKIP]
        case pb.PHASE_SWAP_CARD:
            return _any_card(state, seat)
        case _:
            return ()


def _turn(state: State, seat: SeatNumber) -> list[Answer]:
    match duty_of(state, seat):
        case Duty.PLAY:
            return _any_card(state, seat)
        case Duty.PLAY_DRAWN_OR_PASS:
            return [PLAY[state.drawn], SKIP]
        case _:
            return [*_any_card(state, seat), SKIP]


def _any_card(state: State, seat: SeatNumber) -> list[Answer]:
    return [PLAY[card] for card in dict.fromkeys(state.player(seat).hand)]


def clock_choices(offered: Sequence[Answer]) -> Sequence[Answer]:
    """The clock passes or declines if it may."""
    return (SKIP,) if SKIP in offered else offered
