"""Puts the API's messages into words, by way of the table's texts and each game's."""

from functools import cache, lru_cache
from importlib import import_module
from typing import Any, cast

from facedown.v1 import table_pb2
from facedown_engine import GAMES, Game
from facedown_service.text import table
from facedown_service.text.contract import GameTexts
from facedown_service.text.languages import nearest
from facedown_service.text.phrases import CACHE_SIZE, Phrases


class Narrator:
    """Speaks one language. Every method takes the players' names in seat order."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._say = Phrases(language, "table")
        self._games = {game: (_texts(game), Phrases(language, "table", game)) for game in GAMES}

    def game_info(self, game: Game[Any]) -> table_pb2.GameInfo:
        _, say = self._games[game.id]
        info = game_info(game, None)
        info.name, info.description = say("game.name"), say("game.description")
        for entry in info.glossary:
            entry.name, entry.description = say(f"{entry.key}.name"), say(f"{entry.key}.description")
        return info

    def event(self, event: table_pb2.TableEvent, names: tuple[str, ...], reader: int) -> str:
        """One sentence. A private event says "you" to its owner; a public one reads the same to all."""
        if event.private_to:
            return _private_event(self, event.SerializeToString(), names, reader)
        return self._event(event, names, reader)

    def _event(self, event: table_pb2.TableEvent, names: tuple[str, ...], reader: int) -> str:
        by_seat = ("", *names)
        kind = event.WhichOneof("kind")
        if kind in self._games:
            texts, say = self._games[kind]
            told = event.private_to
            owner = say.people(by_seat, told) if told and reader not in told else None
            text = texts.event(say, by_seat, getattr(event, kind), owner)
        else:
            text = table.event(self._say, by_seat, event)
        # A newer replica may have stored a kind of event that this one has never heard of.
        return text or self._say("table.unknown_event")

    def public_lines(self, view: table_pb2.View, names: tuple[str, ...]) -> list[str]:
        by_seat, state = ("", *names), view.table
        texts, say = self._games[state.game_id]
        if state.status == table_pb2.TABLE_STATUS_LOBBY:
            return table.lobby(say, state, GAMES[state.game_id].player_counts)
        return texts.board(say, by_seat, getattr(view, state.game_id).board) + table.status(
            say, by_seat, state
        )

    def private_lines(self, view: table_pb2.View, names: tuple[str, ...]) -> list[str]:
        """The viewer's secrets, then the texts of `view.you.learned`, which must be filled in."""
        game = view.WhichOneof("game")
        if game is None or not (game_view := getattr(view, game)).HasField("secrets"):
            return []
        texts, say = self._games[game]
        secrets, learned = game_view.secrets, [event.text for event in view.you.learned[:]]
        return [*_secrets(texts, say, secrets.__class__, secrets.SerializeToString()), *learned]

    def caption(self, view: table_pb2.View, names: tuple[str, ...]) -> None:
        """Fills in the prompt, labels and groups of the viewer's decision, if there is one."""
        you, game = view.you, view.WhichOneof("game")
        if game is None or not you.HasField("decision"):
            return
        texts, say = self._games[game]
        by_seat, game_view, choices = ("", *names), getattr(view, game), you.decision.choices[:]
        actions = [getattr(choice.action, game) for choice in choices]
        you.decision.prompt = texts.prompt(say, by_seat, game_view, you.seat, actions)
        captions = texts.captions(say, by_seat, game_view, actions)
        for choice, caption in zip(choices, captions, strict=True):
            choice.label, choice.group = caption

    def __repr__(self) -> str:
        return f"<Narrator {self.language}>"


def narrator_for(language: str) -> Narrator | None:
    """The narrator nearest to a BCP 47 tag, or None if no language is asked for."""
    return _narrator(nearest(language)) if language else None


def game_info(game: Game[Any], narrator: Narrator | None) -> table_pb2.GameInfo:
    """Describes a game. Without a narrator, it has its ids, counts and glossary keys but no text."""
    if narrator is not None:
        return narrator.game_info(game)
    return table_pb2.GameInfo(
        id=game.id,
        min_players=game.player_counts[0],
        max_players=game.player_counts[-1],
        glossary=[table_pb2.GameInfo.Entry(key=key) for key in _texts(game.id).GLOSSARY],
    )


@lru_cache(CACHE_SIZE)
def _private_event(narrator: Narrator, serialized: bytes, names: tuple[str, ...], reader: int) -> str:
    """Remembered, as every view repeats what its viewer has learned."""
    return narrator._event(table_pb2.TableEvent.FromString(serialized), names, reader)


@lru_cache(CACHE_SIZE)
def _secrets(texts: GameTexts, say: Phrases, kind: Any, serialized: bytes) -> list[str]:
    return texts.secrets(say, kind.FromString(serialized))


@cache
def _narrator(language: str) -> Narrator:
    return Narrator(language)


def _texts(game_id: str) -> GameTexts:
    return cast(GameTexts, import_module(f"{__package__}.{game_id}"))
