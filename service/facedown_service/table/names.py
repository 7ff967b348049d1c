"""Players' names: when two look alike, those that the server picks, and how one stands in a sentence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count

from facedown_service.base import limits
from facedown_service.base.errors import ApiError, Reason

HOST_NAMES = ("The host", "房主")
"""What text calls a host without a seat, in each language."""
BOT_NAMES = {"en": "Bot", "zh-Hant": "電腦", "zh-Hans": "机器人"}

_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


def likeness(name: str) -> str:
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = (c for c in _INVISIBLE.sub("", folded) if unicodedata.category(c) != "Cf")
    return " ".join("".join(visible).split())


def is_blank(name: str) -> bool:
    return not likeness(name)


def _is_taken(name: str, others: Sequence[str]) -> bool:
    return any(likeness(name) == likeness(other) for other in (*others, *HOST_NAMES))


def require_free(name: str, others: Sequence[str]) -> None:
    if _is_taken(name, others):
        raise ApiError(Reason.NAME_TAKEN, "Someone at this table has that name, or one that looks like it.")


def numbered_if_taken(name: str, others: Sequence[str]) -> str:
    return _first_free(chain([name], (_numbered(name, n) for n in count(2))), others)


def for_a_bot(language: str, others: Sequence[str]) -> str:
    return _first_free((_numbered(BOT_NAMES[language or "en"], n) for n in count(1)), others)


def isolated(name: str) -> str:
    """A name with right-to-left letters would otherwise swap places with its neighbors in a sentence."""
    return name if name.isascii() else _isolated(name)


@lru_cache(4096)
def _isolated(name: str) -> str:
    right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in name)
    return f"\u2068{name}\u2069" if right_to_left else name


def _numbered(name: str, number: int) -> str:
    return f"{name[: limits.NAME_LENGTH - len(f' {number}')].rstrip()} {number}"


def _first_free(candidates: Iterable[str], others: Sequence[str]) -> str:
    return next(name for name in candidates if not _is_taken(name, others))
