"""A backend's main paths: admin keys, users, tokens and lists."""

from uuid import uuid4

from facedown.v1 import table_pb2
from tests.support.people import ADMIN_KEY, NAMES, Person, play_out, refused


async def seat(api, table, user_id, name):
    user = api.user(user_id)
    return user.person(await user.call("JoinTable", table_id=table.table_id, player_name=name))


async def test_a_backend_runs_a_game_with_no_state_of_its_own(api):
    channel, user_ids = uuid4().hex, [f"u:{uuid4()}" for _ in range(3)]
    settings = {"admission": "ADMISSION_CLOSED", "labels": {"channel": channel, "title": "週五"}}
    admin = await api.admin.create(name="", criminal_dance={"target_score": 1}, **settings)
    people = [await seat(api, admin, user_id, "Sam") for user_id in user_ids]
    assert {admin.token, *(person.token for person in people)} == {""}
    assert [(p.name, p.host) for p in (await admin.table()).players] == [
        ("Sam", False),
        ("Sam 2", False),
        ("Sam 3", False),
    ]
    with refused("TABLE_CLOSED"):
        await api.join(admin, "Gatecrasher")

    await admin.call("StartGame")
    async with people[1].watching() as watch:
        assert watch.last.view.you.seat == 2 and watch.last.view.criminal_dance.HasField("secrets")
    assert (await seat(api, admin, user_ids[1], "Again")).id == people[1].id
    table = await play_out(people)

    for narrowed in (
        {"label": f"channel={channel}"},
        {"user_id": user_ids[2], "status": "TABLE_STATUS_FINISHED"},
    ):
        (record,) = (await api.admin.call("ListTables", **narrowed)).tables
        assert (record.table, record.join_code) == (table, admin.join_code)
    moves = (await admin.call("GetReplay")).replay.moves
    assert list(record.seats) == [
        table_pb2.TableRecord.Seat(
            player_id=person.id, user_id=user_id, moves_by_player=sum(move.seat == n for move in moves)
        )
        for n, (person, user_id) in enumerate(zip(people, user_ids, strict=True), 1)
    ]


async def test_a_missing_or_empty_user_never_becomes_the_admin(api):
    host = await api.create()
    for acting_as in (None, "", "user:", "user", "Admin", "admin:", "user:a b", "user:" + "x" * 129):
        headers = {} if acting_as is None else {"facedown-as": acting_as}
        with refused("INVALID_FIELD", "facedown-as"):
            await api.call("DeleteTable", ADMIN_KEY, headers, table_id=host.table_id)
    for token in ("", ADMIN_KEY + "x", host.token):
        with refused("ADMIN_ONLY", "facedown-as"):
            await api.call("DeleteTable", token, {"facedown-as": "admin"}, table_id=host.table_id)
    assert (await host.table()).version == 1


async def test_an_issued_token_plays_the_users_seat_until_it_is_revoked(api):
    ada = await api.user("ada").create()
    for name in NAMES[1:3]:
        await api.join(ada, name)
    await ada.call("StartGame")
    browser = Person(api, (await ada.call("IssueToken")).token, ada.table_id, ada.id, "")
    assert await browser.view() == await ada.view()
    async with browser.watching() as watch:
        token = (await ada.admin.call("IssueToken", player_id=ada.id, revoke_others=True)).token
        with refused("BAD_TOKEN"):
            await watch.to_the_end()
    assert (await api.call("GetView", token, table_id=ada.table_id)).view == await ada.view()


async def test_a_platforms_own_id_makes_a_call_repeatable_for_one_user(api):
    create = {
        "settings": {"game_id": "white_rose"},
        "player_name": "Ada",
        "request_id": f"click/{uuid4().int}",
    }
    first = await api.user("ada").call("CreateTable", **create)
    assert await api.user("ada").call("CreateTable", **create) == first
    assert (await api.user("bo").call("CreateTable", **create)).view.table.id != first.view.table.id
    assert first.view.table.settings == table_pb2.Settings(game_id="white_rose", white_rose={})
    with refused("INVALID_FIELD", "request_id"):
        await api.call("CreateTable", **create)
