"""Which catalogue serves a language tag."""

import re

LANGUAGES = ("en", "zh-Hant", "zh-Hans")

_TRADITIONAL_REGIONS = frozenset({"tw", "hk", "mo", "cht"})
_SIMPLIFIED_REGIONS = frozenset({"cn", "sg", "my", "chs"})
_CHINESE = {
    **dict.fromkeys(("zh", "zho", "chi", "cmn", "wuu", "hsn", "gan"), "zh-Hans"),
    **dict.fromkeys(("yue", "nan", "hak", "lzh"), "zh-Hant"),
}
"""Each Chinese language, and the script it gets when the tag names neither a script nor a region."""

_LONGEST_TAG = 64


def nearest(tag: str) -> str:
    """The one of `LANGUAGES` that a reader of this BCP 47 tag or POSIX locale reads best."""
    first_choice = re.split(r"[,;]", tag.strip()[:_LONGEST_TAG])[0]
    language, *subtags = re.split(r"[-_.@ ]", first_choice.lower())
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
