"""The main paths of changing a table: its settings, its players, and moving on to a rematch."""

from facedown.v1 import table_pb2
from tests.support.people import kinds, refused


async def test_the_host_changes_the_settings_and_the_game_without_moving(api):
    ada, bo, _ = await api.lobby(hints=True, decision_timeout={"seconds": 30}, round_pause={"seconds": 2})
    table = await ada.set(game_id="white_rose", max_players=6, decision_timeout=None, hints=False)
    assert (table.id, table.game_id, len(table.players)) == (ada.table_id, "white_rose", 3)
    assert table.settings == table_pb2.Settings(
        game_id="white_rose", white_rose={}, max_players=6, round_pause={"seconds": 2}
    )
    assert (await bo.events())[-1].settings_changed.settings == table.settings
    for _ in range(2):
        await ada.call("AddBot")
    assert (await ada.call("StartGame")).view.HasField("white_rose")


async def test_the_host_stops_the_clock_and_clears_out_the_spectators(api):
    ada, *_ = await api.game(decision_timeout={"seconds": 600})
    spectator = await api.spectate(ada)
    async with spectator.watching() as watch:
        assert not (await ada.set(decision_timeout=None, no_spectators=True)).HasField("deadline")
        with refused("REMOVED_FROM_TABLE"):
            await watch.to_the_end()
    await ada.set(no_spectators=False)
    with refused("REMOVED_FROM_TABLE"):
        await spectator.view()
    assert await (await api.spectate(ada)).table() == await ada.table()


async def test_players_are_renamed_moved_muted_and_made_host(api):
    ada, bo, cy = await api.lobby()
    await bo.call("UpdatePlayer", name=" Bob ", data='{"ready":true}')
    view = (await ada.call("UpdatePlayer", player_id=cy.id, seat=1, muted=True, make_host=True)).view
    assert list(view.table.players) == [
        table_pb2.Player(id=cy.id, seat=1, name="Cy", host=True, muted=True),
        table_pb2.Player(id=ada.id, seat=2, name="Ada"),
        table_pb2.Player(id=bo.id, seat=3, name="Bob", data='{"ready":true}'),
    ]
    with refused("MUTED"):
        await cy.call("Say", text="Hello")
    await cy.call("LeaveTable", player_id=bo.id)
    events = await ada.events(language="en")
    assert events[-1].player_left.removed
    assert [event.text for event in events[3:]] == [
        "Bo is now called Bob.",
        "The details of Bob are updated.",
        "Cy is muted.",
        "Cy is now the host.",
        "Cy moves to seat 1.",
        "Bob is removed from the table.",
    ]


async def test_the_evening_goes_on_when_the_host_goes_home_and_a_latecomer_arrives(api):
    ada, bo, cy = await api.finished()
    rematch_id = (await bo.call("Rematch")).view.table.id
    await ada.call("LeaveTable", also_rematch=True)
    assert not (await bo.table()).players[0].HasField("bot")
    assert kinds(await bo.events())[-3:] == ["rematch_opened", "player_left", "player_changed"]

    late = await api.call("JoinTable", join_code=ada.join_code, player_name="Di", follow_rematch=True)
    assert late.view.table.id == rematch_id
    started = (await bo.at(rematch_id).call("StartGame")).view.table
    assert [player.id for player in started.players] == [bo.id, cy.id, late.view.you.player_id]
