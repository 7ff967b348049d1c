import sys
import unicodedata

import pytest

from facedown.v1.table_pb2 import GameInfo, Hint, View
from facedown_client import InvalidRequest
from facedown_terminal import show
from facedown_terminal.games import find_game
from facedown_terminal.keyboard import Keyboard
from facedown_terminal.screen import Screen
from facedown_terminal.text import harmless, in_columns, tail, width, wrap
from tests.clients.terminal.terminal import OUR_CONTROLS

HOSTILE = "a\x1b]0;title\x07b\x9b2Jc\r\nd\u202ee\x1b[8mf"
DEFANGED = "a\ufffd]0;title\ufffdb\ufffd2Jc  d\ufffde\ufffd[8mf"


@pytest.fixture
def terminal_screen(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)

    def make():
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        return Screen()

    return make


def test_no_control_character_is_left():
    left = harmless("".join(map(chr, range(0x10000))))
    assert not {unicodedata.category(character) for character in left} & {"Cc", "Cs", "Zl", "Zp"}
    assert harmless("小明 👨‍👩‍👧 {x} é") == "小明 👨‍👩‍👧 {x} é"


def test_no_text_from_the_server_can_command_the_terminal(terminal_screen, capsys):
    screen = terminal_screen()
    view = View(public_text=[HOSTILE], private_text=[HOSTILE], table={"players": [{"name": HOSTILE}]})
    view.you.learned.add(text=HOSTILE, game_started={"players": view.table.players})
    view.you.decision.choices.add(key="k")
    show.events(screen, view.you.learned)
    show.board(screen, view)
    show.glossary(screen, GameInfo(name=HOSTILE, description=HOSTILE, glossary=[{"name": HOSTILE}]))
    show.menu(screen, HOSTILE, [HOSTILE] * 10)
    show.hint(screen, Hint(suggestion={"key": "k", "label": HOSTILE}, criminal_dance={"culprit": [1]}), view)
    screen.show_typing(HOSTILE, "")
    shown = capsys.readouterr().out
    assert f"\x1b[36m{DEFANGED}" in shown, "a name is still coloured"
    assert OUR_CONTROLS.sub("", shown).count(DEFANGED) == 20
    assert OUR_CONTROLS.sub("", shown).replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "text", ["one two three " * 9, "x" * 99, "白薔薇被殺，" * 9, "Ann 指認 Bob，沒有猜中。" * 5]
)
def test_wrapping_keeps_every_letter_within_the_width(text):
    lines = wrap(text, 21)
    assert 15 < max(map(width, lines)) <= 21
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert not any(line.startswith(("，", "。")) for line in lines)


def test_wide_characters_take_two_cells():
    assert tail("ab白薔薇", 5) == "薔薇"
    assert in_columns(["白", "ab", "c"], 10) == ["白   c", "ab"]


async def test_a_number_typed_for_one_menu_does_not_reach_the_next():
    keyboard = Keyboard(Screen())
    keyboard._press("1\rhello\r2")
    keyboard.forget_numbers()
    keyboard._press("oops\x15no more words\x17\r")
    assert [await keyboard.line(), await keyboard.line()] == ["hello", "no more"]


GAMES = [
    GameInfo(id="criminal_dance", name="犯人在跳舞"),
    GameInfo(id="white_rose", name="White Rose of Blood"),
]


@pytest.mark.parametrize(
    ("typed", "index"),
    [("criminal-dance", 0), ("CriminalDance", 0), ("犯人", 0), ("White Rose", 1), ("ｂｌｏｏｄ", 1)],
)
def test_a_game_is_found_as_people_call_it(typed, index):
    assert find_game(GAMES, typed) is GAMES[index]


@pytest.mark.parametrize("typed", ["poker", "e", "-"])
def test_a_name_that_fits_no_game_or_two_is_refused(typed):
    with pytest.raises(InvalidRequest, match="criminal_dance, white_rose"):
        find_game(GAMES, typed)
