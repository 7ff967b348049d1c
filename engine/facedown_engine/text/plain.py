"""The texts of a game that brings none: its messages as they are, on one line each."""

from collections.abc import Iterable, Sequence
from typing import Any

from google.protobuf.text_format import MessageToString

from facedown_engine.text.contract import Caption, Names
from facedown_engine.text.phrases import Catalogue, Phrases

GLOSSARY: Sequence[str] = ()


def catalogue(language: str) -> Catalogue:
    return {}


def event(say: Phrases, names: Names, event: Any, owner: str | None) -> str | None:
    return _line(event)


def board(say: Phrases, names: Names, board: Any) -> list[str]:
    return [line] if (line := _line(board)) else []


def secrets(say: Phrases, names: Names, secrets: Any) -> list[str]:
    return board(say, names, secrets)


def prompt(say: Phrases, names: Names, view: Any, seat: int, actions: Sequence[Any]) -> str:
    return say("choose")


def captions(say: Phrases, names: Names, view: Any, actions: Iterable[Any]) -> Iterable[Caption]:
    return [(_line(action), "") for action in actions]


def _line(message: Any) -> str:
    return MessageToString(message, as_one_line=True, as_utf8=True)
