"""Replays and rematches."""

import hashlib

from facedown.v1 import table_pb2
from tests.support.people import is_over, kinds, play_out, refused


async def test_nothing_is_given_away_before_the_end(api):
    ada, *_ = await api.game()
    for rpc in ("GetReplay", "Rematch"):
        with refused("WRONG_STATUS"):
            await ada.call(rpc)


async def test_a_replay_hides_nothing(api):
    people = await api.rigged(criminal_dance={"target_score": 1})
    promised = (await people[0].table()).seed_hash
    table = await play_out(people)
    replay = (await (await api.spectate(people[0])).call("GetReplay", language="en")).replay
    assert replay.table == table
    assert hashlib.sha256(f"facedown/commit/{replay.seed}".encode()).hexdigest() == promised
    assert replay.rig.seed == replay.seed and replay.rules_version == 1
    assert [move.version for move in replay.moves] == list(range(5, table.version + 1))
    assert kinds(replay.events).count("dealt") == 3
    assert all(event.text for event in replay.events)


async def test_a_rematch_keeps_the_settings_and_all_who_stayed(api):
    ada, bo, cy = await api.lobby(criminal_dance={"target_score": 1}, bot_delay={}, rig={"seed": "short"})
    await ada.call("AddBot", level="BOT_LEVEL_RANDOM")
    spectator = await api.spectate(ada)
    await ada.call("StartGame")
    await bo.call("LeaveTable")
    for person in (ada, cy):
        await ada.call("SetAutopilot", enabled=True, player_id=person.id)
    old = await ada.until(is_over)

    new = (await cy.call("Rematch")).view.table
    assert (new.version, new.status, new.rigged) == (1, table_pb2.TABLE_STATUS_LOBBY, False)
    assert new.settings == old.settings
    assert [(p.seat, p.name, p.host, p.bot, p.autopilot) for p in new.players] == [
        (1, "Ada", True, 0, False),
        (2, "Cy", False, 0, False),
        (3, "Bot 1", False, table_pb2.BOT_LEVEL_RANDOM, False),
    ]
    assert (await ada.table()).rematch_table_id == (await ada.events())[-1].rematch_opened.table_id == new.id
    assert (await ada.call("Rematch")).view.table == await spectator.at(new.id).table() == new
    for attempt in (bo.call("Rematch"), bo.at(new.id).view()):
        with refused("REMOVED_FROM_TABLE"):
            await attempt
    with refused("BAD_TOKEN"):
        await (await api.spectate(ada)).at(new.id).view()


async def test_a_later_call_is_judged_by_the_new_table(api):
    ada, bo, cy = await api.finished()
    new_id = (await ada.call("Rematch")).view.table.id
    await ada.at(new_id).call("LeaveTable", player_id=bo.id)
    await cy.call("LeaveTable")
    with refused("REMOVED_FROM_TABLE"):
        await bo.call("Rematch")
    assert is_over(await bo.table())
    assert (await cy.call("Rematch")).view.you.seat == 2
    await ada.at(new_id).call("DeleteTable")
    with refused("TABLE_NOT_FOUND"):
        await ada.call("Rematch")
