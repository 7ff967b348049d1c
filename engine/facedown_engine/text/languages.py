"""Which catalogue serves a language tag."""

import re
from collections.abc import Iterable

import langcodes
from langcodes import language_distance

LANGUAGES = ("en", "zh-Hant", "zh-Hans")
"""Those of the server's own sentences, and of the built-in games."""

_TRADITIONAL_REGIONS = frozenset({"tw", "hk", "mo", "cht"})
_SIMPLIFIED_REGIONS = frozenset({"cn", "sg", "my", "chs"})
_CHINESE = {
    **dict.fromkeys(("zh", "zho", "chi", "cmn", "wuu", "hsn", "gan"), "zh-Hans"),
    **dict.fromkeys(("yue", "nan", "hak", "lzh"), "zh-Hant"),
}
"""Each Chinese language, and the script it gets when the tag names neither a script nor a region."""

_LONGEST_TAG = 64
_FARTHEST = 10
"""In CLDR's distances: another region, or Swiss German to German, but not Ukrainian to Russian."""


def nearest(tag: str) -> str:
    """The one of `LANGUAGES` that a reader of this BCP 47 tag or POSIX locale reads best."""
    language, *subtags = re.split(r"[-_.@ ]", _first_choice(tag).lower())
    if language not in _CHINESE:
        return "en"
    for subtag in subtags:  # A script comes before a region, and so overrules it.
        if len(subtag) == 1:  # Extensions and private use follow.
            break
        if subtag == "hant" or subtag in _TRADITIONAL_REGIONS:
            return "zh-Hant"
        if subtag == "hans" or subtag in _SIMPLIFIED_REGIONS:
            return "zh-Hans"
        language = subtag if subtag in _CHINESE else language
    return _CHINESE[language]


def readable(tag: str, offered: Iterable[str]) -> list[str]:
    """Those of these standard tags that a reader of this one can read, best first.

    A reader of Chinese reads both of its scripts.
    """
    wanted = standard(re.split("[.@ ]", _first_choice(tag))[0]) or standard(
        re.split(r"[\W_]", tag.strip())[0]
    )
    script = nearest(tag)
    distances = {other: langcodes.tag_distance(wanted or "und", other) for other in offered}
    # The library would keep every pair for ever, and it is clients who choose the tags.
    getattr(language_distance, "_DISTANCE_CACHE", {}).clear()
    if script == "en":
        found = [other for other, distance in distances.items() if wanted and distance <= _FARTHEST]
    else:
        found = [other for other in distances if nearest(other) != "en"]
    return sorted(found, key=lambda other: (nearest(other) != script, distances[other], other != wanted))


def standard(tag: str) -> str | None:
    """Its usual spelling, as zh-Hant for zh_hant, or None if it is no language's tag."""
    return langcodes.standardize_tag(tag) if tag.isascii() and langcodes.tag_is_valid(tag) else None


def _first_choice(tag: str) -> str:
    return re.split(r"[,;]", tag.strip()[:_LONGEST_TAG])[0]
