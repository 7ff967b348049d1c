"""Whole games in Chromium, on the page that the server ships."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients.web.visitors import CARDS, DANCE, PHONE, ROSE, play
from tests.support.servers import serve

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(600)]


def labels(locator):
    return locator.evaluate_all("all => all.map(one => one.ariaLabel)")


def open_hands(visitor):
    return [labels(seat.locator(".open-hand .mini")) for seat in visitor.page.locator(".seat").all()]


def assert_the_replay_ends_as_the_game_did(visitor, cards_each):
    page = visitor.page
    final_hands, final_status = open_hands(visitor), page.locator(".status").inner_text()
    visitor.click("Replay")
    while (
        sum(map(len, open_hands(visitor))) < cards_each * len(final_hands)
        or not page.locator(".replay").count()
    ):
        visitor.click("Next step")
    expect(page.locator(".caption")).to_contain_text("was dealt")

    page.get_by_label("Step", exact=True).press("End")

    expect(page.locator(".caption")).to_contain_text("The game is over")
    assert (open_hands(visitor), page.locator(".status").inner_text()) == (final_hands, final_status)
    visitor.click("Close")


def test_criminal_dance_with_a_reload_a_spectator_and_a_rematch(visit):
    ada = visit().open_table(DANCE, "Ada", options={"Points to win": 3, "Boy and Inspector": "Added"})
    grace = visit(ada.link(), viewport=PHONE, over_network=True).join("Grace")
    assert grace.page.evaluate("typeof crypto.randomUUID") == "undefined"
    alan = visit(ada.link(), beside=ada).join("Alan")
    spectator = visit(ada.link())
    spectator.click("Watch")
    ada.start_with_bots(3)
    players = [ada, grace, alan]

    grace.page.locator(".hand button").first.wait_for()
    hand = grace.page.locator(".hand b").all_inner_texts()
    grace.page.reload()
    expect(grace.page.locator(".hand b")).to_have_text(hand)
    expect(alan.page.locator(".bottom .nameplate bdi")).to_have_text("Alan")
    expect(spectator.page.locator(".seat")).to_have_count(3)
    expect(spectator.page.locator(".hand button, .secret, .secrets")).to_have_count(0)

    play(players)

    assert all(player.steps for player in players)
    expect(spectator.page.locator(".ending")).to_contain_text("Game over")
    assert len({visitor.page.locator(".ending p").inner_text() for visitor in [*players, spectator]}) == 1
    assert_the_replay_ends_as_the_game_did(ada, cards_each=4)

    ada.click("Rematch")
    grace.click("Join the rematch")
    for visitor in ada, grace, spectator:
        expect(visitor.page.locator(".lobby .players bdi")).to_have_text(["Ada", "Grace", "Alan"])


def test_white_rose_through_a_server_crash(visit):
    with serve("--sandbox") as server:
        ada = visit(server.http).open_table(ROSE, "Ada")
        grace = visit(ada.link(), viewport=PHONE).join("Grace")
        ada.start_with_bots(5)
        play([ada, grace], until=lambda: ada.steps + grace.steps >= 1)
        role = grace.page.locator(".secrets .headline").inner_text()

        server.kill()
        expect(grace.page.get_by_role("status")).to_have_text("Connection lost. Reconnecting…")
        grace.say("Anyone there?")
        server.restart()

        expect(grace.page.get_by_role("status")).to_be_empty()
        expect(ada.page.get_by_role("log").get_by_text("Anyone there?")).to_have_count(1)
        play([ada, grace])

        shown = ada.page.get_by_role("group", name="Grace").locator(".role").inner_text()
        assert role.startswith(f"{shown}, on the")
        assert ada.log().count("Grace sits down.") == 1
        assert_the_replay_ends_as_the_game_did(ada, cards_each=3)


def test_a_rounds_result_lies_on_the_table(visit):
    hands = [
        ["FIRST_DISCOVERER", "WITNESS", "RUMOR", "RUMOR"],
        ["DOG", "BYSTANDER", "TRADE", "TRADE"],
        ["CULPRIT", "ALIBI", "ALIBI", "ALIBI"],
    ]
    deal = {"rounds": [{"hands": [{"cards": [f"CARD_{card}" for card in hand]} for hand in hands]}]}
    ada = visit(rig={"seed": "web", "criminalDance": deal}).open_table(DANCE, "Ada")
    grace, alan = (visit(ada.link(), beside=ada).join(name) for name in ("Grace", "Alan"))
    ada.start_with_bots(3)

    grace.page.locator(CARDS, has_text="Dog").click()
    expect(grace.page.locator(".target")).to_have_count(2)
    grace.click("Set the Dog on Alan")
    alan.page.locator(CARDS).first.click()
    alan.click("Drop the Culprit")

    result = ada.page.get_by_role("region", name="Result of round 1")
    expect(result).to_contain_text("Grace caught Alan!")
    expect(result.locator("td:last-child")).to_have_text(["1", "3", "0"])
    ada.click("Continue")
    expect(result).to_have_count(0)


def test_the_night_the_coin_and_a_choice_of_two_seats(visit):
    deal = {
        "roles": [f"CARD_{role}" for role in ("ROSE", "BELIEVER", "BISHOP", "DOUBLE_BLADE", "DARK_BLADE")],
        "crystals": [5, 1, 2, 3, 4],
        "coinSeat": 2,
    }
    ada = visit(rig={"whiteRose": deal}).open_table(ROSE, "Ada")
    grace = visit(ada.link()).join("Grace")
    ada.start_with_bots(5)
    expect(ada.page.locator(".seat:has(.secret:has-text('Woke')) bdi")).to_have_text(["Bot 1", "Bot 2"])

    grace.click("Pass the coin to Ada")
    ada.click("Choose Bot 1")
    ada.click("Link Grace and Bot 1")

    expect(grace.page.locator(".seat:has-text('Target') bdi")).to_have_text(["Grace", "Bot 1"])
    expect(grace.page.locator(".seat:has(.coin) bdi")).to_have_text("Ada")
    expect(grace.page.locator(".centre .card b")).to_have_text("Link")
    expect(grace.page.locator(".seat .secret")).to_have_text(["Secret: Believer"])


def test_a_whole_game_by_keyboard(visit):
    ada = visit().open_table(DANCE, "Ada", options={"Points to win": 4})
    ada.start_with_bots(3)
    page = ada.page
    focused_move = page.locator(f":is({CARDS}, .target, .answers button):focus")

    ada.wait_for_a_move()
    assert not ada.has_finished()
    while not ada.has_finished():
        expect(page.locator(".prompt")).to_be_focused()
        for _ in range(4):
            page.keyboard.press("Tab")
            if focused_move.count():
                break
        page.keyboard.press("Enter")
        expect(page.locator(":is(.target, .answers .primary):focus")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator(".hand [aria-pressed=true]")).to_have_count(0)
        expect(focused_move).to_be_visible()
        page.keyboard.press("Space")
        expect(page.locator(":is(.target, .answers .primary):focus")).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.locator(".hand [aria-pressed=true]")).to_have_count(0)
        ada.wait_for_a_move()

    expect(page.locator(".ending h2")).to_be_focused()


# Renames White Rose in all that the server sends, to a name of the same length that the stubs lack.
RENAME_THE_GAME = """
const realFetch = fetch;
window.fetch = async (...request) => {
  const reply = await realFetch(...request);
  const rename = (bytes) => Uint8Array.from(
    Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")
      .replaceAll("whiteRose", "blackLily").replaceAll("white_rose", "black_lily"),
    (letter) => letter.charCodeAt(0));
  const transform = (bytes, out) => out.enqueue(rename(bytes));
  return new Response(reply.body.pipeThrough(new TransformStream({ transform })), reply);
};
"""


def test_a_game_that_the_page_does_not_know(visit):
    screen = visit().open_table(ROSE, "", options={"This is a shared screen": True})
    ada = visit(screen.link(), script=RENAME_THE_GAME).join("Ada")
    screen.start_with_bots(5)

    expect(ada.page.locator(".game")).to_have_attribute("data-game", "black_lily")
    expect(ada.page.locator(".board-text")).to_contain_text("The roles at this table are")
    expect(ada.page.locator(".secrets")).to_contain_text(re.compile("You are .* team"))
    expect(screen.page.locator(".hand button, .secret, .secrets")).to_have_count(0)
    play([ada])

    assert ada.log()[-1].startswith("The game is over")
    expect(ada.page.locator(".card")).to_have_count(0)


def test_hints_the_countdown_and_autopilot(visit):
    # This device's clock is an hour fast.
    ada = visit(script="const now = Date.now; Date.now = () => now() + 3_600_000;")
    ada.open_table(DANCE, "Ada", "Play against bots", {"Time for a move": "120 seconds", "Points to win": 4})
    ada.wait_for_a_move()

    expect(ada.page.get_by_role("timer")).to_have_text(re.compile(r"^(1:\d\d|2:00)$"))
    ada.click("Hints")
    expect(ada.page.locator(".answers")).to_contain_text("Hint: ")
    chances = [int(re.fullmatch(r"Culprit (\d+)%", label)[1]) for label in labels(ada.page.locator(".bar"))]
    assert len(chances) == 5
    assert sum(chances) == pytest.approx(100, abs=3)

    ada.click("Autopilot")
    expect(ada.page.locator(".ending")).to_be_visible()
