"""Seventeen situations that are easy to get wrong.

Seat 1 is the Rose, 2 the Bishop, 3 a Believer, 4 the Double Blade and 5 the Dark Blade.
"""

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.games.white_rose.cards import BELIEVER, BISHOP, DARK_BLADE, DOUBLE_BLADE, GHOST, ROSE
from tests.engine.games.white_rose.table import BLADE_TEAM, ROSE_TEAM, Table, long_game


def test_the_rose_team_wins_by_clear_hands_though_the_blades_hold_believers():
    table = Table()
    table.round(1, {1: ROSE, 2: BISHOP, 3: BELIEVER})
    table.round(2, {1: BELIEVER, 2: BELIEVER, 3: BELIEVER, 4: DOUBLE_BLADE})
    table.round(3).round(4).round(5)

    assert table.board.altar == [ROSE, BISHOP, BELIEVER]
    assert table.board.dead == [BELIEVER] * 3
    assert all(BELIEVER in table.secrets(seat).hand for seat in BLADE_TEAM)
    assert table.outcome == (pb.ENDING_HANDS_CLEAR, ROSE_TEAM)


def test_the_rose_is_no_bud():
    table = Table().round(1, {1: ROSE, 2: BISHOP, 3: BELIEVER})

    assert len(table.board.altar) == table.board.sacrifice_target
    assert not table.match.over


def test_blades_are_no_kills():
    table = Table().round(1, {2: BELIEVER, 3: BELIEVER, 4: DOUBLE_BLADE})
    table.round(2, {3: BELIEVER, 4: DOUBLE_BLADE, 5: DARK_BLADE})

    assert table.board.dead == [BELIEVER] * 3
    assert table.board.spent_blades == [DOUBLE_BLADE, DOUBLE_BLADE, DARK_BLADE]
    assert not table.match.over


def test_a_full_altar_wins_nothing_without_the_rose():
    table = Table().round(1, dict.fromkeys(range(1, 6), BELIEVER))
    assert table.board.altar == [BELIEVER] * 5
    assert not table.match.over

    table.round(2, {1: ROSE, 5: DARK_BLADE})
    assert table.outcome == (pb.ENDING_ROSE_KILLED, BLADE_TEAM)


def test_a_later_blade_cannot_reach_the_altar():
    table = Table().round(1, {1: ROSE}).round(2, {3: BELIEVER, 5: DARK_BLADE})

    assert (table.board.altar, table.board.dead) == ([ROSE], [BELIEVER])
    assert not table.match.over


def test_the_kill_target_comes_before_clear_hands():
    table = Table().round(1, {1: ROSE, 3: BELIEVER})
    table.round(2, {2: BISHOP, 4: DOUBLE_BLADE}).round(3).round(4)
    table.round(5, {1: BELIEVER, 2: BELIEVER, 3: BELIEVER, 5: DARK_BLADE})

    assert all(table.secrets(seat).hand == [GHOST] for seat in ROSE_TEAM)
    assert table.outcome == (pb.ENDING_KILL_TARGET, BLADE_TEAM)


def test_the_ritual_comes_before_a_flower_left_in_hand():
    table = Table().round(1, {1: BELIEVER, 2: BELIEVER}).round(2).round(3).round(4)
    table.round(5, {1: ROSE, 2: BISHOP})

    assert BELIEVER in table.secrets(3).hand
    assert table.outcome == (pb.ENDING_RITUAL_COMPLETE, ROSE_TEAM)


def test_the_first_holder_gets_the_coin_back_no_sooner_than_round_two():
    table = Table(coin=5)
    assert table.refusal("coin:5") == "You cannot pass the coin to yourself."

    table.round(1).answer("coin:5")
    assert (table.board.round, table.board.coin_seat) == (2, 5)


def test_a_compel_with_nobody_to_name_does_nothing():
    table = long_game({1: pb.CRYSTAL_COMPEL}).empty_hands(2, 3, 4, 5).answer("coin:1")

    assert (table.board.phase, table.board.targets) == (pb.PHASE_PLAY, [])
    assert table.lay() == [1]
    assert table.board.last_reveal.round == 4


def test_a_link_with_one_hand_left_does_nothing():
    table = long_game({1: pb.CRYSTAL_LINK}).empty_hands(2, 3, 4, 5).answer("coin:1")

    assert (table.board.phase, table.board.targets) == (pb.PHASE_PLAY, [])
    assert table.lay() == [1]
    assert table.board.last_reveal.round == 4


def test_the_right_of_seat_one_is_the_last_seat():
    assert Table({1: pb.CRYSTAL_DRAW_RIGHT}).answer("coin:1").board.targets == [5]


def test_a_links_follower_may_not_pass_after_its_leader_played():
    table = Table({1: pb.CRYSTAL_LINK}).answer("coin:1", "cast:2:4", "skip", "play:ghost", "skip")

    assert table.asked == 4
    assert table.refusal("skip") == "The player you are linked to played a card, so you must play one too."


def test_an_empty_hand_can_take_the_ghost():
    table = long_game({1: pb.CRYSTAL_GIVE_GHOST}, coin=1).empty_hands(2).answer("coin:1", "cast:2")

    assert table.secrets(2).hand == [GHOST]
    assert 2 in table.lay({2: GHOST})


def test_a_swap_may_trade_a_believer_for_a_believer():
    table = Table({1: pb.CRYSTAL_SWAP}).round(2, {3: GHOST}).answer("coin:1")
    table.lay({3: BELIEVER})
    table.answer("cast:3")

    assert table.keys == ["play:believer"]
    table.answer("play:believer")
    assert table.board.last_reveal.cards == table.secrets(3).hand == [BELIEVER]


def test_a_swap_can_force_the_rose_onto_a_blade():
    table = Table({4: pb.CRYSTAL_SWAP}).round(2, {1: BELIEVER}).answer("coin:4")
    table.lay({1: GHOST, 4: DOUBLE_BLADE})
    table.answer("cast:1")

    assert table.keys == ["play:rose"]
    assert table.answer("play:rose").outcome == (pb.ENDING_ROSE_KILLED, BLADE_TEAM)


def test_the_glimpse_does_not_tell_the_rose_from_the_bishop():
    exchanged = (BISHOP, ROSE, BELIEVER, DOUBLE_BLADE, DARK_BLADE)
    one = Table({3: pb.CRYSTAL_GLIMPSE}).answer("coin:3")
    other = Table({3: pb.CRYSTAL_GLIMPSE}, roles=exchanged).answer("coin:3")

    assert [glimpse.seats for glimpse in one.told(5, "glimpsed")] == [[1, 2]]
    assert one.match.observe(5) == other.match.observe(5)


def test_a_reveal_does_not_tell_who_laid_what():
    one = Table().round(1, {2: GHOST, 3: BELIEVER})
    other = Table().round(1, {2: BELIEVER, 3: GHOST})

    for viewer in (0, 1, 4, 5):
        assert one.match.observe(viewer) == other.match.observe(viewer)
    assert one.match.observe(2) != other.match.observe(2)


def test_a_round_of_passes_spends_the_crystal():
    table = Table({1: pb.CRYSTAL_GLIMPSE}).round(1)

    assert table.told(0, "revealed") == [pb.Reveal(round=1)] == [table.board.last_reveal]
    assert table.board.seats[0].used_crystal == pb.CRYSTAL_GLIMPSE
    assert table.keys == ["coin:2", "coin:3", "coin:4", "coin:5"]
