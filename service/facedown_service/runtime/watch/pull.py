"""A sink for a transport that awaits each message. It has room only while it is being awaited."""

import asyncio
from collections.abc import Callable

from facedown_service.base.errors import ApiError
from facedown_service.views.parts import Assembled


class Pull:
    def __init__(self) -> None:
        self._wanted: asyncio.Future[Assembled] | None = None
        self._error: ApiError | None = None

    def next(self, resume: Callable[[], None]) -> asyncio.Future[Assembled]:
        if self._error:
            raise self._error
        wanted = self._wanted = asyncio.get_running_loop().create_future()
        resume()
        return wanted

    @property
    def has_room(self) -> bool:
        return self._wanted is not None and not self._wanted.done()

    def send(self, message: Assembled) -> None:
        if wanted := self._wanted:
            self._wanted = None
            wanted.set_result(message)

    def fail(self, error: ApiError) -> None:
        self._error = error
        if self._wanted and self.has_room:
            self._wanted.set_exception(error)
