"""Checks on what a request says, whatever the table's state."""

import re
import unicodedata
from typing import Any

from google.protobuf.duration_pb2 import Duration

from facedown.v1 import table_pb2
from facedown_engine import Catalog, Game, InvalidSetup, envelope
from facedown_engine.text import nearest
from facedown_service.base import limits
from facedown_service.base.errors import invalid_field
from facedown_service.table.names import likeness

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
"""The last two ranges would reorder the text around a name."""
_LINE_BREAK_OR_TAB = re.compile("[\r\n\t]")
_NANOS = 1_000_000_000

_DURATION_SECONDS = {
    "decision_timeout": (1, 7 * 24 * 3600),
    "bot_delay": (0, 60),
    "round_pause": (0, 60),
}


def read_language(language: str) -> str:
    """One of the languages that we have, or empty for no text."""
    if len(language) > limits.LANGUAGE_LENGTH:
        raise invalid_field("language", f"must be a BCP 47 tag of up to {limits.LANGUAGE_LENGTH} characters")
    return language and nearest(language)


def read_name(typed: str, field: str) -> str:
    # Normalizing takes quadratic time, and no character is composed of more than four.
    name = unicodedata.normalize("NFC", typed.strip()[: 4 * limits.NAME_LENGTH + 1])
    if len(name) > limits.NAME_LENGTH or not likeness(name):
        raise invalid_field(field, f"must be 1 to {limits.NAME_LENGTH} characters, and not blank")
    if _CONTROL.search(name):
        raise invalid_field(field, "must have no control characters")
    return name


def check_chat(text: str) -> None:
    if len(text) > limits.CHAT_LENGTH or not text.strip():
        raise invalid_field("text", f"must be 1 to {limits.CHAT_LENGTH} characters, and not blank")
    if _CONTROL.search(_LINE_BREAK_OR_TAB.sub("", text)):
        raise invalid_field("text", "must have no control characters but line breaks and tabs")


def check_settings(settings: table_pb2.Settings, games: Catalog) -> Game[Any]:
    game = _named_game(settings, games)
    for field, (least, most) in _DURATION_SECONDS.items():
        if settings.HasField(field) and not _within(getattr(settings, field), least, most):  # type: ignore[arg-type]
            raise invalid_field(f"settings.{field}", f"must be from {least} to {most} seconds")
    _check_setup(game.check_options, envelope.unwrap(settings, game), f"settings.{envelope.field(game)}")
    _check_rig(settings.rig, game)
    return game


def _named_game(settings: table_pb2.Settings, games: Catalog) -> Game[Any]:
    options = envelope.field_set(settings)
    game = games.get(settings.game_id or options or "")
    if game is None:
        raise invalid_field("settings.game_id", f"must be one of {', '.join(games)}")
    if options and not envelope.holds(settings, game):
        raise invalid_field(f"settings.{options}", f"holds the options of another game than {game.id}")
    return game


def _check_rig(rig: table_pb2.Rig, game: Game[Any]) -> None:
    if len(rig.seed) > limits.SEED_LENGTH:
        raise invalid_field("settings.rig.seed", f"must be at most {limits.SEED_LENGTH} characters")
    if (dealt := envelope.field_set(rig)) and not envelope.holds(rig, game):
        raise invalid_field(f"settings.rig.{dealt}", f"is a deal for another game than {game.id}")
    _check_setup(game.check_deal, envelope.unwrap(rig, game), f"settings.rig.{envelope.field(game)}")


def _check_setup(check: Any, message: Any, path: str) -> None:
    try:
        check(message)
    except InvalidSetup as error:
        raise invalid_field(f"{path}.{error.field}", error.problem.rstrip(".")) from None


def _within(duration: Duration, least: int, most: int) -> bool:
    nanos = duration.seconds * _NANOS + duration.nanos
    return 0 <= duration.nanos < _NANOS and least * _NANOS <= nanos <= most * _NANOS
