"""The screens around a game, and what every screen must keep to."""

import pytest
from playwright.sync_api import expect

from tests.clients.web.visitors import CARDS, DANCE, PHONE, ROSE, play
from tests.support.npm import installed
from tests.support.servers import serve

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(600)]


def assert_fits(visitor):
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def assert_usable(visitor):
    page = visitor.page
    if page.evaluate("typeof axe") == "undefined":
        page.evaluate((installed("web") / "node_modules/axe-core/axe.min.js").read_text())
    violations = page.evaluate(
        "axe.run({resultTypes: ['violations'], preload: false}).then(r => r.violations)"
    )
    grave = [found for found in violations if found["impact"] in ("serious", "critical")]
    assert [(found["id"], node["html"]) for found in grave for node in found["nodes"]] == []
    assert_fits(visitor)


@pytest.mark.parametrize(
    ("game", "seats", "options"), [(DANCE, 8, {"Points to win": 4}), (ROSE, 10, {})], ids=["dance", "rose"]
)
def test_every_screen_is_accessible_and_fits_a_phone(visit, game, seats, options):
    ada = visit(viewport=PHONE)
    ada.page.get_by_role("region", name=game).get_by_text("Options").click()
    assert_usable(ada)
    ada.page.reload()
    ada.open_table(game, "Ada", options=options)
    assert_usable(ada)

    ada.start_with_bots(seats)
    ada.click("Hints")
    play([ada], until=lambda: ada.page.locator(".hand [aria-pressed=true]").count())
    assert_usable(ada)
    for dialog in "Rules", "Table":
        ada.click(dialog)
        assert_usable(ada)
        ada.click("Close")

    if not ada.has_finished():
        ada.click("Autopilot")
    expect(ada.page.locator(".ending")).to_be_visible()
    assert_usable(ada)
    ada.click("Replay")
    ada.page.get_by_label("Step", exact=True).fill("15")
    assert_usable(ada)


def test_names_and_chat_stay_text(visit):
    name = "<img src=x onerror=alert()>{you}"
    line = "<script>document.title='x'</script><a href=//x>" + "W" * 400
    ada = visit(viewport=PHONE).open_table(DANCE, name)
    wide = visit(ada.link()).join("W" * 32)
    ada.start_with_bots(3)

    ada.say(line)

    for visitor in ada, wide:
        expect(visitor.page.locator(".said")).to_have_text(f"{name} {line}")
        assert name in visitor.seat_names()
        expect(visitor.page.locator("main :is(img, script, a)")).to_have_count(0)
    assert_fits(ada)


def test_the_lobby(visit):
    ada = visit().open_table(DANCE, "Ada")
    expect(ada.page.locator(".note")).to_contain_text("--host 0.0.0.0")
    expect(ada.button("Start the game")).to_be_disabled()

    grace = visit(over_network=True)
    grace.page.get_by_label("Your name").fill("ada")
    grace.page.get_by_label("Join code").fill("2222-2222")
    grace.click("Join")
    expect(grace.page.get_by_role("alert")).to_contain_text("There is no such table")
    grace.page.get_by_label("Join code").fill(ada.page.locator(".code").inner_text().lower())
    grace.click("Join")
    expect(grace.page.get_by_role("alert")).to_contain_text("has this name")
    grace.join("Grace")
    expect(grace.page.locator(".note")).to_have_count(0)

    alan = visit(ada.link()).join("Alan")
    ada.click("Remove Alan")
    expect(alan.page.get_by_role("alert")).to_contain_text("You are no longer at that table")
    expect(alan.page.locator(".home")).to_be_visible()

    grace_in_list = ada.page.locator(".players li", has_text="Grace")
    expect(grace_in_list.get_by_role("img", name="Online")).to_be_visible()
    grace.page.goto("about:blank")
    expect(grace_in_list.get_by_role("img", name="Offline")).to_be_visible()
    grace = visit(beside=grace, over_network=True)
    grace.click(f"{DANCE} · Grace")
    expect(grace_in_list.get_by_role("img", name="Online")).to_be_visible()

    ada.click("Add an easy bot")
    ada.click("Move Bot 1 up")
    ada.click("Start the game")
    expect(ada.page.locator(".nameplate bdi")).to_have_text(["Ada", "Bot 1", "Grace"])
    expect(grace.page.locator(".nameplate bdi")).to_have_text(["Grace", "Ada", "Bot 1"])

    grace.click("Table")
    grace.click("Leave")
    expect(grace.page.locator(".home")).to_be_visible()
    expect(grace.page.get_by_role("alert")).to_have_count(0)
    expect(ada.page.get_by_role("group", name="Grace").get_by_role("img", name="Bot")).to_be_visible()


def test_the_language_follows_the_browser_and_can_change_mid_game(visit):
    page = visit(locale="zh-TW").page
    page.get_by_role("region", name="血與刃的白薔薇").get_by_role("button", name="和電腦玩").click()
    expect(page.get_by_role("log")).to_contain_text("訪客 入座了")

    page.get_by_label("語言").select_option("zh-Hans")

    expect(page.get_by_role("log")).to_contain_text("游戏开始")
    expect(page.get_by_role("heading", level=1)).to_have_text("血与刃的白蔷薇")
    page.reload()
    expect(page.get_by_role("button", name="规则")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")


def test_cards_cross_the_table(visit):
    ada = visit(reduced_motion="no-preference").open_table(DANCE, "Ada", "Play against bots")
    ada.page.locator(CARDS).first.wait_for()
    ada.page.evaluate(
        "new MutationObserver(() => window.flew = true)"
        ".observe(document.querySelector('.sky'), {childList: true})"
    )

    play([ada], until=lambda: ada.page.evaluate("window.flew"))

    assert ada.page.evaluate("window.flew")
    expect(ada.page.locator(".sky > *")).to_have_count(0)


def test_a_server_that_needs_an_api_key(visit):
    with serve("--api-key", "key-for-the-tests") as server:
        ada = visit(server.http, rig=None)
        host = ada.page.get_by_role("region", name=DANCE).get_by_role("button", name="Host for friends")
        host.click()
        expect(ada.page.get_by_role("alert")).to_contain_text("API key")

        ada.page.get_by_label("API key").fill("key-for-the-tests")
        host.click()

        grace = visit(ada.link()).join("Grace")
        expect(grace.page.locator(".players bdi")).to_have_text(["Guest", "Grace"])
