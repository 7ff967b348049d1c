"""The sixteen cases that are easy to get wrong, then the rest of the rules."""

import pytest

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine import SPECTATOR, Match, Rng, clock
from tests.engine.games.criminal_dance.scene import GAME, A, B, C, D, Scene, cards, rig


def test_01_two_detectives_the_inspector_and_the_culprit_leave_one_choice():
    scene = Scene.dealt(
        "first_discoverer alibi rumor rumor", "detective detective inspector culprit", "alibi dog trade trade"
    )
    assert scene.choices(B) == ["play:detective"]
    scene.act(B, "play:detective")
    assert scene.told(SPECTATOR, "accused") == []
    assert scene.match.waiting_on == (C,)


def test_02_the_first_discoverers_holder_can_accuse_on_its_next_turn():
    scene = Scene.dealt(
        "first_discoverer detective rumor rumor", "culprit bystander trade trade", "bystander alibi dog rumor"
    )
    scene.act(B, "play:bystander").act(C, "play:bystander").act(A, "play:detective:2")
    assert (scene.result.ending, scene.result.catcher, scene.result.culprit) == (pb.ENDING_DETECTIVE, A, B)


def test_03_an_alibi_looks_like_innocence_and_is_kept():
    covered = Scene.holding("detective rumor", "culprit alibi", "trade trade", "dog witness")
    innocent = Scene.holding("detective rumor", "dog witness", "trade trade", "culprit alibi")
    for scene in (covered, innocent):
        scene.act(A, "play:detective:2")
    for viewer in (SPECTATOR, A, C):
        assert covered.seen_by(viewer) == innocent.seen_by(viewer)
    assert covered.told(A, "accused") == [pb.Event.Accused(seat=A, target=B, caught=False)]
    assert covered.hand(B) == cards("culprit alibi")


def test_04_a_detectives_catch_scores_two():
    assert Scene.holding("detective", "culprit", "rumor").act(A, "play:detective:2").points == [2, 0, 1]


def test_05_an_accomplice_gets_nothing_for_a_catch():
    scene = Scene.holding("accomplice detective", "bystander culprit", "bystander rumor")
    scene.act(A, "play:accomplice").act(B, "play:bystander").act(C, "play:bystander")
    assert scene.act(A, "play:detective:2").points == [0, 0, 1]


def test_06_an_accomplice_who_escapes_scores_once():
    scene = Scene.holding("accomplice culprit", "bystander rumor", "bystander rumor")
    scene.act(A, "play:accomplice").act(B, "play:bystander").act(C, "play:bystander")
    assert scene.act(A, "play:culprit").points == [2, 0, 0]


def test_07_the_dog_takes_the_place_of_the_discard():
    scene = Scene.holding("dog trade", "culprit rumor", "alibi alibi")
    scene.act(A, "play:dog:2").act(B, "discard:rumor")
    assert [scene.hand(seat) for seat in (A, B, C)] == [
        cards("trade"),
        cards("culprit dog"),
        cards("alibi alibi"),
    ]
    assert scene.match.waiting_on == (B,)


def test_08_a_discarded_accomplice_makes_no_accomplice():
    scene = Scene.holding("dog culprit", "accomplice bystander", "bystander rumor")
    scene.act(A, "play:dog:2").act(B, "discard:accomplice")
    assert not scene.board.seats[B - 1].accomplice
    scene.act(B, "play:bystander").act(C, "play:bystander").act(A, "play:culprit")
    assert scene.points == [2, 0, 0]


def test_09_the_trade_that_was_played_cannot_be_given():
    scene = Scene.holding("trade alibi rumor", "culprit dog rumor", "alibi witness rumor")
    assert scene.act(A, "play:trade:2").choices(A) == ["give:alibi", "give:rumor"]


def test_10_a_rumor_reaches_an_empty_hand_and_an_emptied_one_is_skipped():
    scene = Scene.holding("rumor", "culprit", "").act(A, "play:rumor")
    assert [scene.hand(seat) for seat in (A, B, C)] == [[], [], cards("culprit")]
    assert scene.match.waiting_on == (C,)
    assert scene.act(C, "play:culprit").points == [0, 0, 2]


def test_11_an_exchange_moves_the_culprit_one_seat_only():
    scene = Scene.holding("exchange alibi", "culprit dog", "rumor trade").act(A, "play:exchange")
    scene.act(B, "give:culprit").act(A, "give:alibi")
    assert scene.choices(C) == ["give:rumor", "give:trade"]
    scene.act(C, "give:rumor")
    assert [scene.hand(seat) for seat in (A, B, C)] == [
        cards("rumor"),
        cards("alibi dog"),
        cards("culprit trade"),
    ]


def test_12_the_inspector_spoils_an_escape():
    scene = Scene.holding("inspector", "culprit", "rumor").act(A, "play:inspector:2").act(B, "play:culprit")
    assert scene.points == [3, 0, 1]
    assert (scene.result.inspector, scene.result.escaped) == (A, False)


def test_13_the_inspector_stays_when_the_culprit_moves_on():
    scene = Scene.holding("inspector", "rumor culprit", "").act(A, "play:inspector:2")
    assert scene.act(B, "play:rumor").act(C, "play:culprit").points == [0, 0, 2]


def test_14_the_inspector_misses_on_a_mere_accomplice():
    scene = Scene.holding("inspector", "accomplice", "culprit")
    scene.act(A, "play:inspector:2").act(B, "play:accomplice").act(C, "play:culprit")
    assert scene.points == [0, 2, 2]
    assert (scene.result.inspector, scene.result.escaped, scene.result.accomplices) == (0, True, [B])


def test_15_the_inspector_and_the_catcher_both_score():
    scene = Scene.holding("inspector rumor", "bystander culprit", "detective rumor")
    scene.act(A, "play:inspector:2").act(B, "play:bystander").act(C, "play:detective:2")
    assert scene.points == [3, 0, 2]


def test_16_the_clock_plays_a_lone_culprit():
    scene = Scene.holding("culprit", "rumor", "rumor")
    scene.act(A, clock(scene.match, A, Rng("any", "clock")).key)
    assert scene.result.escaped


@pytest.mark.parametrize(
    ("hand", "dropped"),
    [("culprit alibi rumor", {"discard:alibi", "discard:rumor"}), ("culprit", {"discard:culprit"})],
)
def test_the_clock_gives_the_dog_the_culprit_only_as_the_last_card(hand, dropped):
    match = Scene.holding("dog", hand, "rumor").act(A, "play:dog:2").match
    assert {clock(match, B, Rng(str(seed), "clock")).key for seed in range(40)} == dropped


def test_the_dog_catches_in_spite_of_an_alibi_and_still_joins_the_hand():
    scene = Scene.holding("dog", "culprit alibi", "rumor").act(A, "play:dog:2").act(B, "discard:culprit")
    assert scene.points == [3, 0, 1]
    assert [hand.cards for hand in scene.result.hands] == [[], cards("alibi dog"), cards("rumor")]
    assert scene.told(B, "hand_changed") == [pb.Event.HandChanged(got=pb.CARD_DOG)]
    assert scene.told(A, "hand_changed") == []


def test_an_alibi_that_was_played_protects_nobody():
    scene = Scene.holding("alibi culprit", "detective rumor", "rumor rumor")
    assert scene.act(A, "play:alibi").act(B, "play:detective:1").points == [0, 2, 1]


def test_an_accomplice_gets_nothing_for_an_inspector_that_hits():
    scene = Scene.holding("accomplice inspector", "bystander culprit", "bystander rumor")
    scene.act(A, "play:accomplice").act(B, "play:bystander").act(C, "play:bystander")
    assert scene.act(A, "play:inspector:2").act(B, "play:culprit").points == [0, 0, 1]


def test_only_the_witness_sees_the_hand():
    scene = Scene.holding("witness", "rumor culprit", "trade").act(A, "play:witness:2")
    assert scene.told(A, "hand_seen") == [pb.Event.HandSeen(seat=B, cards=cards("culprit rumor"))]
    assert [scene.told(viewer, "hand_seen") for viewer in (SPECTATOR, B, C)] == [[], [], []]


@pytest.mark.parametrize(
    ("card", "offered"),
    [("witness", ":2 :3"), ("detective", ":2 :3"), ("inspector", ":2 :3"), ("dog", ":3"), ("trade", "")],
)
def test_whom_a_last_card_may_target_when_a_hand_is_empty(card, offered):
    assert Scene.holding(card, "", "culprit").choices(A) == [f"play:{card}{t}" for t in offered.split(" ")]


@pytest.mark.parametrize("first", [A, C])
def test_a_trade_swaps_once_both_have_picked_in_either_order(first):
    picks = {A: "give:culprit", C: "give:inspector"}
    scene = Scene.holding("trade culprit", "rumor rumor", "inspector dog").act(A, "play:trade:3")
    assert scene.board.pending == pb.Action.Play(card=pb.CARD_TRADE, target=C)
    scene.act(first, picks.pop(first))
    assert scene.match.view(first).secrets.picked in scene.hand(first)
    assert (scene.choices(first), scene.board.inspector_holder) == ([], C)
    scene.act(*picks.popitem())
    assert (scene.hand(A), scene.hand(C)) == (cards("inspector"), cards("culprit dog"))
    assert scene.told(B, "inspector_shown") == [pb.Event.InspectorShown(seat=A)]
    assert scene.told(A, "hand_changed") == [
        pb.Event.HandChanged(gave=pb.CARD_CULPRIT, got=pb.CARD_INSPECTOR)
    ]
    assert scene.told(B, "hand_changed") == []
    assert scene.match.waiting_on == (B,)


def test_an_exchange_asks_everyone_with_a_card_and_jumps_no_seat():
    scene = Scene.holding("exchange", "culprit", "", "rumor").act(A, "play:exchange")
    assert scene.match.waiting_on == (B, D)
    scene.act(D, "give:rumor").act(B, "give:culprit")
    (moved,) = scene.told(SPECTATOR, "cards_moved")
    assert [(each.giver, each.receiver) for each in moved.transfers] == [(B, C), (D, A)]
    assert scene.told(B, "hand_changed") == [pb.Event.HandChanged(gave=pb.CARD_CULPRIT)]
    assert scene.told(C, "hand_changed") == [pb.Event.HandChanged(got=pb.CARD_CULPRIT)]


def test_the_deal_announces_the_specials_and_tells_the_boy_alone():
    scene = Scene.dealt(
        "boy alibi rumor rumor", "culprit inspector trade trade", "first_discoverer alibi dog rumor"
    )
    events, view = scene.seen_by(A)
    assert [event.WhichOneof("kind") for event in events] == [
        "round_started",
        "dealt",
        "boy_announced",
        "culprit_seen",
        "inspector_shown",
        "played",
    ]
    assert scene.told(A, "culprit_seen") == [pb.Event.CulpritSeen(seat=B)]
    assert scene.told(B, "culprit_seen") == scene.told(C, "culprit_seen") == []
    assert (view.board.inspector_holder, view.board.turn_seat) == (B, A)


def test_scores_add_up_over_rounds_until_one_reaches_the_target():
    first = (
        "first_discoverer detective dog rumor",
        "bystander culprit trade trade",
        "bystander witness alibi alibi",
    )
    second = (first[1], first[2], first[0])
    scene = Scene(Match.start(GAME, 3, "scene", pb.Options(target_score=3), rig(first, second)))
    scene.act(B, "play:bystander").act(C, "play:bystander").act(A, "play:detective:2")
    assert (scene.board.round, scene.result.totals, scene.match.winners) == (2, [2, 0, 1], ())
    assert scene.hand(A) == cards(second[0])
    scene.act(A, "play:bystander").act(B, "play:bystander").act(C, "play:detective:1")
    assert (scene.result.totals, scene.match.winners) == ([2, 1, 3], (C,))
    assert (scene.board.phase, scene.board.turn_seat, scene.match.waiting_on) == (pb.PHASE_OVER, 0, ())


def test_equal_totals_share_the_win():
    scene = Scene.holding("accomplice", "culprit", "rumor").act(A, "play:accomplice").act(B, "play:culprit")
    assert scene.match.winners == (A, B)
