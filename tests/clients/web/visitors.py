"""People at the web table. They use only what the page shows."""

import random
import time

from playwright.sync_api import expect

PATIENCE_S = 60
PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 800}
DANCE = "Criminal Dance"
ROSE = "White Rose of Blood and Blade"

expect.set_options(timeout=PATIENCE_S * 1000)

CARDS = ".hand [aria-disabled=false]"
FINISHING_TOUCHES = ".target:not([aria-pressed]), .answers button"


class Visitor:
    def __init__(self, context, address):
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_S * 1000)
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._note_policy_violation)
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(address)
        self.steps = 0
        self._random = random.Random(1)

    def _note_policy_violation(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, name):
        self.button(name).click()

    def open_table(self, game, name, button="Host for friends", options=None):
        self.page.get_by_label("Your name").fill(name)
        box = self.page.get_by_role("region", name=game)
        box.get_by_text("Options").click()
        for label, value in ({"Bots' pace": "Instant"} | (options or {})).items():
            if isinstance(value, bool):
                box.get_by_label(label).set_checked(value)
            elif isinstance(value, int):
                box.get_by_label(label).fill(str(value))
            else:
                box.get_by_label(label).select_option(label=value)
        box.get_by_role("button", name=button).click()
        expect(self.page.locator(".lobby, .game")).to_be_visible()
        return self

    def link(self):
        return self.page.get_by_label("Invitation link", exact=True).input_value()

    def join(self, name):
        self.page.get_by_label("Your name").fill(name)
        self.click("Join")
        expect(self.page.locator(".lobby")).to_be_visible()
        return self

    def start_with_bots(self, players):
        rows = self.page.locator(".players li")
        while (seated := rows.count()) < players:
            self.click("Add a bot")
            expect(rows).to_have_count(seated + 1)
        self.click("Start the game")
        expect(self.page.locator(".felt")).to_be_visible()

    def say(self, text):
        self.page.get_by_label("Say something").fill(text)
        self.click("Send")

    def log(self):
        return self.page.get_by_role("log").locator("p").all_inner_texts()

    def seat_names(self):
        return self.page.locator(".nameplate bdi").all_text_contents()

    def has_finished(self):
        return self.page.locator(".ending").count() > 0

    def wait_for_a_move(self):
        self.page.locator(f"{CARDS}, {FINISHING_TOUCHES}, .ending").first.wait_for()

    def move(self):
        """Takes a random step toward a move, if there is one: a card, then seats or a button."""
        holding_a_card = self.page.locator(".hand [aria-pressed=true]").count()
        controls = self.page.locator(FINISHING_TOUCHES if holding_a_card else f"{CARDS}, {FINISHING_TOUCHES}")
        if not (count := controls.count()):
            return False
        controls.nth(self._random.randrange(count)).click()
        self.steps += 1
        return True


def play(visitors, until=None):
    """Moves for whoever can, until the condition holds or the game is over for all."""
    last_move_at = time.monotonic()
    while not (until and until()) and not all(visitor.has_finished() for visitor in visitors):
        if sum(visitor.move() for visitor in visitors):
            last_move_at = time.monotonic()
        else:
            assert time.monotonic() - last_move_at < PATIENCE_S, "The game is stuck."
            visitors[0].page.wait_for_timeout(30)
