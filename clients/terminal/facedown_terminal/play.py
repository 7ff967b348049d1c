"""From the command line to a place at a table, and away from it again."""

import asyncio
import getpass
from contextlib import suppress
from dataclasses import dataclass

from facedown.v1.table_pb2 import GameInfo, Settings
from facedown_client import Client, FacedownError, Participant
from facedown_terminal import show
from facedown_terminal.games import check_player_count, find_game
from facedown_terminal.keyboard import Keyboard, menu_number
from facedown_terminal.screen import Screen, Style
from facedown_terminal.sitting import Sitting

_SHORTEST_CODE = 3
_TIME_TO_LEAVE = 2
_LONGEST_ROUND_PAUSE_MS = 5000


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """What the command line said. What it left out and is needed, the player is asked."""

    game: str | None
    join: str | None
    spectate: bool
    name: str | None
    bots: int | None
    bot_delay: float
    time_limit: int | None
    hints: bool
    invitation: str
    """The command that a friend runs, but for the join code."""


async def play(client: Client, wishes: Wishes) -> None:
    games = list((await client.list_games()).games)
    screen = Screen()
    keyboard = Keyboard(screen)
    with keyboard.listening(), suppress(EOFError):
        me = await _Entrance(client, screen, keyboard, wishes, games, wishes.name).enter()
        game = next(game for game in games if game.id == me.initial_view.table.game_id)
        sitting = Sitting(client, me, game, wishes.invitation, screen, keyboard)
        try:
            show.title(screen, game)
            screen.print("Type a number to choose, anything else to chat, or /help.", Style.FAINT)
            screen.gap()
            if wishes.bots and me.initial_view.you.host:
                for _ in range(wishes.bots):
                    await me.add_bot()
                await me.start_game()
            await sitting.run()
        finally:
            # The token dies with this process, and nobody should wait on an empty seat.
            if me.initial_view.you.seat:
                with suppress(FacedownError, TimeoutError):
                    await asyncio.wait_for(sitting.me.leave_table(), _TIME_TO_LEAVE)


@dataclass
class _Entrance:
    client: Client
    screen: Screen
    keyboard: Keyboard
    wishes: Wishes
    games: list[GameInfo]
    name: str | None

    async def enter(self) -> Participant:
        if self.wishes.join:
            return await self._sit_down(self.wishes.join)
        if self.wishes.game:
            return await self._sit_down(find_game(self.games, self.wishes.game))

        labels = [f"{game.name} ({game.min_players} to {game.max_players} players)" for game in self.games]
        show.menu(self.screen, "Host a game, or type a friend's join code.", labels)
        by_number = dict(enumerate(self.games, 1))
        while True:
            answer = await self.keyboard.ask("Number or code [1]: ") or "1"
            game = by_number.get(menu_number(answer) or 0)
            if game is None and len(answer) < _SHORTEST_CODE:
                self.screen.print(f"Choose a number from 1 to {len(by_number)}.", Style.WARNING)
                continue
            try:
                return await self._sit_down(game or answer)
            except FacedownError as error:
                if error.reason != "TABLE_NOT_FOUND":
                    raise
                self.screen.print(str(error), Style.WARNING)

    async def _sit_down(self, where: GameInfo | str) -> Participant:
        """At a new table of that game, or at the one with that join code."""
        wishes = self.wishes
        if isinstance(where, str):
            where = where.rpartition("#join=")[2]  # People paste the web table's whole link.
        if isinstance(where, str) and wishes.spectate:
            return await self.client.join_table(where, spectate=True)
        if isinstance(where, GameInfo) and wishes.bots:
            check_player_count(where, wishes.bots + 1)
        while True:
            self.name = (
                self.name or await self.keyboard.ask(f"Your name [{_login_name()}]: ") or _login_name()
            )
            try:
                if isinstance(where, str):
                    return await self.client.join_table(where, self.name)
                return await self.client.create_table(where.id, self.name, settings=self._settings())
            except FacedownError as error:
                if error.reason != "NAME_TAKEN" and not str(error).startswith("player_name"):
                    raise
                self.screen.print(str(error), Style.WARNING)
                self.name = None

    def _settings(self) -> Settings:
        settings = Settings(hints=self.wishes.hints)
        delay = round(self.wishes.bot_delay * 1000)
        settings.bot_delay.FromMilliseconds(delay)
        settings.round_pause.FromMilliseconds(min(3 * delay, _LONGEST_ROUND_PAUSE_MS))
        if self.wishes.time_limit:
            settings.decision_timeout.FromSeconds(self.wishes.time_limit)
        return settings


def _login_name() -> str:
    try:
        return getpass.getuser().capitalize()
    except (KeyError, OSError):
        return "Player"
