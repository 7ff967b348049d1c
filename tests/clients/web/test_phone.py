"""One screen holds the game."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients.web.looks import assert_all_in_sight
from tests.clients.web.tables import dance_deal, rose_deal
from tests.clients.web.visitors import CARDS, DESKTOP, PHONE, SIDEWAYS, play

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(600)]

LONG_NAMES = [
    "Alexandria Hamilton-Smith",
    "Alexandria Humboldt-Jones",
    "歐陽娜娜與她的快樂夥伴甲",
    "歐陽娜娜與她的快樂夥伴乙",
    "W" * 32,
    "Bartholomew Featherstonehaugh",
    "Christopher Robin",
    "Christopher Wren",
    "Grace",
    "Mei",
]


def overlap(visitor, one, other):
    ones, others = (
        [found.bounding_box() for found in visitor.page.locator(kind).all()] for kind in (one, other)
    )
    assert ones and others
    return any(
        all(
            a[at] < b[at] + b[size] and b[at] < a[at] + a[size]
            for at, size in (("x", "width"), ("y", "height"))
        )
        for a in ones
        for b in others
    )


@pytest.mark.parametrize(
    ("game", "seats", "options"),
    [
        ("white_rose", 10, {}),
        ("criminal_dance", 8, {"criminalDance": {"targetScore": 4, "specials": "SPECIALS_ADD"}}),
    ],
    ids=["rose", "dance"],
)
def test_a_full_table_of_long_names_fits_at_every_step(visit, table, game, seats, options):
    me, *others = LONG_NAMES[:seats]
    full = table(game, me, *others, hints=True, decisionTimeout="600s", **options).start(autopilot=others)
    ada = visit(full.seat_of(me), viewport=PHONE)
    ada.click("Menu", "Hints", "Close")
    expect(ada.page.locator(".bars")).to_have_count(seats)
    assert ada.seat_names()[:4] == ["A…Hamilton-Smith", "A…Humboldt-Jones", "歐…甲", "歐…乙"]

    play([ada], until=lambda: assert_all_in_sight(ada))

    assert ada.steps > 3
    assert_all_in_sight(ada)
    assert not overlap(ada, ".crown", ".status")


def test_a_long_result_fits_above_a_long_question(visit, table):
    names = LONG_NAMES[:8]
    rig = dance_deal(
        "FIRST_DISCOVERER BOY DETECTIVE BYSTANDER",
        "ALIBI INSPECTOR EXCHANGE DETECTIVE",
        "ACCOMPLICE DOG DETECTIVE EXCHANGE",
        "ACCOMPLICE DETECTIVE EXCHANGE BYSTANDER",
        "ALIBI CULPRIT EXCHANGE WITNESS",
        *["ALIBI WITNESS RUMOR TRADE"] * 2,
        "ALIBI RUMOR RUMOR TRADE",
    )
    rig["criminalDance"]["rounds"] *= 2
    game = table("criminal_dance", *names, rig=rig, hints=True, decisionTimeout="600s").start()
    plays = ["alibi", "accomplice", "accomplice", *["alibi"] * 4, "boy", "inspector:5", "dog:5"]
    for turn, card in enumerate(plays, start=1):
        game.act(names[turn % 8], f"play:{card}")
    game.act(names[4], "discard:culprit")
    game.act(names[1], "play:exchange")

    ada = visit(game.seat_of(names[0]), viewport=PHONE)
    ada.click("Menu", "Hints", "Close")

    expect(ada.page.locator(".reminders .tag")).to_have_count(2)
    expect(ada.page.get_by_role("region", name="Result of round 1")).to_contain_text("had put the Inspector")
    assert_all_in_sight(ada)


def test_secrets_give_a_long_name_as_its_seat_does(visit, table):
    wide = "W" * 30 + "$&"
    rig = dance_deal(
        "WITNESS DETECTIVE ALIBI ALIBI",
        "CULPRIT RUMOR TRADE EXCHANGE",
        "FIRST_DISCOVERER BYSTANDER DOG RUMOR",
    )
    game = table("criminal_dance", "Ada", wide, "Alan", rig=rig, hints=True).start()
    game.act("Ada", "play:witness:2")
    game.act(wide, "play:rumor")
    game.act("Alan", "play:bystander")

    ada = visit(game.seat_of("Ada"), viewport=PHONE)
    ada.click("Menu", "Hints", "Close")

    expect(ada.page.locator(".reminders .tag")).to_have_count(3)
    assert_all_in_sight(ada)
    expect(ada.page.locator(".reminders")).to_contain_text(f"You saw {ada.seat_names()[1]} holding")


def test_a_phone_held_sideways_shows_every_seat_and_the_hand(visit, table):
    game = table("white_rose", "Ada", bots=9, hints=True).start()
    ada = visit(game.seat_of("Ada"), viewport=SIDEWAYS)
    ada.click("Menu", "Hints", "Close")
    expect(ada.page.locator(".bars")).to_have_count(10)
    ada.wait_for_a_move()

    for part in ada.page.locator(".seat, .prompt, .hand").all():
        expect(part).to_be_in_viewport(ratio=0.99)


def test_the_viewers_seat_fits_with_hints_and_all_its_marks(visit, table):
    names = "Ada", "Grace", "Alan", "Mei", "Kofi"
    rig = rose_deal([1, 2, 3, 4, 5], coin_seat=2)
    rig["whiteRose"]["roles"].reverse()
    game = table("white_rose", *names, hints=True, rig=rig).start()
    game.act("Grace", "coin:1")
    game.act("Ada", game.view()["you"]["decision"]["choices"][0]["key"])
    game.act("Ada", "skip")
    ada = visit(game.seat_of("Ada"), viewport=PHONE)

    ada.click("Continue", "Menu", "Hints", "Close")

    expect(ada.page.locator(".bars")).to_have_count(5)
    expect(ada.page.locator(".bottom")).to_contain_text("Passed")
    assert_all_in_sight(ada)


def test_the_reveal_that_kills_the_rose_says_so(visit, table):
    names = "Ada", "Grace", "Alan", "Mei", "Kofi"
    game = table("white_rose", *names, rig=rose_deal([2, 1, 3, 4, 5], coin_seat=2)).start()
    game.act("Grace", "coin:1")
    for name, key in zip(names, ["play:rose", "skip", "skip", "play:double_blade", "skip"], strict=True):
        game.act(name, key)

    ada = visit(game.seat_of("Ada"), viewport=PHONE)
    ada.click("Continue")

    expect(ada.page.locator(".moment .headline")).to_have_text("The Rose is killed!")


def test_secrets_the_picked_card_and_a_lost_turn_stay_in_view(visit, table):
    rig = dance_deal(
        "BOY WITNESS TRADE ALIBI", "BYSTANDER BYSTANDER CULPRIT ALIBI", "FIRST_DISCOVERER ALIBI ALIBI RUMOR"
    )
    game = table("criminal_dance", "Ada", "Grace", "Alan", rig=rig, decisionTimeout="600s").start()
    ada = visit(game.seat_of("Ada"), viewport=PHONE)
    dock = ada.page.locator(".dock")

    ada.touch(ada.page.locator(CARDS, has_text="Witness"))
    expect(dock).to_contain_text("As the Boy, you saw that Grace was dealt the Culprit.")
    ada.click("See Alan's hand with a Witness")
    expect(dock).to_contain_text("Waiting for Grace")
    game.act("Grace", "play:bystander")
    game.act("Alan", "play:alibi")
    ada.touch(ada.page.locator(CARDS, has_text="Trade"))
    expect(dock).to_contain_text("You saw Alan holding")
    ada.click("Trade with Grace")

    expect(dock).to_contain_text("Which card do you trade")
    ada.touch(ada.page.locator(CARDS, has_text="Alibi"))
    ada.click("Hand over an Alibi")
    expect(ada.page.locator(".hand button", has_text="Handing over").locator("b")).to_have_text("Alibi")
    assert_all_in_sight(ada)

    while "decision" not in game.view()["you"]:
        game.call("expireDeadline")
    game.call("expireDeadline")
    lost_turn = ada.page.get_by_role("region", name="Your time ran out")
    expect(lost_turn).to_contain_text("Ada plays")
    ada.click("Continue")
    expect(lost_turn).to_have_count(0)


def test_chat_leaves_the_turn_and_the_ending_in_view(visit, table):
    game = table("criminal_dance", "Ada", "Grace", bots=1, criminalDance={"targetScore": 1})
    ada = visit(game.start(autopilot=["Grace"]).seat_of("Ada"), viewport=PHONE)
    ada.wait_for_a_move()
    line = "I am quite sure that it is not me. " * 14 + "Really."

    game.call("say", "Grace", text=line)
    expect(ada.page.locator(".speech")).to_have_text(f"Grace {line}")
    expect(ada.page.locator(".seat:has(.speaking) bdi")).to_have_text("Grace")
    assert not overlap(ada, ".speech", ".seat")
    assert_all_in_sight(ada)
    ada.page.reload()
    expect(ada.button("Table talk")).to_have_accessible_description("1 unread")

    ada.click("Table talk")
    expect(ada.page.locator(".unread")).to_have_count(0)
    expect(ada.page.locator(".hand")).to_be_in_viewport(ratio=1)
    ada.say("Prove it")
    expect(ada.page.locator(".log .said").last).to_have_text("Ada Prove it")
    expect(ada.page.get_by_role("log")).to_be_visible()
    game.call("setAutopilot", enabled=True)
    expect(ada.page.locator(".ending")).to_be_in_viewport(ratio=1)


def test_the_deal_and_each_reveal_wait_for_the_player_and_nobody_else_does(visit, table):
    game = table("white_rose", "Ada", bots=4, rig=rose_deal([1, 2, 3, 4, 5], coin_seat=2)).start()
    ada = visit(game.seat_of("Ada"), viewport=PHONE)
    moment = ada.page.locator(".moment")
    expect(moment).to_contain_text(re.compile("Rose, on the Rose team.*Ada, Bot 2 and Bot 3.*Compel"))
    expect(ada.page.locator(".status .altar")).to_have_text(re.compile(r"Altar 0/\d \+ Rose 0/1"))
    expect(ada.page.locator(".status p", has_text="Roles in play").locator(".mini")).to_have_count(5)
    ada.click("Rules")
    roles = ["Rose", "Bishop", "Believer", "Ghost", "Double Blade", "Dark Blade"]
    expect(ada.page.locator(".glossary [data-key^=CARD_] b")).to_have_text(roles)
    ada.click("Close")

    game.call("setAutopilot", enabled=True)
    expect(ada.page.locator(".ending")).to_be_visible()

    expect(moment.locator("h2")).to_have_text("Your deal")
    ada.click("Continue")
    ada.page.reload()
    expect(moment.locator("h2")).to_have_text("Reveal of round 1")
    ada.click("Skip all")
    expect(moment).to_have_count(0)


def test_a_laid_card_does_not_look_like_the_role(visit, table):
    names = "Ada", "Grace", "Alan", "Mei", "Kofi"
    game = table("white_rose", *names, rig=rose_deal([2, 1, 3, 4, 5], coin_seat=2)).start()
    game.act("Grace", "coin:1")
    ada = visit(game.seat_of("Ada"), viewport=PHONE)

    ada.touch(ada.page.locator(CARDS, has_text="Ghost"))
    ada.click("Lay a Ghost")

    expect(ada.page.locator(".hand button", has_text="Face down").locator("b")).to_have_text("Ghost")
    expect(ada.page.locator(".bottom .secret")).to_have_text("Secret: Role: Rose")
    ada.page.set_viewport_size(DESKTOP)
    assert ada.page.locator(".laid .tag .art").bounding_box()["height"] < 16


def test_a_result_names_the_card_and_explains_the_inspector(visit, table):
    rig = dance_deal(
        "FIRST_DISCOVERER INSPECTOR RUMOR RUMOR", "DOG BYSTANDER TRADE TRADE", "CULPRIT ALIBI ALIBI ALIBI"
    )
    game = table("criminal_dance", "Ada", "Grace", "Alan", rig=rig, criminalDance={"targetScore": 3}).start()
    alan = visit(game.seat_of("Alan"), viewport=PHONE)
    game.act("Grace", "play:bystander")
    game.act("Alan", "play:alibi")
    game.act("Ada", "play:inspector:3")
    game.act("Grace", "play:dog:3")

    alan.touch(alan.page.locator(CARDS, has_text="Culprit"))
    alan.click("Drop the Culprit")

    result = alan.page.get_by_role("region", name="Result of round 1")
    expect(result).to_contain_text("Grace's Dog caught Alan!")
    expect(result).to_contain_text("Ada had put the Inspector on the culprit, which is worth 3 points.")
    expect(result.locator("tbody tr").first.locator(".card-names .tag")).to_have_text(["Rumor", "Rumor"])
    expect(result.locator("td:last-child")).to_have_text(["3", "3", "0"])
    expect(alan.page.locator(".ending h2")).to_have_text("You lost")
    expect(visit(game.seat_of("Ada")).page.locator(".ending h2")).to_have_text("You win!")
