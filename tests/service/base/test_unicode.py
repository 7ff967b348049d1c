"""The shipped tables, and ICU as their oracle."""

import json
import random
import sys
import unicodedata
from importlib.resources import files

import pytest

from facedown_service.base import unicode
from tests.support.servers import clean_environment
from tests.support.tools import ROOT, run

TABLES = (files(unicode) / "tables.json").read_text()
ORACLE = """
import icu, json, sys
checker, invisible = icu.SpoofChecker(), icu.UnicodeSet("[[:Default_Ignorable_Code_Point:][:Format:]]")
shown = ["".join(c for c in text if not invisible.contains(c)) for text in json.load(sys.stdin)]
json.dump([[text, checker.getSkeleton(0, text)] for text in shown], sys.stdout)
"""


@pytest.mark.parametrize(
    ("text", "skeleton"),
    [
        ("m1", "rnl"),
        ("\u0451", "e\u0308"),
        ("\U0001d400", "A"),
        ("\U000105c9", "\U000105d2\u0307"),  # Decomposed only since Unicode 16.
        ("小明", "小明"),
    ],
)
def test_skeletons(text, skeleton):
    assert unicode.skeleton(text) == skeleton


def test_a_range_of_invisible_characters_holds_both_its_ends_and_no_more():
    assert unicode.visible("a-\u200a\u200b\u200f\u2010\U000e0fff\U000e1000") == "a-\u200a\u2010\U000e1000"


@pytest.fixture(scope="module")
def with_icu(tmp_path_factory):
    folder = tmp_path_factory.mktemp("icu")
    requirements = ROOT / "scripts/unicode_tables.requirements.txt"
    run(sys.executable, "-m", "pip", "install", "--target", folder, "--requirement", requirements)
    return clean_environment(PYTHONPATH=str(folder))


@pytest.mark.toolchain
def test_the_tables_are_what_their_script_writes(with_icu):
    is_fresh = run(sys.executable, ROOT / "scripts/unicode_tables.py", env=with_icu) == TABLES
    assert is_fresh, "Run `make unicode`."


@pytest.mark.toolchain
def test_icu_agrees_on_every_character_and_on_mixtures(with_icu):
    every = [chr(point) for point in range(sys.maxunicode + 1) if not 0xD800 <= point < 0xE000]
    # Marks are put in order by Python's own data, so these are the ones that it knows.
    known = [letter for letter in every if unicodedata.category(letter) not in ("Cn", "Co")]
    kinds = [
        known,
        [letter for letter in known if unicodedata.combining(letter)],
        [letter for letter in known if unicodedata.decomposition(letter)],
        [letter for letter in known if unicode.skeleton(letter) != letter],
        [letter for letter in known if not unicode.visible(letter)],
    ]
    draw = random.Random(1)
    texts = every + ["".join(draw.choice(draw.choice(kinds)) for _ in range(6)) for _ in range(100_000)]

    answers = json.loads(run(sys.executable, "-c", ORACLE, input=json.dumps(texts), env=with_icu))

    ours = ([shown, unicode.skeleton(shown)] for shown in map(unicode.visible, texts))
    assert [ascii(text) for text, a, b in zip(texts, ours, answers, strict=True) if a != b][:20] == []
