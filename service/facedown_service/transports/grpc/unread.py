"""Counts the large replies that gRPC holds for clients that have not read them."""

import asyncio
from typing import Any

from facedown_service.api.dispatch import Dispatcher
from facedown_service.base.errors import ApiError, Reason

LARGE_BYTES = 16 * 1024
STALL_SECONDS = 45


class UnreadReplies:
    """Those of one method. Each counts as a call under way until it is read.

    gRPC gives a server no way to drop one. So that a client cannot stop all play for good, a reply that has
    stalled counts against its own method and its client's share alone.
    """

    def __init__(self, dispatcher: Dispatcher, most: int) -> None:
        self._dispatcher = dispatcher
        self._most = most
        self._stalled: set[object] = set()

    def check_room(self) -> None:
        if len(self._stalled) >= self._most:
            message = f"This replica holds its limit of {self._most} unread replies to this method."
            raise ApiError(Reason.LIMIT_REACHED, message, retry_after_ms=1000)

    def add(self, context: Any, client: str) -> None:
        reply = object()

        def stall() -> None:
            self._stalled.add(reply)
            self._dispatcher.release_call()

        def done(_: object) -> None:
            if reply in self._stalled:
                self._stalled.remove(reply)
                self._dispatcher.release_share(client)
            else:
                timer.cancel()
                self._dispatcher.release_call(client)

        self._dispatcher.hold_call(client)
        timer = asyncio.get_running_loop().call_later(STALL_SECONDS, stall)
        context.add_done_callback(done)
