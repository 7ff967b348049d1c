"""Games that the page has never seen."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients.web.visitors import PHONE, play

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(600)]


def test_options_from_a_schema_and_every_kind_of_decision(visit):
    ada = visit(viewport=PHONE)
    page = ada.page
    box = page.get_by_role("region", name="market")
    box.get_by_text("Options").click()
    expect(box.get_by_label("Most coins")).to_have_value("3")
    ada.fill({"Motto": "NO!"}, box)
    ada.touch(box.get_by_role("button", name="Host for friends"))
    expect(ada.alert()).to_contain_text("Motto: that can't be used.")
    expect(box.get_by_label("Motto")).to_be_focused()
    box.get_by_text("Options").click()
    options = {"Most coins": 7, "Season": "winter", "Motto": "fresh", "Haggling": False}
    ada.open_table("market", "Ada", "Play against bots", options)
    expect(page.locator(".reminders .secret")).to_contain_text("7")

    expect(ada.button("Confirm")).to_be_disabled()
    ada.click("figs", "pears", "plums")
    expect(ada.button("Confirm")).to_be_disabled()
    ada.click("pears", "Confirm")

    ada.click("Choose Bot 2", "Choose Ada", "Confirm")

    page.get_by_placeholder("0 to 7").fill("8")
    ada.click("Confirm")
    expect(ada.alert()).to_contain_text("enter a whole number from 0 to 7")
    ada.fill({"Your answer": 0})
    ada.click("Confirm")

    page.get_by_placeholder("Your answer").fill("Hi")
    ada.click("Confirm")
    expect(ada.alert()).to_contain_text("Say more.")
    expect(page.get_by_label("Your answer")).to_have_value("Hi")
    ada.fill({"Your answer": "Hi <b>there"})
    ada.click("Confirm")

    ada.click("Choose Bot 1")
    expect(page.locator(".answers button")).to_have_text(
        [re.compile("Bot 1.*buy"), re.compile("Bot 1.*sell")]
    )
    ada.touch(page.locator(".answers button").last)

    expect(page.locator(".ending h2")).to_have_text("You win!")
    ada.click("Table talk")
    told = [
        "haggling no, motto fresh, season winter",
        "(figs, plums)",
        "(Ada and Bot 2)",
        "answer 0",
        "Hi <b>there",
        "(Bot 1, sell)",
    ]
    expect(page.locator("[role=log] p")).to_contain_text(told)


def test_werewolf_on_a_phone_with_a_shared_screen(visit):
    screen = visit().open_table("Werewolf", "", options={"This is a shared screen": True})
    ada = visit(screen.link(), viewport=PHONE).join("Ada")
    screen.start_with_bots(6)

    expect(ada.page.locator(".reminders .secret").first).to_contain_text("Secret: You are")
    expect(screen.page.locator(".board-text")).to_contain_text("Alive: Ada")
    expect(screen.page.locator(".secret, .secrets")).to_have_count(0)
    play([ada])

    assert ada.steps > 1
    expect(screen.page.locator(".ending h2")).to_have_text("Game over")


def test_a_rounds_announcements_stay_as_its_result(visit, table):
    game = table("liars_dice", "Ada", bots=1, plugin={"dice": 2}).start(autopilot=["Ada"])

    ada = visit(game.seat_of("Ada"))

    expect(ada.page.get_by_role("region", name="The last round")).to_contain_text("loses a die")
