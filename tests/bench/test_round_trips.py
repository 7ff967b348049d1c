"""The one figure of docs/performance.md that is counted, not timed."""

from contextlib import AsyncExitStack, closing

from tests.support.people import connected
from tests.support.proxy import Proxy
from tests.support.servers import serve

MOVES, TWINS = 12, 4


class CountingProxy(Proxy):
    """Commands that are sent together share a round trip, and count as one."""

    requests = 0

    def _passes_request(self, passage, data):
        self.requests += 1
        return super()._passes_request(passage, data)


async def requests_by_move(api, proxy):
    """From each Act until every player's watch has its update."""
    people = await api.game(5, rig={"seed": "twins"}, decision_timeout={"seconds": 600})
    async with AsyncExitStack() as stack:
        watches = [await stack.enter_async_context(person.watching()) for person in people]
        table, counts = await people[0].table(), []
        for _ in range(MOVES):
            actor = people[table.waiting_on[0] - 1]
            decision = await actor.decision()
            before = proxy.requests
            reply = await actor.call("Act", decision_id=decision.id, choice_key=decision.choices[0].key)
            table = reply.view.table
            for watch in watches:
                await watch.reach(table.version)
            counts.append(proxy.requests - before)
    return counts


async def test_an_ordinary_act_is_one_round_trip_to_redis(redis):
    with closing(CountingProxy(redis.port)) as proxy, serve("--sandbox", "--redis", proxy.url) as server:
        async with connected(server) as api:
            twins = [await requests_by_move(api, proxy) for _ in range(TWINS)]

    # Polls for due rows and presence can only add to a count, and do not strike one move of every twin.
    assert [min(counts) for counts in zip(*twins, strict=True)] == [1] * MOVES
