"""A receiver that limits the size of a request still gets every result."""

import pytest

from facedown_service.base import metrics
from tests.support.clock import MovableClock
from tests.support.waiting import eventually
from tests.support.webhooks import Receiver, posting_to, receiving

LINE = "字" * 500


class Limited(Receiver):
    def __init__(self, max_bytes):
        super().__init__()
        self.max_bytes = max_bytes

    def note(self, request, post):
        if post.status == 204 and len(post.body) > self.max_bytes:
            post.status = 413
        super().note(request, post)

    @property
    def too_large(self):
        return [post for post in self.posts if post.status == 413]


def failures():
    return metrics.REGISTRY.get_sample_value("facedown_webhook_failures_total")


async def chat(people, lines):
    for person in people:
        for _ in range(lines):
            await person.call("Say", text=LINE)


async def backlog_of_chat(api, receiver, clock):
    """The clock stands still once the receiver is back, so what follows comes with no wait."""
    receiver.status, before = 503, failures()
    ada = await api.create(webhooks={"language": "en"})
    await eventually(lambda: failures() > before)
    people = [ada, *[await api.join(ada, name) for name in ("Bo", "Cy", "Di")]]
    await chat(people, 9)
    receiver.status = 204
    await clock.advance(2)
    events = await ada.events()
    await eventually(lambda: len(receiver.events) == len(events))
    assert [(e.version, e.index) for e in receiver.events] == [(e.version, e.index) for e in events]
    return people


async def test_a_backlog_comes_in_posts_of_up_to_64_kib():
    clock = MovableClock()
    async with receiving(Limited(100_000)) as receiver, posting_to(receiver, clock=clock) as api:
        await backlog_of_chat(api, receiver, clock)
    assert 60_000 < max(len(post.body) for post in receiver.posts) <= 64 * 1024


@pytest.mark.parametrize("on_redis", [False, True])
async def test_a_413_halves_the_post_at_once_and_the_next_replica_keeps_to_that(request, tmp_path, on_redis):
    clock = MovableClock()
    store = {"data_file": tmp_path / "tables.db"}
    if on_redis:
        store = {"redis_url": request.getfixturevalue("redis").url}
    async with receiving(Limited(20_000)) as receiver:
        async with posting_to(receiver, clock=clock, **store) as api:
            people = await backlog_of_chat(api, receiver, clock)
            first, second = receiver.too_large
            assert len(first.body) // 3 < len(second.body) <= len(first.body) // 2
            receiver.status = 503
            await chat(people, 3)
            version = (await people[0].table()).version
        receiver.status = 204
        async with posting_to(receiver, clock=clock, **store):
            await clock.advance(20)
            await eventually(lambda: receiver.events[-1].version == version)
    assert receiver.too_large == [first, second]
    assert max(len(post.body) for post in receiver.delivered) <= len(second.body) // 2
    assert not any(post.data.truncated for post in receiver.posts)


async def test_a_result_that_is_too_large_comes_truncated_under_the_same_id():
    class NoResultsEvents(Limited):
        def note(self, request, post):
            self.max_bytes = 0 if post.type == "table.finished" and post.data.events else 10**6
            super().note(request, post)

    async with receiving(NoResultsEvents(0)) as receiver, posting_to(receiver) as api:
        ada, *_ = await api.finished(webhooks={"whispers": True})
        result = await receiver.until(lambda post: post.type == "table.finished")
        await ada.call("Say", text="Good game")
        later = await receiver.until(lambda post: any(event.said.text for event in post.data.events))
    assert {post.id for post in receiver.too_large} == {result.id}
    assert (result.data.truncated, list(result.data.events), list(result.data.whispers)) == (True, [], [])
    assert result.data.record.table.winners
    assert not later.data.HasField("truncated")


async def test_a_receiver_that_finds_everything_too_large_is_left_alone_and_loses_nothing():
    clock, before = MovableClock(), failures()
    async with receiving(Limited(0)) as receiver, posting_to(receiver, clock=clock) as api:
        ada = await api.create(webhooks={})
        await eventually(lambda: failures() == before + 2)
        await clock.advance(1)
        events = await ada.events()
        assert [post.data.truncated for post in receiver.posts] == [False, True]
        receiver.max_bytes = 10**6
        clock.jump(61)
        await receiver.until(bool)
    assert receiver.events == events
