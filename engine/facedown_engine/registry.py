"""The games on offer. A line here enrols a game in the service and in every generic test."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from facedown_engine.contract import Game

_FOLDERS: tuple[str, ...] = ("criminal_dance", "white_rose")

GAMES: Mapping[str, Game[Any]] = {
    folder: import_module(f"facedown_engine.games.{folder}").GAME for folder in _FOLDERS
}
