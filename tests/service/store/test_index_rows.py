"""A table's rows in the index follow its life, and end with it."""

import sqlite3
from contextlib import closing

from tests.support.clock import MovableClock
from tests.support.in_process import in_process
from tests.support.people import play_out, refused

DAY = 24 * 3600


def rows(redis):
    names = [key for pattern in ("*:index", "*:index-expiry") for key in redis.client.keys(pattern)]
    return [row for name in names for row in redis.client.zrange(name, 0, -1, withscores=True)]


async def test_on_redis_rows_outlive_their_table_by_under_a_minute_however_it_changes(redis):
    def check(table_id, *, lists):
        (key,) = redis.client.keys(f"*:table:{table_id}")
        expiries = [score for _, score in rows(redis) if score]
        assert len(expiries) == lists
        assert all(0 <= expiry - redis.client.pexpiretime(key) <= 30_000 for expiry in expiries)

    clock = MovableClock()
    async with in_process(clock=clock, redis_url=redis.url, keep_finished=60) as api:
        people = await api.rigged(criminal_dance={"target_score": 1})
        for seconds in (0, 1, 29, 1, DAY):
            clock.jump(seconds)
            await people[0].call("Say", text="Still here")
            check(people[0].table_id, lists=2)
        await play_out(people)
        check(people[0].table_id, lists=2)
        for _ in range(1000):
            if not rows(redis):
                break
            await clock.advance(1)
        assert rows(redis) == []


async def test_on_the_embedded_store_a_finished_table_and_its_rows_go_after_keep_finished(tmp_path):
    clock, file = MovableClock(), tmp_path / "tables.db"
    async with in_process(clock=clock, data_file=file, keep_finished=60) as api:
        ada, *_ = await api.finished()
        await clock.advance(59)
        assert (await ada.table()).winners
        await clock.advance(1)
        with refused("TABLE_NOT_FOUND"):
            await ada.view()
        await clock.advance(35)
    with closing(sqlite3.connect(file)) as db:
        assert [db.execute(f"SELECT * FROM {name}").fetchall() for name in ("tables", "index_rows")] == [
            [],
            [],
        ]
