"""Two tables that differ only in what a viewer may not know give that viewer the same bytes."""

from tests.support.people import outcomes, rig
from tests.support.transports import Refused

ADA, BO = "first_discoverer detective witness bystander", "alibi alibi exchange bystander"
# Seat 3 has the Culprit and an Alibi in one twin, and neither in the other.
TWINS = [
    [ADA, BO, "culprit alibi rumor accomplice", "trade trade rumor accomplice"],
    [ADA, BO, "trade trade rumor accomplice", "culprit alibi rumor accomplice"],
]
IDS_AND_TIMES = {"id", "join_code", "time", "server_time", "deadline", "cursor"}


def without_ids_and_times(message):
    for field, value in message.ListFields():
        if field.name in IDS_AND_TIMES:
            message.ClearField(field.name)
        elif field.message_type:
            for part in value if field.is_repeated else [value]:
                without_ids_and_times(part)
    return message


async def all_that_ada_and_a_spectator_get(api, hands):
    ada, bo, cy, di = await api.game(4, rig=rig(hands), hints=True, decision_timeout={"seconds": 600})
    spectator, got = await api.spectate(ada), []
    for person, key in [
        (bo, "play:bystander"),
        (cy, "play:accomplice"),
        (di, "play:accomplice"),
        (ada, None),
    ]:
        for viewer in (ada, spectator):
            async with viewer.watching(from_start=True, language="en") as watch:
                watch.last.ClearField("online")
                got += [watch.last, await viewer.call("ListEvents", language="en")]
        got += await outcomes(ada.call("GetHint", language="en"))
        if key:
            await person.act(key)
    for key in ("play:culprit", "play:detective:1", "play:trade:3", "give:alibi"):
        try:
            await ada.act(key)
        except Refused as refusal:
            got.append(str(refusal))
    got.append(await ada.act("play:detective:3", language="en"))
    return [
        item if isinstance(item, str) else without_ids_and_times(item).SerializeToString() for item in got
    ]


async def test_an_alibi_looks_like_innocence(api):
    first, second = [await all_that_ada_and_a_spectator_get(api, hands) for hands in TWINS]
    assert first == second
    assert sum(isinstance(item, str) for item in first) == 4
