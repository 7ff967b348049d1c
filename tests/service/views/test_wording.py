"""That the words say what happened: who did what to whom, with the right plurals and lists."""

import pytest

from facedown.v1 import table_pb2 as pb
from facedown_engine import GAMES, Match
from facedown_service.views.narrator import narrator_for
from tests.service.views.tables import NAMES, lobby, narrate, view_of

ESCAPE = {"round": 2, "ending": "ENDING_CULPRIT_PLAYED", "culprit": 3, "escaped": True, "points": [2, 0, 2]}
CATCH = {"round": 1, "ending": "ENDING_DETECTIVE", "culprit": 2, "catcher": 1, "points": [2, 0, 1]}
OPEN_REVEAL = {
    "round": 3,
    "cards": ["CARD_BELIEVER", "CARD_DARK_BLADE"],
    "owners": [4, 1],
    "killed": ["CARD_BELIEVER"],
    "spent": ["CARD_DARK_BLADE"],
}
HAND = {"cards": ["CARD_CULPRIT", "CARD_ALIBI", "CARD_WITNESS", "CARD_WITNESS"]}


@pytest.mark.parametrize(
    ("language", "event", "text"),
    [
        ("en", {"criminal_dance": {"accused": {"seat": 1, "target": 2}}}, "Ann accuses Bob, and misses."),
        (
            "zh-Hant",
            {"criminal_dance": {"accused": {"seat": 1, "target": 2}}},
            "Ann 指認 Bob，結果撲了個空。",
        ),
        (
            "en",
            {"criminal_dance": {"dealt": HAND}, "private_to": [1]},
            "You were dealt the Culprit, an Alibi and 2 Witnesses.",
        ),
        (
            "zh-Hans",
            {"criminal_dance": {"dealt": HAND}, "private_to": [2]},
            "Bob 的起始手牌是“犯人”、“不在场证明”、“目击者”×2。",
        ),
        (
            "en",
            {
                "criminal_dance": {"hand_changed": {"gave": "CARD_DOG", "got": "CARD_RUMOR"}},
                "private_to": [1],
            },
            "You gave up the Dog, and got a Rumor.",
        ),
        (
            "en",
            {"criminal_dance": {"round_ended": ESCAPE}},
            "Round 2 is over: Cy got away; Ann and Cy scored 2 points each.",
        ),
        (
            "en",
            {"criminal_dance": {"round_ended": CATCH}},
            "Round 1 is over: Ann's Detective caught Bob; Ann scored 2 points; Cy scored 1 point.",
        ),
        ("en", {"white_rose": {"coin_passed": {"giver": 2, "receiver": 5}}}, "Bob passes the coin to Eve."),
        (
            "en",
            {"white_rose": {"revealed": OPEN_REVEAL}},
            "Round 3 revealed a Believer from Dee and the Dark Blade from Ann, so a Believer was killed.",
        ),
        ("en", {"game_ended": {"winners": [2]}}, "The game is over, and Bob wins."),
        ("en", {"game_ended": {"winners": [1, 2, 3]}}, "The game is over, and Ann, Bob and Cy win."),
        ("zh-Hant", {"game_ended": {"winners": [1, 2, 3]}}, "遊戲結束，Ann、Bob 和 Cy 獲勝。"),
        ("en", {"said": {"text": "{player} cheats"}}, "The host says: {player} cheats"),
        ("en", {"said": {"name": "Cy", "text": "Hi\r\nBob passes."}}, "Cy says: Hi Bob passes."),
    ],
)
def test_an_event_as_seat_one_reads_it(language, event, text):
    game = GAMES["white_rose" if "white_rose" in event else "criminal_dance"]
    assert narrator_for(game, language).event(pb.TableEvent(**event), NAMES[:5], 1) == text


def shown(match, seat):
    return narrate(narrator_for(match.game, "en"), view_of(match, seat), NAMES[: match.players])


def test_a_lobby():
    game = GAMES["white_rose"]
    assert narrator_for(game, "en").public_lines(lobby(game, NAMES[:3]), NAMES[:3]) == [
        "A table of White Rose of Blood and Blade, for 5 to 10 players.",
        "Seat 1: Ann (host)",
        "Seat 2: Bob",
        "Seat 3: Cy (bot)",
        "Waiting for 2 more players.",
    ]


def test_a_trade_in_criminal_dance():
    game = GAMES["criminal_dance"]
    hands = ["FIRST_DISCOVERER CULPRIT ALIBI RUMOR", "TRADE DOG DETECTIVE DETECTIVE", "RUMOR RUMOR RUMOR BOY"]
    dealt = [{"cards": [f"CARD_{card}" for card in hand.split()]} for hand in hands]
    match = Match.start(game, 3, "seed", deal=game.messages.Deal(rounds=[{"hands": dealt}]))
    assert [(choice.label, choice.group) for choice in shown(match, 2).you.decision.choices] == [
        ("Play a Detective, to no effect", ""),
        ("Set the Dog on Ann", "Play the Dog"),
        ("Set the Dog on Cy", "Play the Dog"),
        ("Trade with Ann", "Play a Trade"),
        ("Trade with Cy", "Play a Trade"),
    ]

    match = match.act(2, "play:trade:1")
    assert shown(match, 1).you.decision.prompt == "Which card do you trade to Bob?"
    assert shown(match, 2).you.decision.prompt == "Which card do you trade to Ann?"

    match = match.act(2, game.messages.Action(give="CARD_DOG"))
    assert shown(match, 2).private_text == [
        "You hold 2 Detectives and the Dog.",
        "You have picked the Dog to hand over.",
    ]
    assert shown(match, 0).public_text == [
        "Round 1, playing to 5 points.",
        "Ann: 0 points, 3 cards; played First Discoverer.",
        "Bob: 0 points, 3 cards; played Trade.",
        "Cy: 0 points, 4 cards.",
        "Bob and Ann are picking cards to trade.",
        "Waiting for Ann.",
    ]


def test_a_compelled_play_in_white_rose():
    game = GAMES["white_rose"]
    action = game.messages.Action
    match = Match.start(
        game,
        5,
        "seed",
        deal=game.messages.Deal(roles=[1, 2, 3, 5, 7], crystals=[2, 12, 3, 4, 5], coin_seat=1),
    )
    match = match.act(1, action(pass_coin=2)).act(2, action(cast={"targets": [3]}))
    assert shown(match, 2).you.decision.prompt == "Will you lay a card face down, or pass?"

    match = match.act(2, action(play="CARD_BISHOP"))
    assert (
        shown(match, 3).you.decision.prompt == "You can't pass this round. Which card do you lay face down?"
    )
    assert shown(match, 2).private_text == [
        "You are the Bishop, on the Rose team.",
        "You hold a Believer and a Ghost.",
        "Your face-down card is the Bishop.",
    ]
    lines = shown(match, 0).public_text
    assert "Bob: 2 cards in hand, used crystal 12 (Compel), has laid a card." in lines
    assert lines[-2].startswith("In force: crystal 12 (Compel), on Cy. ")
