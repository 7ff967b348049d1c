"""Seeded evenings of random lobby calls, absences and rematches. Whoever is present can always go on."""

import random
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

import pytest

from facedown.v1.table_pb2 import TABLE_STATUS_LOBBY
from facedown_engine import GAMES
from tests.support.people import Person, is_over
from tests.support.transports import Refused
from tests.support.waiting import eventually

AWAY_AFTER = 3
STEPS = 60
FORESEEN = {
    *("HOST_ONLY", "ADMIN_ONLY", "WRONG_STATUS", "WRONG_PLAYER_COUNT", "TABLE_FULL", "TABLE_CLOSED"),
    *("NAME_TAKEN", "INVALID_FIELD", "MUTED"),
}
SETTINGS = [
    {"criminal_dance": {"target_score": 1}},
    {"white_rose": {}, "max_players": 5},
    *({"max_players": seats} for seats in (None, 3, 4)),
    *({"start_when_full": on} for on in (True, False)),
    *({"bots_after": wait} for wait in (None, {"seconds": 5})),
    *({"decision_timeout": limit} for limit in (None, {"seconds": 5})),
    *({"admission": who} for who in ("ADMISSION_LISTED", "ADMISSION_CLOSED")),
    {"no_spectators": True},
]


@dataclass(eq=False)
class Guest:
    person: Person
    present: bool = False
    tab: AsyncExitStack = field(default_factory=AsyncExitStack)

    async def look(self):
        await self.tab.aclose()
        await self.tab.enter_async_context(self.person.watching())
        self.present = True

    async def close_tab(self):
        async def is_offline():
            return self.person.id not in (await self.person.admin.call("GetView")).online

        await self.tab.aclose()
        self.present = False
        await eventually(is_offline)


class Evening:
    """`guests` are the people who should have a seat at the latest table. One at least is present."""

    def __init__(self, api, clock, seed):
        self.api, self.clock, self.rng = api, clock, random.Random(seed)
        self.guests, self.removed = [], []

    async def begin(self):
        settings = {"away_after": {"seconds": AWAY_AFTER}, "bot_delay": {"seconds": 60}}
        host = await self.api.create(criminal_dance={"target_score": 1}, **settings)
        self.admin = self.previous = host.admin
        await self.welcome(host)

    async def welcome(self, person):
        if person.id not in [guest.person.id for guest in self.guests]:
            self.guests.append(Guest(person))
            await self.guests[-1].look()

    def someone_present(self):
        return self.rng.choice([guest for guest in self.guests if guest.present])

    def someone_dispensable(self, besides):
        return self.rng.choice([guest for guest in self.guests if guest is not besides] or [None])

    async def actor(self):
        """The host as often as not, or little would succeed."""
        host = await self.host()
        return host if host.present and self.rng.random() < 0.6 else self.someone_present()

    async def host(self):
        (host_id,) = [player.id for player in (await self.admin.table()).players if player.host]
        return next(guest for guest in self.guests if guest.person.id == host_id)

    async def join(self):
        user_id = self.rng.choice([None, None, "a", "b", "c"])
        caller = self.api.user(user_id) if user_id else self.api
        code = (await self.admin.view()).you.join_code
        asked = {"join_code": code, "player_name": f"N{self.rng.randrange(30)}", "follow_rematch": True}
        if any(person.api.credentials("") == caller.credentials("") for person in self.removed if user_id):
            with pytest.raises(Refused, match="REMOVED_FROM_TABLE"):
                await caller.call("JoinTable", **asked)
        else:
            await self.welcome(caller.person(await caller.call("JoinTable", **asked)))

    async def leave(self):
        if guest := self.someone_dispensable(self.someone_present()):
            # They may still be looking at the game before.
            at_previous = guest.person.at(self.previous.table_id)
            try:
                await at_previous.call("LeaveTable", also_rematch=True)
            except Refused as refusal:
                assert refusal.reason in (
                    "BAD_TOKEN",
                    "PLAYER_NOT_FOUND",
                    "TABLE_NOT_FOUND",
                    "REMOVED_FROM_TABLE",
                )
                await guest.person.call("LeaveTable", also_rematch=True)
            await self.see_off(guest)

    async def remove(self):
        actor = await self.actor()
        if guest := self.someone_dispensable(actor):
            await actor.person.call("LeaveTable", player_id=guest.person.id)
            self.removed.append(guest.person)
            await self.see_off(guest)

    async def see_off(self, guest):
        self.guests.remove(guest)
        await guest.tab.aclose()

    async def wander(self):
        if guest := self.someone_dispensable(self.someone_present()):
            await (guest.close_tab() if guest.present else guest.look())

    async def wait(self):
        await self.clock.advance(self.rng.choice([1, 4]))

    async def change_settings(self):
        await (await self.actor()).person.set(**self.rng.choice(SETTINGS))

    async def call_on_a_player(self):
        rng, target = self.rng, self.rng.choice(self.guests).person.id
        rpc, fields = rng.choice(
            [
                ("UpdatePlayer", {"player_id": target, "make_host": True}),
                ("UpdatePlayer", {"make_host": True}),
                (
                    "UpdatePlayer",
                    {"player_id": target, "seat": rng.randint(1, 4), "muted": rng.random() < 0.5},
                ),
                ("UpdatePlayer", {"name": f"N{rng.randrange(30)}", "data": "ready"}),
                ("SetAutopilot", {"player_id": target, "enabled": rng.random() < 0.5}),
                ("Say", {"text": "Hello"}),
                ("AddBot", {}),
                ("StartGame", {}),
            ]
        )
        await (await self.actor()).person.call(rpc, **fields)

    async def play_out(self):
        while (await self.admin.table()).waiting_on:
            await self.admin.call("ExpireDeadline")

    async def rematch(self, guest=None):
        table_id = (await (guest or self.someone_present()).person.call("Rematch")).view.table.id
        self.previous, self.admin = self.admin, self.admin.at(table_id)
        for guest in self.guests:
            guest.person = guest.person.at(table_id)
            if guest.present:
                await guest.look()

    async def go_on(self):
        """What any one who is present does when others are not. None of it may be refused."""
        guest = self.someone_present()
        if is_over(await self.admin.table()):
            await self.rematch(guest)
        await self.clock.advance(AWAY_AFTER + 0.001)
        if not (await self.host()).present:
            await guest.person.call("UpdatePlayer", make_host=True)
        table, host = await self.admin.table(), (await self.host()).person
        if table.status == TABLE_STATUS_LOBBY:
            for _ in range(GAMES[table.game_id].player_counts[0] - len(table.players)):
                await host.call("AddBot")
            table = (await host.call("StartGame")).view.table
        if not is_over(table):
            for absent in (other for other in self.guests if not other.present):
                await guest.person.call("SetAutopilot", player_id=absent.person.id, enabled=True)
            table, present = await self.admin.table(), [g.person.id for g in self.guests if g.present]
            waited_on = [table.players[seat - 1] for seat in table.waiting_on]
            assert all(p.id in present or p.autopilot or p.HasField("bot") for p in waited_on)

    async def check(self):
        (record,) = [
            r for r in (await self.api.admin.call("ListTables")).tables if r.table.id == self.admin.table_id
        ]
        ids = [guest.person.id for guest in self.guests]
        assert [player.id in ids for player in record.table.players if player.host] == [True]
        assert [(await guest.person.view()).you.player_id for guest in self.guests] == ids
        if record.table.status == TABLE_STATUS_LOBBY:
            assert sorted(
                player.id for player in record.table.players if not player.HasField("bot")
            ) == sorted(ids)
        users = [seat.user_id for seat in record.seats if seat.user_id]
        assert len(users) == len(set(users))


@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(n, marks=pytest.mark.toolchain) for n in range(2, 40))]
)
async def test_whoever_is_present_can_go_on(api, clock, seed):
    evening = Evening(api, clock, seed)
    await evening.begin()
    weights = {
        evening.join: 6,
        evening.leave: 1,
        evening.remove: 1,
        evening.wander: 4,
        evening.wait: 1,
        evening.change_settings: 2,
        evening.call_on_a_player: 4,
        evening.play_out: 2,
        evening.rematch: 4,
        evening.go_on: 1,
    }
    try:
        for step in [*evening.rng.choices([*weights], weights.values(), k=STEPS), evening.go_on]:
            try:
                await step()
            except Refused as refusal:
                assert step != evening.go_on and refusal.reason in FORESEEN, step.__name__
            await evening.check()
    finally:
        for guest in evening.guests:
            await guest.tab.aclose()
