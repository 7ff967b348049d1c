"""Users, the admin, and what a backend's lists show."""

import logging
from dataclasses import replace

from facedown_service.base import limits
from facedown_service.base.shards import SHARDS
from tests.support.in_process import in_process
from tests.support.people import ADMIN_KEY, is_over, outcomes, play_out, refused

SHORT = {"criminal_dance": {"target_score": 1}}


async def users_lobby(api, creator=None, **settings):
    host = await (creator or api.user("id-ada")).create("" if creator else "Ada", **SHORT | settings)
    names = ("Ada", "Bo", "Cy")
    return host, [await api.user(f"id-{name.lower()}").join(host, name) for name in names]


async def listed(api, **fields):
    return [record.table.id for record in (await api.admin.call("ListTables", **fields)).tables]


async def test_only_a_record_shows_a_user_id(api, caplog):
    caplog.set_level(logging.DEBUG, "facedown_service")
    host, (_, bo, cy) = await users_lobby(api, admission="ADMISSION_LISTED", bot_delay={})
    guest, spectator = await api.join(host, "Di"), await api.spectate(host)
    shown = [await api.call("ListOpenTables"), await api.user("id-eve").quick_match("Eve")]
    for user_id, rpc in [("id-fay", "GetView"), ("id-bo", "DeleteTable"), ("id-bad id", "GetView")]:
        with refused(*await outcomes(api.user(user_id).call(rpc, table_id=host.table_id))) as caught:
            await api.user(user_id).call(rpc, table_id=host.table_id)
        shown.append(caught.value.message)
    await host.call("StartGame")
    await host.call("LeaveTable", player_id=cy.id)
    while not is_over(await host.table()):
        await outcomes(host.call("ExpireDeadline"))
    for viewer in (host, bo, guest, spectator, host.admin):
        async with viewer.watching(from_start=True, language="en") as watch:
            shown += [watch.messages, await viewer.call("GetReplay", language="en")]
    shown += [await bo.call("Rematch"), [vars(record) for record in caplog.records]]
    assert "Table created" in caplog.text and "id-" not in str(shown)
    assert "id-cy" in str(await api.admin.call("ListTables"))


async def test_an_admin_sees_what_a_spectator_does(api):
    host, _ = await users_lobby(api)
    await host.call("StartGame")
    admin, spectator = host.admin, await api.spectate(host)
    seen = await admin.view(language="en")
    assert (seen.you.host, seen.you.join_code) == (True, host.join_code)
    seen.you.Clear()
    assert seen == await spectator.view(language="en")
    assert await admin.events() == await spectator.events()


async def test_a_user_who_left_a_lobby_may_come_back_and_one_who_was_removed_may_not(api):
    host, (_, bo, cy) = await users_lobby(api)
    await bo.call("LeaveTable")
    with refused("REMOVED_FROM_TABLE"):
        await bo.view()
    assert await listed(api, user_id="id-bo") == []
    bo = await bo.api.join(host, "Bo")
    assert await listed(api, user_id="id-bo") == [host.table_id]

    await host.call("LeaveTable", player_id=cy.id)
    await host.call("AddBot")
    await host.call("StartGame")
    for _ in range(2):
        while not is_over(await host.table()):
            await host.call("ExpireDeadline")
        host = host.at((await host.call("Rematch")).view.table.id)
        with refused("REMOVED_FROM_TABLE"):
            await cy.api.call("JoinTable", table_id=host.table_id, player_name="Not Cy")
        await host.call("StartGame")


async def test_a_user_who_left_a_game_may_join_its_rematch(api):
    host, people = await users_lobby(api)
    await host.call("StartGame")
    await play_out(people)
    await people[1].call("LeaveTable")
    rematch_id = (await host.call("Rematch")).view.table.id
    with refused("PLAYER_NOT_FOUND"):
        await people[1].at(rematch_id).view()
    back = await people[1].api.call(
        "JoinTable", table_id=host.table_id, player_name="Bo", follow_rematch=True
    )
    assert (back.view.table.id, back.view.you.seat) == (rematch_id, 3)


async def test_a_muted_user_who_comes_back_is_muted_until_the_host_says_otherwise(api):
    host, (_, bo, cy) = await users_lobby(api)

    async def come_back(person, table):
        await person.call("LeaveTable")
        return await person.api.join(table, "Again")

    await host.call("UpdatePlayer", player_id=bo.id, muted=True)
    bo, cy = await come_back(bo, host), await come_back(cy, host)
    assert [player.muted for player in (await host.table()).players] == [False, True, False]
    with refused("MUTED"):
        await bo.call("Say", text="I am back")

    await host.call("UpdatePlayer", player_id=bo.id, muted=False)
    await host.call("UpdatePlayer", player_id=cy.id, muted=True)
    bo = await come_back(bo, host)
    await bo.call("Say", text="Thank you")

    await host.call("StartGame")
    await play_out([host, cy, bo])
    await cy.call("LeaveTable")
    rematch = replace(host, join_code=(await host.call("Rematch")).view.you.join_code)
    with refused("MUTED"):
        await (await cy.api.join(rematch, "Cy")).call("Say", text="I am back")


async def test_an_admins_table_has_no_other_host_outlasts_its_players_and_waits_for_its_rematch(api):
    admin, people = await users_lobby(api, api.admin)
    await admin.call("StartGame")
    await play_out(people)
    with refused("ADMIN_ONLY"):
        await people[0].call("Rematch")
    rematch = (await admin.call("Rematch")).view.table
    assert (await people[0].call("Rematch")).view.table == rematch
    for person in people:
        assert not any(player.host for player in (await admin.at(rematch.id).table()).players)
        await person.call("LeaveTable", also_rematch=True)
    assert is_over(await admin.table()) and not (await admin.at(rematch.id).table()).players


async def test_a_record_tells_a_win_from_an_absence(api, clock):
    host, (ada, bo, cy) = await users_lobby(api, rig={"seed": "short"})
    created_at = clock.now()
    await clock.advance(4)
    await host.call("StartGame")
    await cy.call("LeaveTable")
    (record,) = (await api.admin.call("ListTables")).tables
    assert (record.create_time.ToMilliseconds(), record.waiting_since.ToMilliseconds()) == (
        created_at,
        clock.now(),
    )

    while waiting_on := (await host.table()).waiting_on:
        await {1: ada.act, 2: lambda: host.call("ExpireDeadline"), 3: lambda: clock.advance(1)}[
            waiting_on[0]
        ]()
    await bo.call("LeaveTable")
    (record,) = (await api.admin.call("ListTables")).tables
    moves = (await host.call("GetReplay")).replay.moves
    counts = [(seat.moves_by_player, seat.moves_by_bot, seat.moves_by_clock) for seat in record.seats]
    assert counts == [
        tuple(sum((m.seat, m.by) == (n, by) for m in moves) for by in (1, 2, 3)) for n in (1, 2, 3)
    ]
    assert counts[0][0] and counts[1][2] and counts[2][1]
    assert [(s.user_id, s.left) for s in record.seats] == [
        ("id-ada", False),
        ("id-bo", False),
        ("id-cy", True),
    ]


async def test_a_seats_latest_tokens_work(api):
    ada = await api.create()
    issued = [
        (await ada.admin.call("IssueToken", player_id=ada.id)).token for _ in range(limits.TOKENS_PER_SEAT)
    ]
    with refused("BAD_TOKEN"):
        await ada.view()
    for token in issued:
        assert (await replace(ada, token=token).view()).you.player_id == ada.id
    bot = (await ada.admin.call("AddBot")).view.table.players[1]
    with refused("INVALID_FIELD", "player_id"):
        await ada.admin.call("IssueToken", player_id=bot.id)


async def test_pages_give_each_table_once_and_a_forged_label_matches_nothing(api, clock):
    table_ids = []
    for _ in range(5):
        table_ids.insert(0, (await api.admin.create("", labels={"league": "a=1"})).table_id)
        await api.create(labels={"league": "a=1"})
        clock.jump(0.001)
    seen, asked = [], {"label": "league=a=1", "page_size": 2}
    while not seen or asked["page_token"]:
        page = await api.admin.call("ListTables", **asked)
        seen += [record.table.id for record in page.tables]
        asked["page_token"] = page.next_page_token
    assert seen == table_ids
    assert len(await listed(api, page_size=10_000)) == 10


async def test_a_bad_list_or_join_is_refused_by_name(api):
    hosts = [await api.admin.create("") for _ in range(2)]
    page_token = (await api.admin.call("ListTables", page_size=1)).next_page_token
    for field, fields in [
        *(("label", {"label": label}) for label in ("league", "=a", "League=a", "a=\n", "a=" + "x" * 129)),
        *(("user_id", {"user_id": user_id}) for user_id in ("a b", "é", "x" * 129)),
        *(("page_token", {"page_token": token}) for token in ("x", "☃", page_token[:-2], page_token + "A")),
        ("page_token", {"page_token": page_token, "user_id": "ada"}),
        ("page_size", {"page_size": -1}),
        ("status", {"status": 9}),
    ]:
        with refused("INVALID_FIELD", field):
            await api.admin.call("ListTables", **fields)
    for field, fields in [
        ("join_code", {"join_code": hosts[0].join_code}),
        ("player_name", {"player_name": ""}),
        *(("request_id", {"request_id": request_id}) for request_id in ("a b", "é", "x" * 129)),
    ]:
        with refused("INVALID_FIELD", field):
            await api.user("ada").call(
                "JoinTable", **{"table_id": hosts[0].table_id, "player_name": "Ada"} | fields
            )
    assert (await hosts[0].table()).version == 1


async def test_a_request_id_counts_for_one_caller_under_any_admin_key():
    async with in_process(admin_keys=(ADMIN_KEY, "the-next-key-of-a-rotation")) as api:
        host, people = await users_lobby(api)
        say = {"table_id": host.table_id, "text": "Hi", "request_id": "1"}
        for caller in (api.admin, api.user("admin"), *(person.api for person in people)):
            await outcomes(caller.call("Say", **say), caller.call("Say", **say))
        await api.call("Say", "the-next-key-of-a-rotation", {"facedown-as": "user:id-bo"}, **say)
        assert [event.said.name for event in (await host.events())[3:]] == ["", "Ada", "Bo", "Cy"]
        with refused("REQUEST_ID_REUSED"):
            await api.admin.call("Say", **say | {"text": "Bye"})


async def test_a_backends_request_id_counts_at_each_table_whatever_its_shard(api):
    for n in range(len(SHARDS) + 1):
        host, ada = await api.create(), api.user("ada")
        for _ in range(2):
            await ada.call("JoinTable", table_id=host.table_id, player_name="Al", request_id="1")
            await host.admin.call("Say", text="Hi", request_id="1")
            await api.user("bo").quick_match("Bo", labels={"n": str(n)}, request_id="1")
        assert (await host.table()).version == 3


async def test_an_admin_key_is_an_api_key_with_no_limit_per_address_or_token():
    strict = limits.Limits(creates_per_minute=1, wrong_codes_per_minute=1, streams_per_token=1)
    async with in_process(admin_keys=(ADMIN_KEY,), api_keys=("key",), limits=strict, sandbox=False) as api:
        for rpc in ("CreateTable", "QuickMatch"):
            with refused("BAD_TOKEN", "API key"):
                await api.call(rpc, settings=SHORT, player_name="Ada")
        for _ in range(3):
            ada = await api.user("ada").create()
            with refused("TABLE_NOT_FOUND"):
                await ada.api.call("JoinTable", join_code="2" * 9, player_name="Ada")
        async with ada.watching(), ada.watching(), ada.admin.watching(), ada.admin.watching() as watch:
            assert watch.last.view.you.host
