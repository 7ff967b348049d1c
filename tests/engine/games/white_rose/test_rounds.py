"""The course of a round, the endings and the clock."""

import pytest

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine import NotYourTurn
from facedown_engine.games.white_rose import GAME
from facedown_engine.games.white_rose.cards import BELIEVER, BISHOP, DARK_BLADE, DOUBLE_BLADE, GHOST, ROSE
from tests.engine.games.white_rose.table import BLADE_TEAM, ROLES, ROSE_TEAM, Table, long_game


def test_the_first_coin_casts_nothing():
    table = Table(coin=2)

    assert table.told(0, "coin_passed") == [pb.Event.CoinPassed(giver=0, receiver=2)]
    assert (table.board.round, table.board.phase, table.asked) == (0, pb.PHASE_PASS_COIN, 2)
    assert table.secrets(2).HasField("crystal")
    assert not any(seat.HasField("used_crystal") for seat in table.board.seats)


def test_the_coin_turns_its_receivers_crystal_up():
    table = Table({3: pb.CRYSTAL_GLIMPSE}).answer("coin:3")

    assert table.told(0, "crystal_cast") == [pb.Event.CrystalCast(seat=3, crystal=pb.CRYSTAL_GLIMPSE)]
    assert table.board.crystal == table.board.seats[2].used_crystal == pb.CRYSTAL_GLIMPSE
    assert not table.secrets(3).HasField("crystal")


def test_the_coin_is_asked_for_even_when_one_crystal_is_left():
    assert Table().round(1).round(2).round(3).round(4).keys == ["coin:5"]


def test_a_stance_is_public_and_the_card_is_not():
    table = Table().answer("coin:1", "play:rose", "skip")

    stances = [(seat.stance, seat.hand_size) for seat in table.board.seats[:3]]
    assert stances == [(pb.STANCE_PLAYED, 2), (pb.STANCE_PASSED, 3), (pb.STANCE_UNDECIDED, 3)]
    assert table.secrets(1).face_down == ROSE
    assert table.who_was_told("laid") == [1]


def test_the_reveal_clears_the_round():
    table = Table().round(1, {1: GHOST, 2: BISHOP})

    assert {seat.stance for seat in table.board.seats} == {pb.STANCE_UNDECIDED}
    assert not table.secrets(1).HasField("face_down")
    assert table.board.last_reveal == pb.Reveal(round=1, cards=[BISHOP, GHOST], sacrificed=[BISHOP])


def test_a_blade_kills_the_flowers_beside_it():
    table = Table().round(1, {1: GHOST, 2: BISHOP, 4: BELIEVER, 5: DARK_BLADE})

    cards = [BISHOP, BELIEVER, GHOST, DARK_BLADE]
    assert table.board.last_reveal == pb.Reveal(round=1, cards=cards, killed=cards[:2], spent=[DARK_BLADE])


def test_an_empty_hand_passes_unasked():
    table = long_game({1: pb.CRYSTAL_GLIMPSE}, coin=1).empty_hands(2).answer("coin:1")

    assert table.lay() == [1, 3, 4, 5]
    assert [decided.seat for decided in table.told(0, "decided")[-5:]] == [1, 2, 3, 4, 5]


def test_a_team_stays_once_its_card_is_played():
    table = Table().round(1, {5: DARK_BLADE})

    assert (table.secrets(5).role, table.secrets(5).team) == (DARK_BLADE, pb.TEAM_BLADE)


def test_only_a_reveal_ends_a_round():
    events = Table().round(1, {1: GHOST}).match.observe(1).events

    assert [event.WhichOneof("kind") for event in events if GAME.ends_round(event)] == ["revealed"]


ALL_BUDS = {1: BELIEVER, 2: BELIEVER, 3: BELIEVER}
ENDINGS = {
    pb.ENDING_ROSE_KILLED: (BLADE_TEAM, [{1: ROSE, 4: DOUBLE_BLADE}]),
    pb.ENDING_RITUAL_COMPLETE: (ROSE_TEAM, [{1: ROSE}, ALL_BUDS]),
    pb.ENDING_KILL_TARGET: (BLADE_TEAM, [ALL_BUDS | {4: BELIEVER, 5: DARK_BLADE}]),
    pb.ENDING_HANDS_CLEAR: (
        ROSE_TEAM,
        [ALL_BUDS | {5: DARK_BLADE}, {}, {}, {}, {1: ROSE, 2: BISHOP, 3: BELIEVER}],
    ),
    pb.ENDING_HANDS_NOT_CLEAR: (BLADE_TEAM, [ALL_BUDS, {2: BISHOP, 3: BELIEVER}, {}, {}, {}]),
}


@pytest.mark.parametrize("ending", ENDINGS, ids=pb.Ending.Name)
def test_each_ending_names_its_winners_and_shows_every_card(ending):
    winners, rounds = ENDINGS[ending]
    table = Table()
    for caster, cards in enumerate(rounds, 1):
        assert table.match.winners == ()
        assert not table.board.HasField("result")
        table.round(caster, cards)

    result = table.board.result
    assert table.outcome == (ending, winners)
    assert (table.board.phase, result.winner) == (pb.PHASE_OVER, table.secrets(winners[0]).team)
    assert result.roles == list(ROLES)
    assert [hand.cards for hand in result.hands] == [table.secrets(seat).hand for seat in range(1, 6)]
    assert table.told(0, "ended") == [result]
    with pytest.raises(NotYourTurn):
        table.match.act(table.board.coin_seat, "skip")


def test_a_dead_rose_comes_before_the_kill_target():
    table = Table(kill_target=1).round(1, {1: ROSE, 3: BELIEVER, 5: DARK_BLADE})

    assert table.outcome == (pb.ENDING_ROSE_KILLED, BLADE_TEAM)
    assert table.board.dead == [ROSE, BELIEVER]


def test_the_options_move_the_targets():
    assert Table(sacrifice_target=1).round(1, {1: ROSE, 2: BISHOP}).match.winners == ROSE_TEAM
    assert Table(kill_target=1).round(1, {2: BISHOP, 5: DARK_BLADE}).match.winners == BLADE_TEAM
    assert not Table(sacrifice_target=4).round(1, {1: ROSE}).round(2, ALL_BUDS).match.over


def clock_keys(table):
    return [choice.key for choice in GAME.clock_choices(table.match.choices(table.asked))]


def test_the_clock_passes_or_declines_if_it_may():
    table = Table({1: pb.CRYSTAL_SWAP}).answer("coin:1")
    assert clock_keys(table) == ["skip"]

    table.lay({2: GHOST})
    assert clock_keys(table) == ["skip"]
    assert clock_keys(table.answer("cast:2")) == ["play:bishop", "play:believer"]


def test_the_clock_picks_among_all_answers_where_it_may_not_pass():
    table = Table({1: pb.CRYSTAL_COMPEL})
    assert clock_keys(table) == ["coin:1", "coin:2", "coin:3", "coin:4"]
    assert clock_keys(table.answer("coin:1")) == ["cast:2", "cast:3", "cast:4", "cast:5"]
    assert clock_keys(table.answer("cast:2", "skip")) == ["play:bishop", "play:believer", "play:ghost"]
