"""UpdateSettings and UpdatePlayer, their sentences, and their limits."""

import pytest
from msgspec import structs

from facedown.v1.table_pb2 import Settings
from facedown_engine import GAMES, Catalog
from facedown_engine.plugin import game
from facedown_engine.replay import check_replay
from facedown_engine.text import LANGUAGES
from facedown_service.base import limits
from facedown_service.table import budgets
from facedown_service.table.settings import GAME_FIELDS
from facedown_service.views import text
from tests.support.in_process import in_process
from tests.support.people import HANDS, is_over, kinds, play_out, refused, rig

WEEK = 7 * 24 * 3600
BAD_SETTINGS = [
    ("settings.game_id", {"game_id": "chess"}),
    ("settings.white_rose", {"game_id": "criminal_dance", "white_rose": {}}),
    ("settings.plugin", {"game_id": "criminal_dance", "plugin": {}}),
    ("settings.game_id", {"plugin": {}}),
    ("settings.criminal_dance.target_score", {"criminal_dance": {"target_score": 51}}),
    *(("settings.max_players", {"max_players": seats}) for seats in (-1, 0, 2, 9)),
    *(
        (f"settings.{field}", {field: {"seconds": seconds}})
        for field in ("bots_after", "away_after", "decision_timeout")
        for seconds in (0, WEEK + 1)
    ),
    ("settings.admission", {"admission": 9}),
    ("settings.labels", {"labels": dict.fromkeys("abcdefghi", "")}),
    *(("settings.labels", {"labels": {key: ""}}) for key in ("", "A", "a b", "a=b", "a\n", "a" * 33)),
    *(("settings.labels", {"labels": {"a": value}}) for value in ("x" * 129, "a\nb", "\x1b[2J")),
    ("settings.webhooks", {"webhooks": {}}),
]


async def test_a_wrong_range_or_label_is_refused_by_name_wherever_it_is_sent(api):
    admin = await api.admin.create("")
    for field, settings in BAD_SETTINGS:
        whole = settings if GAME_FIELDS & settings.keys() else settings | {"criminal_dance": {}}
        for rpc in ("CreateTable", "QuickMatch"):
            with refused("INVALID_FIELD", field):
                await api.user("ada").call(rpc, settings=whole, player_name="Ada")
        with refused("INVALID_FIELD", field):
            await admin.set(**settings)
    assert [record.table.version for record in (await api.admin.call("ListTables")).tables] == [1]
    largest = {letter * 32: "😀" * 128 for letter in "abcdef_-"}
    assert (await admin.set(labels=largest, away_after={"seconds": WEEK})).settings.labels == largest


async def test_a_wrong_mask_is_refused_and_a_field_outside_the_mask_is_ignored(api):
    host = await api.create()
    for paths in (
        [],
        [""],
        ["*"],
        ["rig"],
        ["hints", "hint"],
        ["settings.hints"],
        ["criminal_dance.target_score"],
    ):
        with refused("INVALID_FIELD", "update_mask"):
            await host.call("UpdateSettings", settings={"hints": True}, update_mask={"paths": paths})
    with refused("INVALID_FIELD", "settings.game_id"):
        await host.set(criminal_dance=None)
    given = {"hints": True, "max_players": 99, "game_id": "chess"}
    for _ in range(2):
        table = (
            await host.call("UpdateSettings", settings=given, update_mask={"paths": ["hints"]})
        ).view.table
        assert (table.version, table.settings) == (2, Settings(hints=True, criminal_dance={}))


async def test_the_players_and_the_rig_must_fit_the_new_settings(api):
    ada, *_ = await api.lobby(9, game="white_rose")
    for settings in ({"criminal_dance": {}}, {"max_players": 8}):
        with refused("WRONG_PLAYER_COUNT"):
            await ada.set(**settings)
    rigged = await api.create(rig=rig(HANDS[:3]))
    with refused("INVALID_FIELD", "settings.rig"):
        await rigged.set(white_rose={})
    with refused("INVALID_FIELD", "settings.max_players"):
        await rigged.set(bots_after={"seconds": 5})


async def test_a_change_that_leaves_no_free_seat_starts_the_game(api):
    ada, *_ = await api.lobby(start_when_full=True)
    assert (await ada.set(max_players=3)).waiting_on
    ada, _ = await api.lobby(2, start_when_full=True, max_players=3)
    assert (await ada.call("AddBot")).view.table.waiting_on
    ada, *_ = await api.lobby(max_players=3)
    with refused("TABLE_FULL"):
        await api.join(ada, "Di")


async def test_once_dealt_only_the_pace_and_the_spectators_may_change(api):
    ada, bo, _ = await api.game()
    for settings in ({"hints": True}, {"white_rose": {}}, {"max_players": 4}, {"bots_after": {"seconds": 5}}):
        with refused("WRONG_STATUS", "settings."):
            await ada.set(bot_delay={}, **settings)
    for fields in ({"name": "Bob"}, {"seat": 1}):
        with refused("WRONG_STATUS"):
            await ada.call("UpdatePlayer", player_id=bo.id, data="red", **fields)
    assert (await ada.table()).version == 4


async def test_a_stopped_clock_waits_while_bots_play_on_and_a_new_limit_counts_from_now(api, clock):
    ada, bo, _ = await api.rigged(decision_timeout={"seconds": 5}, bot_delay={"seconds": 20})
    await bo.call("SetAutopilot", enabled=True)
    await ada.set(decision_timeout=None)
    await clock.advance(18)
    assert (await ada.table()).waiting_on == [2]
    await ada.set(bot_delay={"seconds": 1})
    await clock.advance(8, step=1)
    assert "played" in kinds(await ada.events()) and "timed_out" not in kinds(await ada.events())

    table = await ada.set(decision_timeout={"seconds": 4})
    assert table.deadline.ToMilliseconds() == clock.now() + 4000
    await clock.advance(3, step=1)
    assert await ada.set(decision_timeout={"seconds": 4}) == table
    await clock.advance(2, step=1)
    assert "timed_out" in kinds(await ada.events())


def timed_game(version):
    @game("timed", players=range(1, 3), version=version)
    async def timed(table):
        await table.ask(table.seats[0], "pick", range(1 + version), seconds=5)
        return []

    return timed


async def test_a_plug_in_game_keeps_its_version_and_loses_its_own_limit_when_the_clock_stops(clock, tmp_path):
    store = {"clock": clock, "data_file": tmp_path / "tables.db"}
    async with in_process(games=Catalog([timed_game(1)]), **store) as api:
        settings = {"game_id": "timed", "max_players": 1}
        ada = api.person(await api.call("CreateTable", settings=settings, player_name="Ada"))
        assert (await ada.set(start_when_full=True)).HasField("deadline")
    async with in_process(games=Catalog([timed_game(1), timed_game(2)]), **store) as api:
        ada = ada.via(api)
        assert not (await ada.set(game_id="timed", decision_timeout=None)).HasField("deadline")
        await clock.advance(8)
        assert is_over((await ada.act()).view.table)


async def test_a_replay_verifies_after_the_settings_and_players_changed(api):
    ada, bo, cy = await api.lobby(game="white_rose")
    await ada.set(criminal_dance={"target_score": 3})
    await ada.set(criminal_dance={"target_score": 1}, decision_timeout={"seconds": 9})
    await ada.call("UpdatePlayer", player_id=cy.id, name="Cyd", seat=1, make_host=True)
    seed_hash = (await cy.call("StartGame")).view.table.seed_hash
    await cy.call("ExpireDeadline")
    await cy.admin.set(decision_timeout=None, labels={"a": "b"})
    await play_out([cy, ada, bo])
    await cy.set(no_spectators=True)
    await cy.call("LeaveTable", player_id=bo.id)
    replay = (await ada.call("GetReplay", language="en")).replay
    assert list(check_replay(replay, seed_hash, GAMES).winners) == replay.table.winners


async def test_a_player_is_changed_whole_or_not_at_all(api):
    ada, bo, _ = await api.lobby()
    bot = (await ada.call("AddBot")).view.table.players[3]
    for reason, naming, fields in [
        ("NAME_TAKEN", "", {"name": "ADA"}),
        ("INVALID_FIELD", "name", {"name": ""}),
        ("INVALID_FIELD", "data", {"data": "é" * 129}),
        ("INVALID_FIELD", "seat", {"seat": 0}),
        ("INVALID_FIELD", "seat", {"seat": 5, "make_host": True}),
        ("INVALID_FIELD", "make_host", {"player_id": bot.id, "make_host": True}),
        ("PLAYER_NOT_FOUND", "", {"player_id": "p9"}),
    ]:
        with refused(reason, naming):
            await ada.call("UpdatePlayer", **{"player_id": bo.id, "muted": True} | fields)
    assert (await bo.call("UpdatePlayer", name="Bo", data="")).view.table.version == 4
    assert (await bo.call("UpdatePlayer", name="BO")).view.table.players[1].name == "BO"


async def test_a_seatless_host_who_hands_the_role_on_loses_their_token(api):
    screen = await api.create("")
    bo = await api.join(screen, "Bo")
    reply = await screen.call("UpdatePlayer", player_id=bo.id, make_host=True)
    assert not reply.view.you.join_code and (await bo.view()).you.host
    with refused("REMOVED_FROM_TABLE"):
        await screen.view()


async def test_each_change_has_a_sentence_of_its_own_in_each_language(api):
    ada, bo, cy, di, eve = await api.lobby(5)
    await ada.call("UpdatePlayer", player_id=bo.id, name="דן", data="red", muted=True, seat=3)
    await ada.call("UpdatePlayer", player_id=bo.id, muted=False)
    for settings in [
        {"decision_timeout": {"seconds": 30}},
        {"decision_timeout": None},
        {"no_spectators": True},
        {"no_spectators": False},
        {"criminal_dance": {"target_score": 2}},
        {"white_rose": {}, "hints": True, "max_players": 5},
    ]:
        await ada.set(**settings)
    await ada.call("StartGame")
    for enabled in (True, False):
        await ada.call("SetAutopilot", enabled=enabled)
    await ada.call("LeaveTable", player_id=di.id)
    await ada.call("LeaveTable")

    async def told(language):
        events = await eve.events(language=language)
        return [e.text for e in events if e.WhichOneof("kind").endswith(("_changed", "_left"))]

    assert await told("en") == [
        "Bo is now called \u2068דן\u2069.",
        "The details of \u2068דן\u2069 are updated.",
        "\u2068דן\u2069 is muted.",
        "\u2068דן\u2069 moves to seat 3.",
        "\u2068דן\u2069 may speak again.",
        "The host sets the clock to 30 seconds for each decision.",
        "The host stops the clock.",
        "The host closes the table to spectators.",
        "The host opens the table to spectators.",
        "The host changes the game's options.",
        "The host changes the game, whether hints are given and the number of seats.",
        "Ada goes on autopilot.",
        "Ada comes off autopilot.",
        "Di is removed from the table.",
        "A bot takes over from Di.",
        "Ada leaves the table.",
        "A bot takes over from Ada.",
        "Cy is now the host.",
    ]
    for language in LANGUAGES[1:]:
        assert len(set(await told(language)) - set(await told("en"))) == 18
    board = "".join((await cy.view(language="en")).public_text)
    assert board.count("דן") == board.count("\u2068דן\u2069") > 0


def test_every_setting_has_a_name_in_text():
    named = set(Settings.DESCRIPTOR.fields_by_name) - GAME_FIELDS - {"rig"}
    assert {f"settings.{name}" for name in named} <= text.catalogue("en").keys()


async def test_a_bot_is_named_in_the_language_that_it_is_added_in(api):
    host = await api.create()
    for language in ("", "zh-TW", "zh-CN", "zh-CN", "fr"):
        table = (await host.call("AddBot", language=language)).view.table
    assert [player.name for player in table.players[1:]] == [
        "Bot 1",
        "電腦 1",
        "机器人 1",
        "机器人 2",
        "Bot 2",
    ]


@pytest.fixture
def small_budgets(monkeypatch):
    for name, budget in vars(budgets).copy().items():
        if isinstance(budget, budgets.Budget):
            most = 5 if budget is budgets.GUESTS_EDITS else 3
            monkeypatch.setattr(budgets, name, structs.replace(budget, most=most))


async def exhaust(change):
    """Returns how many times the change was made."""
    with refused("LIMIT_REACHED"):
        for count in range(10):
            await change(count)
    return count


async def test_no_kind_of_change_uses_up_what_a_game_needs(api, small_budgets):
    ada, bo, cy = await api.lobby(criminal_dance={"target_score": 1}, bot_delay={})
    assert await exhaust(lambda n: bo.call("UpdatePlayer", data=str(n))) == 3
    await bo.call("LeaveTable")
    bo = await api.join(ada, "Bo")
    assert await exhaust(lambda n: bo.call("UpdatePlayer", data=str(n))) == 2
    assert await exhaust(lambda n: ada.call("UpdatePlayer", player_id=bo.id, muted=n % 2 == 0)) == 3
    assert await exhaust(lambda n: ada.set(hints=n % 2 == 0)) == 3
    await ada.call("AddBot")
    await api.join(ada, "Di")
    await ada.call("StartGame")

    async def flip(person):
        await person.call("SetAutopilot", enabled=True)
        await person.call("SetAutopilot", enabled=False)

    for person in (cy, ada):
        assert await exhaust(lambda _, person=person: flip(person)) == 3
    await ada.call("SetAutopilot", player_id=cy.id, enabled=True)
    await bo.call("LeaveTable")
    assert [bool(p.bot or p.autopilot) for p in (await ada.table()).players] == [
        False,
        True,
        True,
        True,
        False,
    ]


async def test_joins_are_limited_but_bots_still_come(api, clock, monkeypatch):
    monkeypatch.setattr(limits, "SEAT_CHANGES_PER_TABLE", 2)
    ada, _ = await api.lobby(2, max_players=4, bots_after={"seconds": 2})
    with refused("LIMIT_REACHED", "2 joins"):
        await api.join(ada, "Cy")
    await ada.call("AddBot")
    await clock.advance(3, step=1)
    assert (await ada.table()).seed_hash


async def test_a_rematch_or_a_new_quick_match_lobby_counts_as_a_creation():
    async with in_process(sandbox=False, limits=limits.Limits(creates_per_minute=4)) as api:
        first, second = await api.finished(), await api.finished()
        await api.quick_match("Ada")
        with refused("PLAYERS_ONLY"):
            await (await api.spectate(first[0])).call("Rematch")
        for person in first:
            await person.call("Rematch")
        await api.quick_match("Bo")
        for attempt in (second[0].call("Rematch"), api.quick_match("Cy", hints=True)):
            with refused("LIMIT_REACHED", "4 a minute"):
                await attempt
        table = await second[0].table()
        assert is_over(table) and not table.rematch_table_id
