"""One person at a table: what comes from the server goes on the screen, and what they type goes back."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial

from facedown.v1.table_pb2 import TABLE_STATUS_FINISHED, TABLE_STATUS_LOBBY, GameInfo, Player
from facedown.v1.table_service_pb2 import WatchTableResponse
from facedown_client import Client, FacedownError, Participant
from facedown_terminal import show
from facedown_terminal.keyboard import Keyboard, menu_number
from facedown_terminal.screen import Screen, Style

_HELP = """\
NUMBER        choose from the menu
TEXT          say it to the table
/table        show the table, all that you have learned, and the menu
/cards        what each card does
/hint         what can be deduced, and what a bot would do
/auto         let a bot play for you, or take your seat back
/remove SEAT  as the host, remove a player
/quit         leave; in a game, a bot takes your seat (Ctrl-C does the same)"""


@dataclass(frozen=True)
class Menu:
    """Two menus are equal if a number means the same in both."""

    id: str = ""
    question: str = field(default="", compare=False)
    options: list[tuple[str, Callable[[], Awaitable[object]]]] = field(default_factory=list, compare=False)


class Sitting:
    def __init__(
        self,
        client: Client,
        me: Participant,
        game: GameInfo,
        invitation: str,
        screen: Screen,
        keyboard: Keyboard,
    ) -> None:
        self.me = me
        self._client = client
        self._game = game
        self._invitation = invitation
        self._screen = screen
        self._keyboard = keyboard
        self._view = me.initial_view
        self._menu = Menu()
        self._invited_with = ""
        self._online: list[str] = []
        self._clock_offset = 0.0
        self._connected = True

    async def run(self) -> None:
        """Raises EOFError when the player quits, and FacedownError when their place is gone."""
        tasks = [asyncio.create_task(job()) for job in (self._follow, self._obey, self._count_down)]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _follow(self) -> None:
        while True:
            async with aclosing(self.me.watch(from_start=True, on_lost=self._lose_connection)) as updates:
                async for update in updates:
                    self._take_in(update)
                    if self._view.table.rematch_table_id:
                        break
            self.me = await self._client.resume(self._view.table.rematch_table_id, self.me.token)
            self._view = self.me.initial_view
            self._screen.gap()

    def _lose_connection(self, _: FacedownError) -> None:
        self._connected = False
        self._screen.print("The connection is lost. Trying again...", Style.WARNING)
        self._update_prompt()

    def _take_in(self, update: WatchTableResponse) -> None:
        if not self._connected:
            self._screen.print("Connected again.", Style.FAINT)
        if update.rewound:
            self._screen.print("The server lost the latest moves. This is the game so far:", Style.WARNING)
        self._connected, self._online = True, list(update.online)
        self._clock_offset = update.server_time.ToMilliseconds() / 1000 - time.time()
        if update.HasField("view"):
            self._view = update.view
            self._screen.color_names([player.name for player in update.view.table.players])
        show.events(self._screen, update.events)
        if update.HasField("view"):
            self._invite()
            self._offer(self._next_menu())
        self._update_prompt()

    def _invite(self) -> None:
        code = self._view.you.join_code
        if self._view.table.status == TABLE_STATUS_LOBBY and code not in ("", self._invited_with):
            self._invited_with = code
            self._screen.gap()
            self._screen.print(f"The join code is {code}. Friends can run:", Style.STRONG)
            self._screen.print(f"{self._invitation} {code}", indent=2)
            self._screen.gap()

    def _next_menu(self) -> Menu:
        table, you = self._view.table, self._view.you
        if table.status == TABLE_STATUS_LOBBY and you.host:
            start = f"Start the game (bots make up the {self._game.min_players} players it needs)"
            return Menu(
                f"lobby {table.id}",
                "You are the host.",
                [(start, self._start), ("Add a bot", self.me.add_bot)],
            )
        if table.status == TABLE_STATUS_FINISHED:
            again = [("Play again", self.me.rematch)] if you.seat else []
            return Menu(f"end {table.id}", "What now?", [*again, ("Quit", self._quit)])
        if self._on_autopilot():
            return Menu()
        decision = you.decision
        return Menu(
            decision.id,
            decision.prompt,
            [(c.label, partial(self.me.act, decision.id, c)) for c in decision.choices],
        )

    def _offer(self, menu: Menu) -> None:
        if menu == self._menu:
            return
        self._menu = menu
        self._keyboard.forget_numbers()
        if menu.options and self._view.table.status != TABLE_STATUS_LOBBY:
            show.board(self._screen, self._view, learned=False)
        self._show_menu()

    def _show_menu(self) -> None:
        if self._menu.options:
            show.menu(self._screen, self._menu.question, [label for label, _ in self._menu.options])

    async def _count_down(self) -> None:
        while True:
            self._update_prompt()
            await asyncio.sleep(0.5)

    def _update_prompt(self) -> None:
        table, status = self._view.table, self._status()
        if table.HasField("deadline") and self._connected:
            left = table.deadline.ToMilliseconds() / 1000 - time.time() - self._clock_offset
            status += f", {max(0, round(left))} s left"
        self._keyboard.prompt(f"{status} > ")

    def _status(self) -> str:
        table = self._view.table
        if not self._connected:
            return "Reconnecting"
        if count := len(self._menu.options):
            return f"Choose 1-{count}" if count > 1 else "Choose 1"
        if self._on_autopilot():
            return "On autopilot"
        waiting = [self._with_presence(player) for player in table.players if player.seat in table.waiting_on]
        return f"Waiting for {', '.join(waiting) or 'the host'}"

    def _with_presence(self, player: Player) -> str:
        present = player.HasField("bot") or player.autopilot or player.id in self._online
        return player.name if present else f"{player.name} (offline)"

    def _on_autopilot(self) -> bool:
        return any(
            player.autopilot and player.seat == self._view.you.seat for player in self._view.table.players
        )

    async def _obey(self) -> None:
        while True:
            line = await self._keyboard.line()
            try:
                if (number := menu_number(line)) is not None:
                    await self._choose(number)
                elif line.startswith("/"):
                    await self._command(line.lower().split())
                elif line:
                    await self.me.say(line)
            except FacedownError as error:
                self._screen.print(str(error), Style.WARNING)

    async def _choose(self, number: int) -> None:
        options = self._menu.options
        if not options:
            self._screen.print("There is nothing for you to choose just now.", Style.WARNING)
        elif not 1 <= number <= len(options):
            self._screen.print(f"Choose a number from 1 to {len(options)}.", Style.WARNING)
        else:
            await options[number - 1][1]()

    async def _command(self, words: list[str]) -> None:
        seats = {str(player.seat): player.id for player in self._view.table.players}
        match words:
            case ["/table"]:
                show.board(self._screen, self._view)
                self._show_menu()
            case ["/cards"]:
                show.glossary(self._screen, self._game)
            case ["/hint"]:
                show.hint(self._screen, (await self.me.get_hint()).hint, self._view)
            case ["/auto"]:
                await self.me.set_autopilot(not self._on_autopilot())
            case ["/remove", seat] if seat in seats:
                await self.me.leave_table(player_id=seats[seat])
            case ["/remove", *_]:
                players = ", ".join(f"{player.seat} for {player.name}" for player in self._view.table.players)
                self._screen.print(f"Give /remove a seat: {players}.", Style.WARNING)
            case ["/quit" | "/exit" | "/leave"]:
                await self._quit()
            case _:
                for line in _HELP.splitlines():
                    self._screen.print(line, indent=2)

    async def _start(self) -> None:
        for _ in range(self._game.min_players - len(self._view.table.players)):
            await self.me.add_bot()
        await self.me.start_game()

    async def _quit(self) -> None:
        raise EOFError
