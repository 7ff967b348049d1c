"""Checks on what a request says, whatever the table's state."""

import re
import unicodedata
from typing import Any

from google.protobuf.duration_pb2 import Duration

from facedown.v1 import table_pb2
from facedown_engine import GAMES, InvalidSetup
from facedown_service import limits
from facedown_service.errors import invalid_field
from facedown_service.text import Narrator, narrator_for

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
"""The last two ranges would reorder the text around a name."""
_LINE_BREAK_OR_TAB = re.compile("[\r\n\t]")
_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
"""Besides the format characters."""
_NANOS = 1_000_000_000

_DURATION_SECONDS = {
    "decision_timeout": (1, 7 * 24 * 3600),
    "bot_delay": (0, 60),
    "round_pause": (0, 60),
}


def read_language(language: str) -> Narrator | None:
    if len(language) > limits.LANGUAGE_LENGTH:
        raise invalid_field("language", f"must be a BCP 47 tag of up to {limits.LANGUAGE_LENGTH} characters")
    return narrator_for(language)


def read_name(typed: str, field: str) -> str:
    # Normalizing takes quadratic time, and no character is composed of more than four.
    name = unicodedata.normalize("NFC", typed.strip()[: 4 * limits.NAME_LENGTH + 1])
    if len(name) > limits.NAME_LENGTH or not likeness(name):
        raise invalid_field(field, f"must be 1 to {limits.NAME_LENGTH} characters, and not blank")
    if _CONTROL.search(name):
        raise invalid_field(field, "must have no control characters")
    return name


def likeness(name: str) -> str:
    """The same for names that differ only in case, width, spacing or invisible characters."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    visible = (c for c in _INVISIBLE.sub("", folded) if unicodedata.category(c) != "Cf")
    return " ".join("".join(visible).split())


def check_chat(text: str) -> None:
    if len(text) > limits.CHAT_LENGTH or not text.strip():
        raise invalid_field("text", f"must be 1 to {limits.CHAT_LENGTH} characters, and not blank")
    if _CONTROL.search(_LINE_BREAK_OR_TAB.sub("", text)):
        raise invalid_field("text", "must have no control characters but line breaks and tabs")


def check_settings(settings: table_pb2.Settings) -> str:
    """Returns the id of the game."""
    game_id = settings.WhichOneof("game")
    if game_id is None or game_id not in GAMES:
        raise invalid_field("settings", f"must set one of {', '.join(GAMES)}")
    for field, (least, most) in _DURATION_SECONDS.items():
        if settings.HasField(field) and not _within(getattr(settings, field), least, most):  # type: ignore[arg-type]
            raise invalid_field(f"settings.{field}", f"must be from {least} to {most} seconds")
    _check_setup(GAMES[game_id].check_options, getattr(settings, game_id), f"settings.{game_id}")
    _check_rig(settings.rig, game_id)
    return game_id


def _check_rig(rig: table_pb2.Rig, game_id: str) -> None:
    if len(rig.seed) > limits.SEED_LENGTH:
        raise invalid_field("settings.rig.seed", f"must be at most {limits.SEED_LENGTH} characters")
    dealt_game = rig.WhichOneof("deal")
    if dealt_game not in (None, game_id):
        raise invalid_field(f"settings.rig.{dealt_game}", f"is a deal for another game than {game_id}")
    _check_setup(GAMES[game_id].check_deal, getattr(rig, game_id), f"settings.rig.{game_id}")


def _check_setup(check: Any, message: Any, path: str) -> None:
    try:
        check(message)
    except InvalidSetup as error:
        raise invalid_field(f"{path}.{error.field}", error.problem.rstrip(".")) from None


def _within(duration: Duration, least: int, most: int) -> bool:
    nanos = duration.seconds * _NANOS + duration.nanos
    return 0 <= duration.nanos < _NANOS and least * _NANOS <= nanos <= most * _NANOS
