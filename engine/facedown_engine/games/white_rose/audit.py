"""The table of who learns what, and the odds of each draw, for the test kit to hold the rules to."""

from collections.abc import Iterator

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.audit import Audit, Draw, Move
from facedown_engine.contract import SeatNumber
from facedown_engine.games.white_rose import cards
from facedown_engine.games.white_rose.cards import Card
from facedown_engine.games.white_rose.state import State

_WAKING = (cards.ROSE, cards.BISHOP, cards.DOUBLE_BLADE, cards.GREAT_BLADE)


def _cards(state: State) -> list[Card]:
    held = [card for player in state.players for card in (*player.hand, player.face_down) if card]
    ghosts = [cards.GHOST] * (state.discarded_ghosts + state.spare_ghosts)
    return [*held, *state.altar, *state.dead, *state.spent_blades, *ghosts]


def _learns(viewer: SeatNumber, move: Move[State]) -> Iterator[object]:
    before, after = move.before, move.after
    if before is None:
        yield from _from_the_deal(viewer, after)
        return
    action: pb.Action = move.action
    crystal = after.player(after.coin).crystal
    yield "in the open", action.WhichOneof("kind"), action.pass_coin, sorted(action.cast.targets)
    if action.pass_coin:
        yield "the crystal", crystal
        if crystal == pb.CRYSTAL_GLIMPSE and viewer in after.seats_of(cards.DARK_BLADE):
            yield "the Rose and the Bishop", after.seats_of(cards.ROSE, cards.BISHOP)
    if (drawn_from := _drawn_from(move)) and viewer == (
        after.coin if crystal == pb.CRYSTAL_PEEK else drawn_from
    ):
        yield "the card drawn", move.drawn
    if (reveal := after.last_reveal) and reveal != before.last_reveal:
        yield "the cards", sorted(reveal.cards)
        if crystal == pb.CRYSTAL_OPEN_REVEAL:
            yield "their owners", sorted(zip(reveal.owners, reveal.cards, strict=True))
    if after.ending:
        yield "the roles and hands", [(player.role, player.hand) for player in after.players]


def _from_the_deal(viewer: SeatNumber, state: State) -> Iterator[object]:
    yield "the coin", state.coin
    if viewer in state.seats:
        yield "mine", state.player(viewer).role, state.player(viewer).crystal
    if viewer in state.seats_of(*_WAKING):
        yield "who woke", state.seats_of(*_WAKING)


def _draws(move: Move[State]) -> Iterator[Draw]:
    state = move.after
    if move.before is None:
        yield Draw("the coin", [state.coin], state.seats)
        for seat, player in enumerate(state.players, 1):
            yield Draw(f"the role of seat {seat}", [player.role], cards.roles_for(len(state.players)))
            yield Draw(f"the crystal of seat {seat}", [player.crystal], range(1, 13))
    elif holder := _drawn_from(move):
        name = "the Peek" if state.player(state.coin).crystal == pb.CRYSTAL_PEEK else "the neighbor's card"
        yield Draw(name, move.drawn, move.before.player(holder).hand)


def _drawn_from(move: Move[State]) -> SeatNumber | None:
    """The seat of whose cards this move took one at random."""
    state, action = move.after, move.action
    crystal = state.player(state.coin).crystal
    if crystal == pb.CRYSTAL_PEEK and action.cast.targets:
        return int(action.cast.targets[0])
    neighbors = {pb.CRYSTAL_DRAW_RIGHT: state.right_of, pb.CRYSTAL_DRAW_LEFT: state.left_of}
    if move.before and action.pass_coin and crystal in neighbors:
        neighbor = neighbors[crystal](state.coin)
        return neighbor if move.before.player(neighbor).hand else None
    return None


AUDIT = Audit(
    options={
        "default": pb.Options(),
        "low-targets": pb.Options(sacrifice_target=1, kill_target=2),
        "high-targets": pb.Options(sacrifice_target=15, kill_target=15),
        "drawn-card-optional": pb.Options(drawn_card_optional=True),
    },
    cards=_cards,
    learns=_learns,
    draws=_draws,
)
