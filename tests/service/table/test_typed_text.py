"""Names, chat and join codes as people type and paste them."""

import pytest

from facedown_engine.text import LANGUAGES
from facedown_service.api.validation import read_chat, read_name
from facedown_service.base.errors import ApiError
from facedown_service.table import names
from facedown_service.table.ids import read_join_code
from facedown_service.views import text

CODE = "K7MPQ2XZ9"


def flag(region):
    return "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"


@pytest.mark.parametrize(
    ("seated", "newcomer"),
    [
        ("Ann", "\u0410nn"),
        ("Ann", "\u0430NN"),
        ("Ann", "Ann\u2065"),
        ("Ann", "A\U000e0fffnn"),
        ("Ann", "Ann" + flag("gbsct")[1:]),
        ("Ann Lee", "Ann\u2800Lee"),
        ("Ann Lee", "Ann\u3164Lee"),
        ("Alice", "AIice"),
        ("Alice", "ALICE"),
        ("Bob", "\u0412ob"),
        ("Zoë", "Zoe\u200b\u0308"),
        ("力丸", "\u30ab丸"),
        (flag("gbeng"), flag("gbeng") + "\ufe0f"),
        (flag("")[0], flag("nosuch")),
        ("Ann", "the  HOST"),
        ("Ann", "房主"),
    ],
)
def test_a_name_that_looks_like_another_is_taken(seated, newcomer):
    with pytest.raises(ApiError, match="looks like"):
        names.require_free(read_name(newcomer, "name"), [seated])


def test_names_that_people_can_tell_apart_all_get_seats():
    distinct = ["Ian", "Lan", "José", "Jose", "Дима", "Дина", "小明", "小朋", "👍", "👍🏿", "Host"]
    distinct += [flag("gbeng"), flag("gbsct"), flag("gbwls"), flag("")[0]]
    for count, name in enumerate(distinct):
        assert names.numbered_if_taken(read_name(name, "name"), distinct[:count]) == name


@pytest.mark.parametrize("name", ["\u2065", "\u2800", "\u3164 \ufff0", "\U000e0080", "\u2068\u2069"])
def test_a_name_that_is_drawn_blank_is_refused(name):
    with pytest.raises(ApiError, match="not blank"):
        read_name(name, "name")


def test_a_number_fits_within_the_longest_name():
    longest = "x" * 32
    assert names.numbered_if_taken(longest, [longest, "x" * 30 + " 2"]) == "x" * 30 + " 3"
    assert names.numbered_if_taken("The host", []) == "The host 2"


def test_the_servers_own_names_cover_every_language():
    assert {text.catalogue(language)["table.host"][0] for language in LANGUAGES} == set(names.HOST_NAMES)
    assert names.BOT_NAMES.keys() == set(LANGUAGES)


def test_only_a_right_to_left_name_is_isolated_and_it_can_be_pasted_back():
    for name in ("דן", "Ali علي"):
        assert names.isolated(name) == f"\u2068{name}\u2069"
        assert read_name(names.isolated(name), "name") == name
    assert [names.isolated(name) for name in ("Ann", "小明", "Zoë 2")] == ["Ann", "小明", "Zoë 2"]


def test_chat_loses_its_direction_marks_and_nothing_else():
    assert read_chat("thanks \u2068Bob\u2069\u200e \u202eok\u202c") == "thanks Bob ok"
    assert read_chat(" שלום 👩\u200d💻\n") == " שלום 👩\u200d💻\n"
    with pytest.raises(ApiError, match="not blank"):
        read_chat("\u2068\u2069")


@pytest.mark.parametrize(
    "typed",
    [
        f"{CODE}.",
        f"`{CODE}`",
        f"**{CODE.lower()}**!",
        f"「{CODE}」。",
        f"\u2068{CODE[:4]}\u30fc{CODE[4:]}\u2069",
        f"http://127.0.0.1:8080/#join={CODE}",
        f"<https://cards.example/{'long/' * 40}?lang=en#join={CODE}>.",
        f"Come and play: https://cards.example/#join={CODE} at eight",
        f"[here](https://cards.example/#join={CODE}&lang=en)",
    ],
)
def test_a_join_code_is_found_in_what_was_pasted(typed):
    assert read_join_code(typed) == CODE


@pytest.mark.parametrize(
    "typed", ["https://cards.example/", "https://cards.example/#join=", f"{CODE}2", "..."]
)
def test_other_text_is_no_join_code(typed):
    assert read_join_code(typed) is None
