"""Puts the API's messages into words, by way of the table's texts and each game's."""

import copy
import json
from functools import cache, lru_cache
from typing import Any

from facedown.v1 import table_pb2
from facedown_engine import Game, envelope
from facedown_engine.plugin.texts import Texts
from facedown_engine.text import LANGUAGES, Phrases
from facedown_engine.text.languages import readable
from facedown_service.views import text as table


class Narrator:
    """Speaks of one game in one language. Names are the players', in seat order."""

    def __init__(self, game: Game[Any], language: str) -> None:
        self.game = game
        self.say = Phrases(language, table.catalogue, game.texts.catalogue)
        self.game_name = self.say.as_written("game.name") if "game.name" in self.say else game.id

    def event(
        self, event: table_pb2.TableEvent, names: tuple[str, ...], reader: int, change: tuple[str, ...] = ()
    ) -> str:
        """One sentence. A private event says "you" to its owner; a public one reads the same to all."""
        by_seat, say, told = ("", *names), self.say, event.private_to
        if envelope.holds(event, self.game):
            owner = say.people(by_seat, told) if told and reader not in told else None
            text = self.game.texts.event(say, by_seat, envelope.unwrap(event, self.game), owner)
        else:
            text = table.event(say, by_seat, event, change)
        # A newer replica may have stored a kind of event that this one has never heard of.
        return text or say("table.unknown_event")

    def public_lines(self, view: table_pb2.View, names: tuple[str, ...]) -> list[str]:
        if view.table.status == table_pb2.TABLE_STATUS_LOBBY:
            return table.lobby(self.say, view.table, self.game_name, self.game.player_counts)
        by_seat, board = ("", *names), envelope.unwrap(view, self.game).board
        return self.game.texts.board(self.say, by_seat, board) + table.status(self.say, by_seat, view.table)

    def private_lines(self, view: table_pb2.View, names: tuple[str, ...]) -> list[str]:
        """The viewer's secrets, then the texts of `view.you.learned`, which must be filled in."""
        game_view = envelope.unwrap(view, self.game)
        if not game_view.HasField("secrets"):
            return []
        learned = [event.text for event in view.you.learned[:]]
        return [*self.game.texts.secrets(self.say, ("", *names), game_view.secrets), *learned]

    def caption(self, view: table_pb2.View, names: tuple[str, ...]) -> None:
        """Fills in the prompt, labels and groups of the viewer's decision, if there is one."""
        you, game = view.you, self.game
        if not you.HasField("decision"):
            return
        by_seat, game_view, choices = ("", *names), envelope.unwrap(view, game), you.decision.choices[:]
        actions = [envelope.unwrap(choice.action, game) for choice in choices]
        you.decision.prompt = game.texts.prompt(self.say, by_seat, game_view, you.seat, actions)
        if you.decision.HasField("pick"):
            choices += you.decision.pick.items
            actions += [envelope.unwrap(item.action, game) for item in you.decision.pick.items]
        captions = game.texts.captions(self.say, by_seat, game_view, actions)
        for choice, caption in zip(choices, captions, strict=True):
            choice.label, choice.group = caption


@lru_cache(1024)
def language_for(game: Game[Any], tag: str) -> str:
    """The nearest that the game or the server has, or else English. Empty stays so, for no text."""
    own = game.texts.written if isinstance(game.texts, Texts) else ()
    return tag and next(iter(readable(tag, [*own, *LANGUAGES])), "en")


def narrator_for(game: Game[Any], tag: str) -> Narrator | None:
    return _narrator(game, language_for(game, tag)) if tag else None


_narrator = cache(Narrator)


def game_info(game: Game[Any], language: str) -> table_pb2.GameInfo:
    """Without a language, it has its ids, counts and glossary keys but no text."""
    info = table_pb2.GameInfo(
        id=game.id,
        min_players=game.player_counts[0],
        max_players=game.player_counts[-1],
        glossary=[table_pb2.GameInfo.Entry(key=key) for key in game.texts.GLOSSARY],
    )
    schema: Any = copy.deepcopy(game.options_schema)
    if narrator := narrator_for(game, language):
        say, text = narrator.say, narrator.say.as_written
        info.name = narrator.game_name
        info.description = text("game.description") if "game.description" in say else ""
        for entry in info.glossary:
            entry.name, entry.description = text(f"{entry.key}.name"), text(f"{entry.key}.description")
        for name, option in schema["properties"].items() if schema else ():
            if f"options.{name}" in say:
                option["title"] = text(f"options.{name}")
            if any(f"words.{value}" in say for value in option.get("enum", ())):
                option["oneOf"] = [
                    {"const": value, "title": text(word) if (word := f"words.{value}") in say else str(value)}
                    for value in option["enum"]
                ]
    if schema:
        info.options_schema = json.dumps(schema, ensure_ascii=False)
    return info
