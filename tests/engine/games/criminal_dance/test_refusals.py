"""An illegal action is told the rule that forbids it."""

import pytest

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine import IllegalAction, NotYourTurn
from tests.engine.games.criminal_dance.scene import GAME, A, B, C, Scene


def play(card, target=0):
    return pb.Action(play=pb.Action.Play(card=card, target=target))


def refusal(scene, seat, answer):
    with pytest.raises(IllegalAction) as refused:
        scene.act(seat, answer)
    return str(refused.value)


@pytest.mark.parametrize(
    ("hand", "answer", "rule"),
    [
        ("culprit alibi", "play:culprit", "The Culprit can be played only as your last card."),
        (
            "inspector alibi alibi alibi",
            "play:inspector:2",
            "The Inspector can be played only from a hand of three cards or fewer.",
        ),
        (
            "detective alibi alibi alibi",
            "play:detective:2",
            "A Detective played from a hand of four accuses nobody: leave out the target.",
        ),
        ("trade", "play:trade:2", "A Trade played as your last card swaps nothing: leave out the target."),
        ("alibi", "play:alibi:2", "The Alibi takes no target."),
        ("detective", "play:detective", "The Detective needs a target."),
        ("witness", "play:witness:1", "You cannot target yourself."),
        ("witness", play(pb.CARD_WITNESS, 4), "There is no seat 4: the seats are 1 to 3."),
        ("witness", play(pb.CARD_WITNESS, -1), "There is no seat -1: the seats are 1 to 3."),
        ("dog", "play:dog:3", "The Dog needs a target who holds a card, and seat 3 holds none."),
        ("alibi", "play:first_discoverer", "You hold no First Discoverer."),
        ("alibi", play(99), "No card has the number 99."),
        ("alibi", play(pb.CARD_UNSPECIFIED), "The action names no card."),
        ("alibi", "give:alibi", "It is your turn to play a card: answer with play."),
        ("alibi", pb.Action(), "It is your turn to play a card: answer with play."),
        ("alibi rumor", "dance", "No action has that key. Choose from play:alibi, play:rumor."),
    ],
)
def test_on_a_turn(hand, answer, rule):
    assert refusal(Scene.holding(hand, "culprit", ""), A, answer) == rule


def test_in_a_trade():
    scene = Scene.holding("trade alibi", "culprit dog", "rumor rumor").act(A, "play:trade:2")
    assert refusal(scene, A, "give:trade") == "You hold no Trade."
    assert refusal(scene, B, "discard:dog") == "You are to pick a card to hand over: answer with give."
    assert refusal(scene, B, pb.Action(give=-7)) == "No card has the number -7."
    scene.act(A, "give:alibi")
    for seat, answer in ((A, "give:alibi"), (C, "give:rumor")):
        with pytest.raises(NotYourTurn):
            scene.act(seat, answer)


def test_under_the_dog():
    scene = Scene.holding("dog", "culprit", "rumor").act(A, "play:dog:2")
    assert refusal(scene, B, "discard:dog") == "You hold no Dog."
    assert (
        refusal(scene, B, "play:culprit") == "The Dog is waiting for you to drop a card: answer with discard."
    )


@pytest.mark.parametrize(
    ("action", "key"),
    [
        (play(pb.CARD_DETECTIVE, 3), "play:detective:3"),
        (play(pb.CARD_FIRST_DISCOVERER), "play:first_discoverer"),
        (pb.Action(give=pb.CARD_RUMOR), "give:rumor"),
        (pb.Action(discard=pb.CARD_DOG), "discard:dog"),
        (play(99, -1), "play:99:-1"),
        (pb.Action(give=0), "give:unspecified"),
        (pb.Action(), ""),
    ],
)
def test_every_action_has_a_key(action, key):
    assert GAME.key(action) == key
