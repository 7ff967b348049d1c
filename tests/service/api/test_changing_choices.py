"""A decision lasts as long as its question. Nobody can play an answer to one that was withdrawn."""

from dataclasses import replace

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown.v1 import table_pb2
from facedown_engine import Catalog, Choice, Game, GameState, Step
from facedown_engine.replay import check_replay
from tests.support.clock import MovableClock
from tests.support.in_process import in_process
from tests.support.people import is_over, refused

TOP = 6


class Auction(GameState, frozen=True):
    bids: tuple[int, ...] = ()


def bid(price):
    return Choice(f"bid:{price}", pb.Action(play={"target": price}))


def price(state):
    return state.bids[-1] if state.bids else 0


def place_bid(state, seat, action, rng):
    assert action.play.target == price(state) + 1, "A stale bid was played."
    return Step(Auction((*state.bids, action.play.target)), [])


AUCTION = Game(  # It borrows another game's messages, which are all that the API has a field for.
    id="criminal_dance",
    player_counts=range(2, 3),
    messages=pb,
    state_type=Auction,
    start=lambda *_: Step(Auction(), []),
    waiting_on=lambda state: (1, 2) if price(state) < TOP else (),
    choices=lambda state, seat: [bid(price(state) + 1)],
    key=lambda action: f"bid:{action.play.target}",
    apply=place_bid,
    winners=lambda state: (1,) if price(state) == TOP else (),
    board=lambda state: pb.Board(round=price(state)),
    secrets=lambda state, seat: pb.Secrets(),
)
GAMES = Catalog([AUCTION])


async def test_new_choices_are_a_new_decision_with_a_new_deadline():
    clock = MovableClock()
    async with in_process(games=GAMES, clock=clock) as api:
        ada, bo = await api.game(2, decision_timeout={"seconds": 10})
        stale = await bo.decision()
        await clock.advance(4)
        table = (await ada.act()).view.table
        assert table.deadline.ToMilliseconds() == clock.now() + 10_000
        assert (await bo.decision()).id != stale.id
        for key in ("bid:1", "bid:2"):
            with refused("DECISION_CLOSED", "no longer open"):
                await bo.call("Act", decision_id=stale.id, choice_key=key)
        assert (await bo.act()).view.criminal_dance.board.round == 2


async def test_the_same_choices_keep_their_decision():
    patient = replace(AUCTION, choices=lambda state, seat: [bid(price(state) + 1 if seat == 1 else TOP)])
    async with in_process(games=Catalog([patient])) as api:
        ada, bo = await api.game(2)
        before = await bo.decision()
        await ada.act()
        assert await bo.decision() == before


async def test_neither_a_bot_nor_the_clock_plays_what_it_chose_for_an_earlier_price(caplog):
    clock = MovableClock()
    async with in_process(games=GAMES, clock=clock) as api:
        ada, bo = await api.game(2, decision_timeout={"seconds": 2})
        await bo.call("SetAutopilot", enabled=True)
        await clock.advance(0.9, step=0.1)
        await ada.act()
        await ada.act()
        await clock.advance(1.2, step=0.1)
        assert (await ada.view()).criminal_dance.board.round == 3
        await bo.call("SetAutopilot", enabled=False)
        await clock.advance(1.5, step=0.1)
        await bo.act()
        await clock.advance(6, step=0.25)
        assert is_over(await ada.table())
        replay = (await ada.call("GetReplay")).replay
    player, bot, by_clock = table_pb2.MOVER_PLAYER, table_pb2.MOVER_BOT, table_pb2.MOVER_CLOCK
    assert [move.by for move in replay.moves] == [player, player, bot, player, by_clock, by_clock]
    assert check_replay(replay, games=GAMES).over
    assert "failed" not in caplog.text
