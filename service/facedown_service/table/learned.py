"""`Table.learned`: each seat's private events that still bear on the game, as a serialized `Viewer`."""

from facedown.v1 import table_pb2
from facedown_service.base import limits
from facedown_service.table.messages import set_time
from facedown_service.table.model import LoggedEvent

_FIELD_HEADER_BYTES = 3


def with_event(learned: bytes, event: LoggedEvent, version: int, time: int, index: int) -> bytes:
    """The oldest make room for it."""
    viewer = table_pb2.Viewer()
    told = viewer.learned.add(version=version, index=index, private_to=event.private_to)
    told.MergeFromString(event.body)
    set_time(told.time, time)
    learned += viewer.SerializeToString(deterministic=True)
    if len(learned) <= limits.LEARNED_BYTES:
        return learned
    viewer = table_pb2.Viewer.FromString(learned)
    room, kept = limits.LEARNED_BYTES, 0
    for newer in reversed(viewer.learned):
        room -= newer.ByteSize() + _FIELD_HEADER_BYTES
        if room < 0:
            break
        kept += 1
    del viewer.learned[: -max(kept, 1)]
    return viewer.SerializeToString(deterministic=True)
