"""When two players' names count as the same."""

import re
import unicodedata

_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
"""Besides the format characters."""


def likeness(name: str) -> str:
    """The same for names that differ only in case, width, spacing or invisible characters."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = (c for c in _INVISIBLE.sub("", folded) if unicodedata.category(c) != "Cf")
    return " ".join("".join(visible).split())
