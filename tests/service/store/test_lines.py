"""Spectators and removed tokens along a line of rematches."""

import pytest

from tests.support.people import connected, play_out, refused


@pytest.fixture(params=["server", "server_on_redis"])
async def api(request):
    async with connected(request.getfixturevalue(request.param)) as api:
        yield api


async def play_again(people):
    table_id = (await people[0].call("Rematch")).view.table.id
    people = [person.at(table_id) for person in people]
    await people[0].call("StartGame")
    await play_out(people)
    return people


async def test_a_token_works_at_the_rematches_that_open_after_it_and_at_no_other(api):
    first = await api.finished()
    early = await api.spectate(first[0])
    second = await play_again(first)
    late = await api.spectate(first[0])
    code = (await second[0].view()).you.join_code
    middle = api.person(await api.call("JoinTable", join_code=code, spectate=True))
    third = await play_again(second)
    fourth = await play_again(third)

    for people in (second, third, fourth):
        table_id = people[0].table_id
        assert (await early.at(table_id).table()).id == (await middle.at(table_id).table()).id == table_id
        with refused("BAD_TOKEN"):
            await late.at(table_id).view()
    with refused("BAD_TOKEN"):
        await middle.at(first[0].table_id).view()

    await first[0].call("DeleteTable")
    assert (await early.at(fourth[0].table_id).table()).winners


async def test_a_rematch_does_not_grow_with_the_spectators_of_earlier_games(shared_redis, server_on_redis):
    async with connected(server_on_redis) as api:
        people = await api.finished()
        first_id = people[0].table_id
        for _ in range(20):
            await api.spectate(people[0])
        for _ in range(2):
            people = await play_again(people)
            (key,) = shared_redis.client.keys(f"*:table:{people[0].table_id}")
            assert not [field for field in shared_redis.client.hkeys(key) if field.startswith(b"token:")]
    (line,) = shared_redis.client.keys(f"*:line:{first_id}")
    assert shared_redis.client.hlen(line) == 20
    assert shared_redis.client.pexpiretime(line) >= shared_redis.client.pexpiretime(key)
