"""What a bot recalls, and what caches keep, stay within their bytes."""

from facedown_engine.caching import CACHE_BYTES, bounded_cache
from facedown_engine.memory import RECALLED_BYTES, Memory


def remember(events):
    memory = Memory()
    for event in events:
        memory = memory.plus([event], players=2)
    return memory


def test_a_seat_recalls_its_newest_events_whatever_others_are_told():
    public = [((), b"%999d" % number) for number in range(300)]
    busy = remember(event for each in public for event in (each, ((2,), b"x" * 3000)))
    assert busy.of(1) == remember(public).of(1) == [body for _, body in public[-66:]]
    assert len(busy.events.data) < 4 * RECALLED_BYTES


def test_a_cache_holds_its_bytes_at_most_and_still_hits():
    made = []

    @bounded_cache(1000)
    def large(number):
        made.append(number)
        return bytes(CACHE_BYTES // 10)

    for number in range(35):
        assert large(number) is large(number)
        assert large.cache_info().currsize <= 10
    assert made == [*range(35)]
