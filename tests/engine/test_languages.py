import random

import pytest
from langcodes import language_distance

from facedown_engine.text import LANGUAGES, nearest
from facedown_engine.text.languages import readable

TAGS = {
    "en": ["en", "EN", "en-US", "en_TW", "fr", "ja", "und", "*", " ", "zhx", "x-zh", "{0}", "\0", "é" * 9999],
    "zh-Hant": [
        *("zh-Hant", "ZH-HANT", "zh-TW", "zh_tw", "zh-HK", "zh-MO", "zh-Hant-CN", "zh_TW.UTF-8", " zh-TW "),
        *("yue", "zh-yue", "nan", "cmn-Hant", "zh-cmn-TW", "zh-CHT", "zh-TW,zh;q=0.9,en;q=0.8"),
    ],
    "zh-Hans": [
        "zh-Hans",
        "zh",
        "ZH",
        "zh_cn",
        "zh-SG",
        "zh-Hans-HK",
        "yue-CN",
        "cmn",
        "zh-x-tw",
        "zh-",
        "zh-US",
    ],
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_tag_falls_to_the_nearest_language(language):
    assert [tag for tag in TAGS[language] if nearest(tag) != language] == []
    assert [tag for tag in TAGS[language] if [*readable(tag, LANGUAGES), "en"][0] != language] == []


def test_any_tag_is_matched_and_leaves_nothing_behind():
    chance, offered = random.Random(0), ["de", "pt-BR", *LANGUAGES]
    parts = [
        "de",
        "zh",
        "pt",
        "und",
        "x",
        "i",
        "u",
        "Latn",
        "Qaaa",
        "419",
        "ZZ",
        "yue",
        "sgn",
        "1996",
        "",
        "*",
    ]
    for _ in range(2000):
        tag = chance.choice("-_").join(chance.choices(parts, k=chance.randint(1, 5)))
        assert set(readable(tag, offered)) <= set(offered)
    assert not language_distance._DISTANCE_CACHE
