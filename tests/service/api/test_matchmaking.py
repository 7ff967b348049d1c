"""The main paths of finding a game among strangers."""

from uuid import uuid4

from facedown.v1 import table_pb2
from tests.support.people import refused


async def test_a_listed_table_is_found_and_starts_when_it_is_full(api):
    label = {"league": uuid4().hex}
    settings = {"admission": "ADMISSION_LISTED", "labels": label, "max_players": 3, "start_when_full": True}
    host = await api.create(**settings)
    await api.create(labels=label)
    narrowed = {"game_id": "criminal_dance", "label": f"league={label['league']}"}

    (listed,) = (await api.call("ListOpenTables", **narrowed)).tables
    assert (listed.host_name, listed.players, listed.max_players) == ("Ada", 1, 3)
    assert listed.settings == (await host.table()).settings
    await api.join(listed, "Bo")
    last = await api.call("JoinTable", join_code=listed.join_code, player_name="Cy")
    assert (last.view.table.status, last.view.table.version) == (table_pb2.TABLE_STATUS_PLAYING, 3)
    assert not (await api.call("ListOpenTables", **narrowed)).tables


async def test_a_quick_match_seats_strangers_at_a_table_with_no_host(api):
    labels, request_id = {"pool": uuid4().hex}, str(uuid4())
    first = await api.quick_match("Sam", request_id=request_id, labels=labels)
    assert await api.quick_match("Sam", request_id=request_id, labels=labels) == first
    with refused("TABLE_CLOSED"):
        await api.join(first, "Friend")
    await api.quick_match("Sam", labels=labels)
    reply = await api.call(
        "QuickMatch", player_name="Cy", settings={"game_id": "criminal_dance", "labels": labels}
    )

    table = reply.view.table
    assert (table.id, table.status) == (first.table_id, table_pb2.TABLE_STATUS_PLAYING)
    assert [(p.name, p.host) for p in table.players] == [("Sam", False), ("Sam 2", False), ("Cy", False)]
    assert (table.settings.bots_after.seconds, table.settings.decision_timeout.seconds) == (30, 60)
    assert table.HasField("deadline") and not table.HasField("start_time")
