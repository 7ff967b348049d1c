"""Checks on the text and numbers in a request, whatever the table's state."""

import re
import unicodedata

from facedown_engine.text.typed import without_direction_marks
from facedown_service.base import limits
from facedown_service.base.errors import invalid_field
from facedown_service.table.names import is_blank

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
"""The last two ranges would reorder the text around a name."""
_ISOLATE = re.compile("[\u2066-\u2069]")
_LINE_BREAK_OR_TAB = re.compile("[\r\n\t]")


def read_language(language: str, field: str = "language") -> str:
    """Any tag, or empty for no text. What serves it depends on the game."""
    if len(language) > limits.LANGUAGE_LENGTH:
        raise invalid_field(field, f"must be a BCP 47 tag of up to {limits.LANGUAGE_LENGTH} characters")
    return language


def read_name(typed: str, field: str) -> str:
    """One that was copied out of a sentence loses the isolates round it."""
    # Normalizing takes quadratic time, and no character is composed of more than four.
    name = unicodedata.normalize("NFC", _ISOLATE.sub("", typed).strip()[: 4 * limits.NAME_LENGTH + 1])
    if len(name) > limits.NAME_LENGTH or is_blank(name):
        raise invalid_field(field, f"must be 1 to {limits.NAME_LENGTH} characters, and not blank")
    if has_control_characters(name):
        raise invalid_field(field, "must have no control characters")
    return name


def read_chat(typed: str, field: str = "text") -> str:
    text = without_direction_marks(typed)
    if len(text) > limits.CHAT_LENGTH or not text.strip():
        raise invalid_field(field, f"must be 1 to {limits.CHAT_LENGTH} characters, and not blank")
    if has_control_characters(_LINE_BREAK_OR_TAB.sub("", text)):
        raise invalid_field(field, "must have no control characters but line breaks and tabs")
    return text


def read_page_size(asked: int, default: int, most: int) -> int:
    if asked < 0:
        raise invalid_field("page_size", "must be 0 or more")
    return min(asked or default, most)


def has_control_characters(text: str) -> bool:
    return _CONTROL.search(text) is not None
