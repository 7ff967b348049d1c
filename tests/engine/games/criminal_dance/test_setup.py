"""The deck, the options and rigs."""

from collections import Counter

import pytest

from facedown.criminaldance.v1 import criminal_dance_pb2 as pb
from facedown_engine import InvalidSetup, Match, WrongPlayerCount
from facedown_engine.games.criminal_dance.cards import BOX, filler_pool, fixed_cards
from tests.engine.games.criminal_dance.scene import GAME, cards, rig

HANDS = ("first_discoverer alibi alibi rumor", "culprit dog trade trade", "detective boy inspector rumor")
STANDARD = Counter(cards("witness " * 3 + "bystander " * 2 + "dog " + "exchange trade " * 4 + "rumor " * 5))


@pytest.mark.parametrize(
    ("players", "detectives", "alibis", "accomplices", "filler"),
    [
        (3, 1, 1, 0, 8),
        (4, 1, 1, 1, 11),
        (5, 1, 2, 1, 14),
        (6, 2, 2, 2, 16),
        (7, 2, 3, 2, 19),
        (8, 4, 5, 2, 19),
    ],
)
def test_the_cards_that_are_always_dealt(players, detectives, alibis, accomplices, filler):
    names = "detective " * detectives + "alibi " * alibis + "accomplice " * accomplices
    assert sorted(fixed_cards(players)) == cards(f"first_discoverer culprit {names}")
    assert len(fixed_cards(players)) + filler == 4 * players


@pytest.mark.parametrize(
    ("specials", "filler", "added", "removed"),
    [
        (pb.SPECIALS_UNSPECIFIED, pb.FILLER_UNSPECIFIED, "", ""),
        (pb.SPECIALS_NONE, pb.FILLER_STANDARD, "", ""),
        (pb.SPECIALS_ADD, pb.FILLER_STANDARD, "boy inspector", ""),
        (pb.SPECIALS_REPLACE, pb.FILLER_STANDARD, "boy inspector", "witness dog"),
        (pb.SPECIALS_NONE, pb.FILLER_ALL_REMAINING, "detective alibi " * 3 + "accomplice", ""),
    ],
)
def test_the_filler_pool_for_five(specials, filler, added, removed):
    expected = STANDARD + Counter(cards(added)) - Counter(cards(removed))
    assert Counter(filler_pool(5, specials, filler)) == expected


@pytest.mark.parametrize("players", GAME.player_counts)
def test_with_every_option_the_deck_is_dealt_from_the_whole_box(players):
    pool = filler_pool(players, pb.SPECIALS_ADD, pb.FILLER_ALL_REMAINING)
    assert Counter(fixed_cards(players) + pool) == BOX
    assert sum(BOX.values()) == 34


@pytest.mark.parametrize(
    ("players", "asked", "target"), [(3, 0, 5), (5, 0, 5), (6, 0, 10), (8, 0, 10), (4, 50, 50)]
)
def test_the_target_score(players, asked, target):
    assert Match.start(GAME, players, "s", pb.Options(target_score=asked)).view().board.target_score == target


@pytest.mark.parametrize(
    ("options", "field", "problem"),
    [
        ({"target_score": 51}, "target_score", "must be 1 to 50, not 51."),
        ({"target_score": -1}, "target_score", "must be 1 to 50, not -1."),
        ({"specials": 4}, "specials", "has no value numbered 4."),
        ({"filler": -3}, "filler", "has no value numbered -3."),
    ],
)
def test_bad_options(options, field, problem):
    with pytest.raises(InvalidSetup) as refused:
        Match.start(GAME, 3, "s", pb.Options(**options))
    assert (refused.value.field, refused.value.problem) == (field, problem)


def with_last_hand(hand):
    return rig(HANDS, (*HANDS[:2], hand))


def with_a_card_numbered(number):
    deal = rig(HANDS)
    deal.rounds[0].hands[2].cards[3] = number
    return deal


@pytest.mark.parametrize(
    ("deal", "field", "problem"),
    [
        (rig(*[HANDS] * 51), "rounds", "may hold at most 50 rounds, not 51."),
        (rig(()), "rounds[0].hands", "must hold 3 to 8 hands, not 0."),
        (rig(HANDS * 3), "rounds[0].hands", "must hold 3 to 8 hands, not 9."),
        (rig(HANDS, HANDS[:2]), "rounds[1].hands", "must hold 3 hands like the first round, not 2."),
        (with_last_hand("rumor"), "rounds[1].hands[2]", "must hold 4 cards, not 1."),
        (with_last_hand("dog rumor rumor rumor"), "rounds[1].hands", "holds 2 Dog cards, but the box has 1."),
        (rig((HANDS[0], HANDS[2], "trade " * 4)), "rounds[0].hands", "must hold the Culprit."),
        (rig((*HANDS[1:], "exchange " * 4)), "rounds[0].hands", "must hold the First Discoverer."),
        (with_a_card_numbered(0), "rounds[0].hands[2].cards[3]", "must be a card, not number 0."),
        (with_a_card_numbered(14), "rounds[0].hands[2].cards[3]", "must be a card, not number 14."),
    ],
    ids=lambda value: value if isinstance(value, str) else "rig",
)
def test_bad_rigs(deal, field, problem):
    with pytest.raises(InvalidSetup) as refused:
        Match.start(GAME, 3, "s", deal=deal)
    assert (refused.value.field, refused.value.problem) == (field, problem)


def test_a_rig_is_for_its_own_number_of_players():
    with pytest.raises(WrongPlayerCount, match="The rig deals to 3 players, not 4"):
        Match.start(GAME, 4, "s", deal=rig(HANDS))


def test_a_rigged_hand_is_sorted_like_any_other():
    deal = rig(HANDS)
    deal.rounds[0].hands[1].cards.reverse()
    assert Match.start(GAME, 3, "s", deal=deal).view(2).secrets.hand == cards(HANDS[1])


def test_rounds_after_the_rigged_ones_are_dealt_at_random():
    def second_deal(seed):
        match = Match.start(GAME, 3, seed, deal=rig(HANDS))
        while match.view().board.round == 1:
            seat = match.waiting_on[0]
            match = match.play(seat, match.choices(seat)[0])
        return match.state.round.hands

    assert len({second_deal(seed) for seed in "abc"}) == 3
