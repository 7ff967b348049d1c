"""The twelve crystals: whom each one reaches, what it does at once, and what it asks of its targets."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import SeatNumber
from facedown_engine.games.white_rose import events
from facedown_engine.games.white_rose.cards import BISHOP, DARK_BLADE, GHOST, ROSE, with_cards
from facedown_engine.games.white_rose.events import Log
from facedown_engine.games.white_rose.state import Crystal, Seats, State
from facedown_engine.randomness import Rng


class Duty(Enum):
    """What a player must do at their turn."""

    FREE = auto()
    PLAY = auto()
    PASS = auto()
    PLAY_DRAWN = auto()
    PLAY_DRAWN_OR_PASS = auto()
    FOLLOW = auto()
    """Do as the other target did, if they have decided: see `FOLLOWING`."""


FOLLOWING = {pb.STANCE_UNDECIDED: Duty.FREE, pb.STANCE_PLAYED: Duty.PLAY, pb.STANCE_PASSED: Duty.PASS}


# Whom the caster may name. Each answer is the seats named.


def _any_other(state: State) -> list[Seats]:
    return [(seat,) for seat in state.seats if seat != state.coin]


def _another_with_cards(state: State) -> list[Seats]:
    return [(seat,) for seat in _with_cards(state, state.seats) if seat != state.coin]


def _two_with_cards(state: State) -> list[Seats]:
    return list(combinations(_with_cards(state, state.seats), 2))


def swappable(state: State) -> list[Seats]:
    """Whom the Swap's caster may name once everyone has decided."""
    return [(seat,) for (seat,) in _another_with_cards(state) if state.player(seat).face_down]


# Whom a skill binds by itself.


def _right_neighbor(state: State) -> Seats:
    return _with_cards(state, [state.right_of(state.coin)])


def _left_neighbor(state: State) -> Seats:
    return _with_cards(state, [state.left_of(state.coin)])


def _both_neighbors(state: State) -> Seats:
    return tuple(sorted(_right_neighbor(state) + _left_neighbor(state)))


def _with_cards(state: State, seats: Iterable[SeatNumber]) -> Seats:
    return tuple(seat for seat in seats if state.player(seat).hand)


# What a skill does at once, to `state.targets`.


def _draw(state: State, rng: Rng, log: Log) -> State:
    (neighbor,) = state.targets
    card = rng.choice(state.player(neighbor).hand)
    log.append(events.drawn(neighbor, card))
    return replace(state, drawn=card)


def _give_ghost(state: State, rng: Rng, log: Log) -> State:
    (seat,) = state.targets
    log.append(events.ghost_given(seat))
    state = state.with_player(seat, hand=with_cards(state.player(seat).hand, GHOST))
    return replace(state, spare_ghosts=state.spare_ghosts - 1)


def _glimpse(state: State, rng: Rng, log: Log) -> State:
    (dark_blade,) = state.seats_of(DARK_BLADE)
    log.append(events.glimpsed(dark_blade, state.seats_of(ROSE, BISHOP)))
    return state


def _peek(state: State, rng: Rng, log: Log) -> State:
    (seat,) = state.targets
    log.append(events.peeked(state.coin, seat, rng.choice(state.player(seat).hand)))
    return state


class Skill(NamedTuple):
    names: Callable[[State], list[Seats]] | None = None
    binds: Callable[[State], Seats] | None = None
    effect: Callable[[State, Rng, Log], State] | None = None
    duty: Duty = Duty.FREE
    opens_reveal: bool = False
    caster_goes_last: bool = False
    swaps: bool = False


SKILLS: dict[Crystal, Skill] = {
    pb.CRYSTAL_COMPEL: Skill(names=_another_with_cards, duty=Duty.PLAY),
    pb.CRYSTAL_OPEN_REVEAL: Skill(opens_reveal=True),
    pb.CRYSTAL_DRAW_RIGHT: Skill(binds=_right_neighbor, effect=_draw, duty=Duty.PLAY_DRAWN),
    pb.CRYSTAL_DRAW_LEFT: Skill(binds=_left_neighbor, effect=_draw, duty=Duty.PLAY_DRAWN),
    pb.CRYSTAL_LINK: Skill(names=_two_with_cards, duty=Duty.FOLLOW),
    pb.CRYSTAL_LAST_WORD: Skill(caster_goes_last=True),
    pb.CRYSTAL_GIVE_GHOST: Skill(names=_any_other, effect=_give_ghost),
    pb.CRYSTAL_COMPEL_NEIGHBORS: Skill(binds=_both_neighbors, duty=Duty.PLAY),
    pb.CRYSTAL_GLIMPSE: Skill(effect=_glimpse),
    pb.CRYSTAL_SWAP: Skill(swaps=True),
    pb.CRYSTAL_PEEK: Skill(names=_another_with_cards, effect=_peek),
    pb.CRYSTAL_COMPEL_TWIN: Skill(names=_another_with_cards, duty=Duty.PLAY),
}


def nameable(state: State) -> list[Seats]:
    """The caster's answers as the crystal is turned up; none if it names nobody, or finds nobody."""
    names = SKILLS[state.crystal].names
    return names(state) if names else []


def duty_of(state: State, seat: SeatNumber) -> Duty:
    """It rests on public facts alone, so who is asked tells nothing about a hand."""
    if not state.player(seat).hand:
        return Duty.PASS
    duty = SKILLS[state.crystal].duty if seat in state.targets else Duty.FREE
    if duty is Duty.FOLLOW:
        (partner,) = (target for target in state.targets if target != seat)
        return FOLLOWING[state.player(partner).stance]
    if duty is Duty.PLAY_DRAWN and state.drawn_card_optional:
        return Duty.PLAY_DRAWN_OR_PASS
    return duty
