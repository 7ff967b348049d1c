"""Finding a game, changing a table, and playing a game that the client has never seen."""

from datetime import timedelta
from uuid import uuid4

import pytest

from facedown.v1.table_pb2 import ADMISSION_LISTED, Settings
from facedown_client import Conflict, InvalidRequest, PermissionDenied
from tests.clients.relay import lose_reply, refuse


def names(view):
    return [player.name for player in view.table.players]


async def test_a_quick_match_whose_reply_is_lost_takes_one_seat(client, relay):
    pool = Settings(labels={"pool": str(uuid4())})
    relay.faults["QuickMatch"] = [lose_reply]
    await client.quick_match("white_rose", "Ann", settings=pool)
    bob = await client.quick_match("white_rose", "Bob", settings=pool)
    assert names(bob.initial_view) == ["Ann", "Bob"]


async def test_the_open_list_leads_to_a_seat(client):
    title = str(uuid4())
    await client.create_table(
        "picnic", "Ann", settings=Settings(admission=ADMISSION_LISTED, labels={"t": title})
    )
    (table,) = (await client.list_open_tables(game="picnic", label=f"t={title}")).tables
    assert names((await client.join_table(table.join_code, "Bob")).initial_view) == ["Ann", "Bob"]


async def test_settings_and_players_change_by_what_is_named(client, relay):
    ann = await client.create_table(
        "white_rose", "Ann", settings=Settings(hints=True, bot_delay={"seconds": 3})
    )
    bob = await client.join_table(ann.initial_view.you.join_code, "Bob")
    bob_id = bob.initial_view.you.player_id
    relay.faults.update(UpdateSettings=[lose_reply], UpdatePlayer=[lose_reply])

    changes = {"hints": False, "bot_delay": None, "away_after": timedelta(seconds=9)}
    settings = (await ann.update_settings(**changes)).view.table.settings
    assert (settings.hints, settings.HasField("bot_delay"), settings.away_after.seconds) == (False, False, 9)
    assert (
        await ann.update_settings(game_id="picnic", plugin={"most_guests": 3})
    ).view.table.game_id == "picnic"
    first = (await ann.update_player(player_id=bob_id, seat=1, muted=True, data="red")).view.table.players[0]
    assert (first.name, first.muted, first.data) == ("Bob", True, "red")

    relay.faults["UpdatePlayer"] = [refuse]
    with pytest.raises(PermissionDenied):
        await bob.make_host()
    relay.faults["UpdatePlayer"] = [lose_reply]
    await ann.make_host(player_id=bob_id)
    assert (await bob.get_view()).view.you.host


async def decision_of(participant):
    return (await participant.get_view()).view.you.decision


async def test_a_plugin_game_and_its_rematch(client):
    with pytest.raises(InvalidRequest, match="most_guests"):
        await client.create_table("picnic", options={"most_guests": "many"})
    ann = await client.create_table("picnic", "Ann", options={"most_guests": 3})
    code = ann.initial_view.you.join_code
    bob = await client.join_table(code, "Bob")
    await ann.start_game()

    await ann.act((await decision_of(ann)).id, picked=[])
    guests = await decision_of(ann)
    with pytest.raises(Conflict):
        await ann.act(guests.id, number=4)
    with pytest.raises(TypeError, match="exactly one"):
        await ann.act(guests.id, guests.choices[0], number=0)
    await ann.act(guests.id, number=0)
    reply = await ann.act((await decision_of(ann)).id, text="海邊")
    assert "/0/海邊" in " ".join(event.text for event in reply.events)

    again = await ann.rematch()
    await bob.leave_table(also_rematch=True)
    cy = await client.join_table(code, "Cy", follow_rematch=True)
    assert (cy.table_id, names(cy.initial_view)) == (again.table_id, ["Ann", "Cy"])


async def test_a_suggestion_can_be_played_though_it_is_not_listed(client):
    settings = Settings(hints=True, rig={"seed": "a hint"})
    ann = await client.create_table("picnic", "Ann", settings=settings, options={"most_guests": 10**9})
    await ann.add_bot()
    await ann.start_game()
    food = await decision_of(ann)
    await ann.act(food.id, picked=[food.pick.items[2], food.pick.items[0].key])

    guests, suggestion = await decision_of(ann), (await ann.get_hint()).hint.suggestion
    suggestion.action.plugin["answer"], suggestion.key = 123_456, "guests:123456"
    await ann.act(guests.id, suggestion)
    place = await decision_of(ann)
    reply = await ann.act(place.id, place.choices[0])
    assert "apples+cheese/123456/park" in " ".join(event.text for event in reply.events)
