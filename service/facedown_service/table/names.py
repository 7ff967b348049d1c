"""Players' names: when two look alike, those that the server picks, and how one stands in a sentence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count

from facedown_engine.text import nearest
from facedown_service.base import limits
from facedown_service.base.errors import ApiError, Reason
from facedown_service.base.unicode import skeleton, visible

HOST_NAMES = ("The host", "房主")
"""What text calls a host without a seat, in each language. No player may look like one."""
BOT_NAMES = {"en": "Bot", "zh-Hant": "電腦", "zh-Hans": "机器人"}

_DRAWN_AS_A_SPACE = re.compile("[\u115f\u1160\u2800]")
_FLAGS = {
    "".join(chr(0xE0000 + ord(letter)) for letter in region): region for region in ("gbeng", "gbsct", "gbwls")
}
"""The flags that differ only in tags, which are otherwise invisible."""


def is_blank(name: str) -> bool:
    return not _as_drawn(name)


def require_free(name: str, others: Sequence[str]) -> None:
    if _is_taken(name, others):
        raise ApiError(Reason.NAME_TAKEN, "Someone at this table has that name, or one that looks like it.")


def numbered_if_taken(name: str, others: Sequence[str]) -> str:
    return _first_free(chain([name], (_numbered(name, n) for n in count(2))), others)


def for_a_bot(language: str, others: Sequence[str]) -> str:
    return _first_free((_numbered(BOT_NAMES[nearest(language)], n) for n in count(1)), others)


def isolated(name: str) -> str:
    """A name with right-to-left letters would otherwise swap places with its neighbors in a sentence."""
    return name if name.isascii() else _isolated(name)


@lru_cache(4096)
def _isolated(name: str) -> str:
    right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in name)
    return f"\u2068{name}\u2069" if right_to_left else name


def _is_taken(name: str, others: Sequence[str]) -> bool:
    as_typed, folded = _skeletons(name)
    return any(
        theirs[0] == as_typed or theirs[1] == folded for theirs in map(_skeletons, (*others, *HOST_NAMES))
    )


@lru_cache(4096)
def _skeletons(name: str) -> tuple[str, str]:
    """Those of UTS #39, with case and without: "AIice" is like "Alice", and so is "ALICE"."""
    drawn = _as_drawn(name)
    return skeleton(drawn), skeleton(drawn.casefold())


def _as_drawn(name: str) -> str:
    for tags, region in _FLAGS.items():
        name = name.replace(f"\U0001f3f4{tags}\U000e007f", f"\U0001f3f4{region}")
    spaced = _DRAWN_AS_A_SPACE.sub(" ", unicodedata.normalize("NFKC", name))
    return " ".join(visible(spaced).split())


def _numbered(name: str, number: int) -> str:
    return f"{name[: limits.NAME_LENGTH - len(f' {number}')].rstrip()} {number}"


def _first_free(candidates: Iterable[str], others: Sequence[str]) -> str:
    return next(name for name in candidates if not _is_taken(name, others))
