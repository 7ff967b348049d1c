"""Keys, and what a refused action is told."""

import pytest

from facedown.whiterose.v1 import white_rose_pb2 as pb
from facedown_engine.games.white_rose import GAME
from facedown_engine.games.white_rose.cards import BELIEVER, GHOST, NAMES
from tests.engine.games.white_rose.table import Table, long_game


def cast(*targets):
    return pb.Action(cast=pb.Action.Cast(targets=targets))


@pytest.mark.parametrize(
    ("action", "key"),
    [
        (pb.Action(pass_coin=3), "coin:3"),
        (pb.Action(pass_coin=0), "coin:0"),
        (pb.Action(pass_coin=-7), "coin:-7"),
        (cast(2), "cast:2"),
        (cast(10, 2), "cast:2:10"),
        (cast(2, 2), "cast:2:2"),
        (cast(), "cast"),
        (pb.Action(play=pb.CARD_DARK_BLADE), "play:dark_blade"),
        (pb.Action(play=0), "play:0"),
        (pb.Action(play=99), "play:99"),
        (pb.Action(skip=pb.Action.Skip()), "skip"),
        (pb.Action(), "none"),
    ],
)
def test_every_action_has_a_key(action, key):
    assert GAME.key(action) == key


def passing_the_coin():
    return Table().round(1).round(2)


def compelling():
    return long_game({1: pb.CRYSTAL_COMPEL}, coin=1).empty_hands(2).answer("coin:1")


def linking():
    return long_game({1: pb.CRYSTAL_LINK}, coin=1).empty_hands(2).answer("coin:1")


def giving_the_ghost():
    return Table({1: pb.CRYSTAL_GIVE_GHOST}).answer("coin:1")


def compelled():
    return Table({1: pb.CRYSTAL_COMPEL_NEIGHBORS}).answer("coin:1", "skip")


def swapping():
    table = Table({1: pb.CRYSTAL_SWAP}).answer("coin:1")
    table.lay({1: GHOST, 2: GHOST})
    return table


def swapped():
    return swapping().answer("cast:2")


@pytest.mark.parametrize(
    ("situation", "answer", "told"),
    [
        (passing_the_coin, "coin:1", "Seat 1 has already used their crystal."),
        (passing_the_coin, "coin:2", "You cannot pass the coin to yourself."),
        (passing_the_coin, pb.Action(pass_coin=0), "There is no seat 0: the seats are 1 to 5."),
        (passing_the_coin, pb.Action(pass_coin=6), "There is no seat 6: the seats are 1 to 5."),
        (passing_the_coin, "skip", "Pass the coin to another player who still has a crystal."),
        (passing_the_coin, pb.Action(), "Pass the coin to another player who still has a crystal."),
        (compelling, "skip", "Your crystal must be used: name one other player."),
        (compelling, "cast:1", "This crystal names another player, not you."),
        (compelling, "cast:2", "Seat 2 has no card in hand."),
        (compelling, "cast:3:4", "This crystal names one other player."),
        (compelling, cast(), "This crystal names one other player."),
        (compelling, cast(3, 3), "This crystal names one other player."),
        (compelling, cast(-1), "There is no seat -1: the seats are 1 to 5."),
        (linking, "play:ghost", "Your crystal must be used: name two different players."),
        (linking, "cast:3", "This crystal names two different players."),
        (linking, cast(3, 3), "This crystal names two different players."),
        (linking, "cast:1:2", "Seat 2 has no card in hand."),
        (linking, cast(9, 1), "There is no seat 9: the seats are 1 to 5."),
        (giving_the_ghost, "cast:1", "This crystal names another player, not you."),
        (compelled, "skip", "The crystal compels you to play a card."),
        (compelled, "play:rose", "You have no Rose in hand."),
        (compelled, pb.Action(play=0), "There is no such card."),
        (compelled, pb.Action(play=99), "There is no such card."),
        (compelled, "coin:3", "It is your turn to lay a card face down, or to pass if you may."),
        (swapping, "cast:1", "This crystal names another player, not you."),
        (swapping, "cast:3", "Seat 3 passed, and has no card to take back."),
        (swapping, "play:rose", "Name a player who must swap their card, or decline."),
        (swapped, "play:ghost", "You have no Ghost in hand."),
        (swapped, "skip", "The Swap names you: lay a card from your hand in place of the first."),
    ],
)
def test_a_refusal_gives_the_rule(situation, answer, told):
    assert situation().refusal(answer) == told


def test_no_other_card_may_stand_in_for_a_drawn_one():
    table = Table({1: pb.CRYSTAL_DRAW_LEFT}, drawn_card_optional=True).answer("coin:1", "skip")
    drawn = table.secrets(2).drawn
    another = pb.Action(play=GHOST if drawn == BELIEVER else BELIEVER)

    assert table.refusal(another) == f"Your {NAMES[drawn]} was drawn: play that card, or pass."
