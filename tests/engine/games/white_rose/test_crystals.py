"""Each crystal. Seat 1 is the Rose, 2 the Bishop, 3 a Believer, 4 the Double Blade, 5 the Dark Blade."""

import pytest

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.games.white_rose.cards import BELIEVER, BISHOP, DARK_BLADE, DOUBLE_BLADE, GHOST, ROSE
from tests.engine.games.white_rose.table import Table, long_game

COMPELS = pytest.mark.parametrize("crystal", [pb.CRYSTAL_COMPEL, pb.CRYSTAL_COMPEL_TWIN])
DRAWS = pytest.mark.parametrize(
    ("crystal", "neighbor"), [(pb.CRYSTAL_DRAW_RIGHT, 5), (pb.CRYSTAL_DRAW_LEFT, 2)]
)


def cast_by_seat_one(crystal, **options):
    return Table({1: crystal}, **options).answer("coin:1")


@COMPELS
def test_compel_forbids_one_player_to_pass(crystal):
    table = cast_by_seat_one(crystal)
    assert table.keys == ["cast:2", "cast:3", "cast:4", "cast:5"]

    table.answer("cast:3", "skip", "skip")
    assert table.board.targets == table.told(0, "targeted")[0].seats == [3]
    assert table.keys == ["play:believer", "play:ghost"]
    assert "skip" in table.answer("play:ghost").keys


@pytest.mark.parametrize("crystal", [pb.CRYSTAL_COMPEL, pb.CRYSTAL_COMPEL_TWIN, pb.CRYSTAL_PEEK])
def test_the_caster_is_asked_even_for_the_only_hand_left(crystal):
    table = long_game({1: crystal}, coin=1).empty_hands(2, 3, 4).answer("coin:1")

    assert table.keys == ["cast:5"]


def test_a_compelled_player_is_asked_even_with_one_kind_of_card():
    table = Table({1: pb.CRYSTAL_COMPEL}).round(2, {3: GHOST}).answer("coin:1", "cast:3", "skip", "skip")

    assert (table.asked, table.keys) == (3, ["play:believer"])


def test_a_skill_lasts_one_round():
    table = cast_by_seat_one(pb.CRYSTAL_COMPEL).answer("cast:3")
    table.lay({3: GHOST})

    assert not table.board.HasField("crystal")
    assert table.board.targets == []
    assert table.round(2).board.last_reveal.cards == []


def test_open_reveal_names_the_owners_with_equal_cards_in_seat_order():
    table = Table({4: pb.CRYSTAL_OPEN_REVEAL}).round(4, {4: BELIEVER, 5: GHOST, 1: BELIEVER, 2: BISHOP})

    assert table.board.last_reveal.cards == [BISHOP, BELIEVER, BELIEVER, GHOST]
    assert table.board.last_reveal.owners == [2, 1, 4, 5]
    assert table.round(3, {3: GHOST}).board.last_reveal.owners == []


@DRAWS
def test_a_drawn_card_waits_in_the_hand_and_is_played_unasked(crystal, neighbor):
    table = cast_by_seat_one(crystal)
    (card,) = table.told(neighbor, "drawn")

    assert table.who_was_told("drawn") == table.board.targets == [neighbor]
    assert [seat for seat in range(1, 6) if table.secrets(seat).HasField("drawn")] == [neighbor]
    assert table.secrets(neighbor).drawn == card
    assert table.board.seats[neighbor - 1].hand_size == 3

    assert neighbor not in table.lay()
    assert table.board.last_reveal.cards == table.told(neighbor, "laid") == [card]


def test_a_drawn_card_is_face_down_once_its_turn_has_come():
    table = cast_by_seat_one(pb.CRYSTAL_DRAW_LEFT).answer("skip")

    assert not table.secrets(2).HasField("drawn")
    assert [table.secrets(2).face_down] == table.told(2, "drawn")


@DRAWS
@pytest.mark.parametrize("plays", [True, False])
def test_an_optional_drawn_card_is_played_or_kept(crystal, neighbor, plays):
    table = cast_by_seat_one(crystal, drawn_card_optional=True).answer(*["skip"] * (neighbor - 1))
    card = table.secrets(neighbor).drawn

    assert table.asked == neighbor
    assert [choice.action.play for choice in table.match.choices(neighbor)] == [card, pb.CARD_UNSPECIFIED]
    table.answer(table.keys[0] if plays else "skip")
    assert not table.secrets(neighbor).HasField("drawn")
    table.lay()
    assert table.board.last_reveal.cards == ([card] if plays else [])


@DRAWS
def test_nothing_is_drawn_from_an_empty_hand(crystal, neighbor):
    table = long_game({1: crystal}, coin=1).empty_hands(neighbor).answer("coin:1")

    assert table.board.targets == table.who_was_told("drawn") == []
    assert not any(event.body.HasField("targeted") for event in table.match.events)


def test_link_offers_each_pair_once_and_takes_it_in_any_order():
    table = cast_by_seat_one(pb.CRYSTAL_LINK)
    assert table.keys == [f"cast:{a}:{b}" for a in range(1, 6) for b in range(a + 1, 6)]

    table.answer(pb.Action(cast=pb.Action.Cast(targets=[4, 1])))
    assert table.board.targets == [1, 4]


def test_link_passes_for_the_follower_of_a_pass():
    table = cast_by_seat_one(pb.CRYSTAL_LINK).answer("cast:2:4")

    assert table.lay() == [1, 2, 3, 5]
    assert pb.Event.Decided(seat=4, stance=pb.STANCE_PASSED) in table.told(0, "decided")


def test_link_is_led_by_whoever_decides_first():
    table = Table({3: pb.CRYSTAL_LINK}).answer("coin:3", "cast:2:4", "skip")
    assert (table.asked, table.keys[-1]) == (4, "skip")

    table.answer("play:believer", "skip", "skip")
    assert (table.asked, table.keys) == (2, ["play:bishop", "play:believer", "play:ghost"])


def test_last_word_puts_the_caster_last():
    assert Table({3: pb.CRYSTAL_LAST_WORD}).answer("coin:3").lay() == [4, 5, 1, 2, 3]
    assert Table({3: pb.CRYSTAL_GLIMPSE}).answer("coin:3").lay() == [3, 4, 5, 1, 2]


def test_give_ghost_is_public_and_can_be_played_at_once():
    table = cast_by_seat_one(pb.CRYSTAL_GIVE_GHOST)
    assert table.keys == ["cast:2", "cast:3", "cast:4", "cast:5"]

    table.answer("cast:4")
    assert table.told(0, "ghost_given") == [4]
    assert table.board.seats[3].hand_size == 4
    table.lay({4: GHOST})
    assert table.board.last_reveal.cards == [GHOST]


def test_compel_neighbors_binds_both():
    table = cast_by_seat_one(pb.CRYSTAL_COMPEL_NEIGHBORS)
    assert table.board.targets == [2, 5]

    may_pass = {}
    for _ in range(5):
        may_pass[table.asked] = "skip" in table.keys
        table.answer("play:believer")
    assert may_pass == {1: True, 2: False, 3: True, 4: True, 5: False}


def test_compel_neighbors_spares_an_empty_hand():
    table = long_game({1: pb.CRYSTAL_COMPEL_NEIGHBORS}, coin=1).empty_hands(2).answer("coin:1")

    assert table.board.targets == [5]
    assert table.lay({5: GHOST}) == [1, 3, 4, 5]


def test_glimpse_reaches_the_dark_blade_alone_even_once_its_card_is_spent():
    table = Table({1: pb.CRYSTAL_GLIMPSE}).round(2, {5: DARK_BLADE}).answer("coin:1")

    assert table.who_was_told("glimpsed") == [5]
    assert table.told(5, "glimpsed")[0].seats == [1, 2]


def test_swap_names_another_who_played_and_still_has_a_card():
    table = long_game({1: pb.CRYSTAL_SWAP}).round(2, {2: BELIEVER}).round(3, {2: BISHOP}).answer("coin:1")
    table.lay({1: GHOST, 2: GHOST, 4: BELIEVER})

    assert (table.asked, table.board.targets, table.keys) == (1, [], ["cast:4", "skip"])


def test_swap_takes_the_first_card_back_and_tells_only_that_it_happened():
    table = cast_by_seat_one(pb.CRYSTAL_SWAP)
    table.lay({3: BELIEVER, 4: DOUBLE_BLADE})
    table.answer("cast:4")
    assert (table.asked, table.board.phase, table.board.targets) == (4, pb.PHASE_SWAP_CARD, [4])
    assert table.keys == ["play:believer", "play:double_blade"]

    table.answer("play:believer")
    assert table.board.altar == [BELIEVER, BELIEVER]
    assert table.secrets(4).hand == [DOUBLE_BLADE, DOUBLE_BLADE]
    assert table.told(4, "laid") == [DOUBLE_BLADE, BELIEVER]
    assert table.told(0, "swapped") == [pb.Event.Swapped(seat=4)]
    assert table.told(0, "targeted") == []


def test_swap_may_be_declined():
    table = cast_by_seat_one(pb.CRYSTAL_SWAP)
    table.lay({3: BELIEVER})
    table.answer("skip")

    assert table.told(0, "swapped") == [pb.Event.Swapped(seat=0)]
    assert table.board.altar == [BELIEVER]


def test_swap_is_not_offered_if_nobody_qualifies():
    table = cast_by_seat_one(pb.CRYSTAL_SWAP)
    table.lay({1: GHOST})

    assert table.board.phase == pb.PHASE_PASS_COIN
    assert table.told(0, "swapped") == []


def test_peek_shows_the_caster_any_one_card_and_leaves_the_hand_alone():
    seen = set()
    for seed in range(20):
        table = Table({3: pb.CRYSTAL_PEEK}, seed=str(seed)).answer("coin:3", "cast:1")
        (peek,) = table.told(3, "peeked")
        assert (table.who_was_told("peeked"), peek.seat) == ([3], 1)
        assert table.secrets(1).hand == [ROSE, BELIEVER, GHOST]
        seen.add(peek.card)

    assert seen == {ROSE, BELIEVER, GHOST}
