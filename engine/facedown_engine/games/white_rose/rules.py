"""A round: the coin, the crystal, a turn for everyone, and the reveal."""

from msgspec.structs import replace

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.contract import SeatNumber, Step
from facedown_engine.games.white_rose import events
from facedown_engine.games.white_rose.cards import GHOST, NO_CARD, Card, with_cards, without
from facedown_engine.games.white_rose.crystals import SKILLS, Duty, duty_of, nameable, swappable
from facedown_engine.games.white_rose.endings import ending_after_reveal
from facedown_engine.games.white_rose.events import Log
from facedown_engine.games.white_rose.state import NOBODY, Reveal, Seats, State
from facedown_engine.randomness import Rng


def waiting_on(state: State) -> Seats:
    return () if state.deciding == NOBODY else (state.deciding,)


def apply(state: State, seat: SeatNumber, action: pb.Action, rng: Rng) -> Step[State, pb.Event]:
    log: Log = []
    match state.phase:
        case pb.PHASE_PASS_COIN:
            state = _pass_coin(state, action.pass_coin, rng, log)
        case pb.PHASE_CAST:
            state = _cast(state, tuple(sorted(action.cast.targets)), rng, log)
        case pb.PHASE_PLAY:
            state = _play(state, seat, action.play, log) if action.play else _pass(state, seat, log)
            state = _take_turns(state, log)
        case pb.PHASE_SWAP_TARGET:
            state = _order_swap(state, action.cast.targets[0] if action.cast.targets else NOBODY, log)
        case pb.PHASE_SWAP_CARD:
            state = _swap(state, seat, action.play, log)
    return Step(state, log)


def _pass_coin(state: State, caster: SeatNumber, rng: Rng, log: Log) -> State:
    crystal = state.player(caster).crystal
    log += events.coin_passed(state.coin, caster), events.crystal_cast(caster, crystal)
    state = state.with_player(caster, has_cast=True)
    state = replace(state, coin=caster, round=state.round + 1, crystal=crystal)
    if nameable(state):
        return _ask(state, caster, pb.PHASE_CAST)
    binds = SKILLS[crystal].binds
    return _cast(state, binds(state) if binds else (), rng, log)


def _cast(state: State, targets: Seats, rng: Rng, log: Log) -> State:
    skill = SKILLS[state.crystal]
    if targets:
        log.append(events.targeted(targets))
        state = replace(state, targets=targets)
    found_nobody = (skill.names or skill.binds) and not targets
    if skill.effect and not found_nobody:
        state = skill.effect(state, rng, log)
    return _take_turns(state, log)


def _take_turns(state: State, log: Log) -> State:
    """Goes round the table, deciding for those whom everyone knows to have no say."""
    skill = SKILLS[state.crystal]
    first = state.left_of(state.coin) if skill.caster_goes_last else state.coin
    for seat in (*state.seats[first - 1 :], *state.seats[: first - 1]):
        if state.player(seat).stance != pb.STANCE_UNDECIDED:
            continue
        match duty_of(state, seat):
            case Duty.PASS:
                state = _pass(state, seat, log)
            case Duty.PLAY_DRAWN:
                state = _play(state, seat, state.drawn, log)
            case _:
                return _ask(state, seat, pb.PHASE_PLAY)
    if skill.swaps and swappable(state):
        return _ask(state, state.coin, pb.PHASE_SWAP_TARGET)
    return _reveal(state, log)


def _play(state: State, seat: SeatNumber, card: Card, log: Log) -> State:
    log += events.decided(seat, pb.STANCE_PLAYED), events.laid(seat, card)
    hand = without(state.player(seat).hand, card)
    return _end_turn(state.with_player(seat, stance=pb.STANCE_PLAYED, hand=hand, face_down=card), seat)


def _pass(state: State, seat: SeatNumber, log: Log) -> State:
    log.append(events.decided(seat, pb.STANCE_PASSED))
    return _end_turn(state.with_player(seat, stance=pb.STANCE_PASSED), seat)


def _end_turn(state: State, seat: SeatNumber) -> State:
    return replace(state, drawn=NO_CARD) if seat in state.targets else state


def _order_swap(state: State, target: SeatNumber, log: Log) -> State:
    log.append(events.swapped(target))
    if target == NOBODY:
        return _reveal(state, log)
    return _ask(replace(state, targets=(target,)), target, pb.PHASE_SWAP_CARD)


def _swap(state: State, seat: SeatNumber, card: Card, log: Log) -> State:
    log.append(events.laid(seat, card))
    player = state.player(seat)
    hand = with_cards(without(player.hand, card), player.face_down)
    return _reveal(state.with_player(seat, hand=hand, face_down=card), log)


def _reveal(state: State, log: Log) -> State:
    laid = sorted((p.face_down, seat) for seat, p in enumerate(state.players, 1) if p.face_down)
    owners = tuple(seat for _, seat in laid) if SKILLS[state.crystal].opens_reveal else ()
    reveal = Reveal(state.round, tuple(card for card, _ in laid), owners)
    log.append(events.revealed(reveal))
    state = replace(
        state,
        players=tuple(replace(p, stance=pb.STANCE_UNDECIDED, face_down=NO_CARD) for p in state.players),
        crystal=pb.CRYSTAL_UNSPECIFIED,
        targets=(),
        altar=with_cards(state.altar, *reveal.sacrificed),
        dead=with_cards(state.dead, *reveal.killed),
        spent_blades=with_cards(state.spent_blades, *reveal.spent),
        discarded_ghosts=state.discarded_ghosts + reveal.cards.count(GHOST),
        last_reveal=reveal,
    )
    ending = ending_after_reveal(state)
    if ending is None:
        return _ask(state, state.coin, pb.PHASE_PASS_COIN)
    state = replace(state, phase=pb.PHASE_OVER, deciding=NOBODY, ending=ending)
    log.append(events.ended(state))
    return state


def _ask(state: State, seat: SeatNumber, phase: pb.Phase.ValueType) -> State:
    return replace(state, deciding=seat, phase=phase)
