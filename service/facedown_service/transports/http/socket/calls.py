"""The calls and watches under way on one socket."""

import asyncio
from typing import Any, Protocol

from google.protobuf.message import Message
from google.rpc import code_pb2
from google.rpc.status_pb2 import Status
from websockets.frames import CloseCode, Opcode

from facedown_service.api.auth import Credentials
from facedown_service.api.dispatch import Dispatcher, Stream
from facedown_service.api.methods import METHODS, Method
from facedown_service.base.errors import ApiError, quoted
from facedown_service.transports import codec
from facedown_service.transports.http.socket.encodings import Encoding, why_unreadable
from facedown_service.views.parts import Assembled

_METHODS = {method.name: method for method in METHODS}


class Outlet(Protocol):
    """What calls need of their socket."""

    has_room: bool

    def send(self, opcode: Opcode, message: bytes) -> None: ...

    def answer(self, opcode: Opcode, message: bytes, credentials: Credentials) -> None: ...

    def close(self, code: CloseCode, reason: str) -> None: ...


class Calls:
    __slots__ = ("_address", "_dispatcher", "_socket", "_tasks", "unanswered", "watches")

    def __init__(
        self, socket: Outlet, dispatcher: Dispatcher, address: str, tasks: set[asyncio.Task[None]]
    ) -> None:
        """`tasks` are the server's, which it awaits when it stops: a call outlives its socket."""
        self._socket = socket
        self._dispatcher = dispatcher
        self._address = address
        self._tasks = tasks
        self.unanswered: dict[int, asyncio.Task[None]] = {}
        self.watches: dict[int, Stream] = {}

    def receive(self, encoding: Encoding, data: bytes) -> None:
        call_id, parsed = encoding.parse(data)
        if not call_id:
            self._socket.close(CloseCode.POLICY_VIOLATION, why_unreadable(encoding, data))
            return
        try:
            self._begin(encoding, call_id, parsed)
        except ApiError as error:
            self._refuse(encoding, call_id, error.to_status())

    def resume_watches(self) -> None:
        """Each that has had its turn goes to the back, so that on a slow socket none is left out."""
        for call_id in list(self.watches):
            if self._socket.has_room and (watch := self.watches.pop(call_id, None)):
                self.watches[call_id] = watch
                watch.resume()

    def close_watches(self) -> None:
        while self.watches:
            self.watches.popitem()[1].close()

    def _begin(self, encoding: Encoding, call_id: int, parsed: Any) -> None:
        call, unread = encoding.call(parsed)
        if call.cancel:
            if watch := self.watches.pop(call_id, None):
                watch.close()
            return
        if self._closes_as_in_use(call_id):
            return
        method = _METHODS.get(call.method)
        if method is None:
            message = f"There is no method {quoted(call.method)}. They are {', '.join(_METHODS)}."
            self._refuse(encoding, call_id, Status(code=code_pb2.UNIMPLEMENTED, message=message))
            return
        with codec.reading(method):
            request = encoding.request(method, unread)
        credentials = Credentials(call.token.strip(), self._address, call.acting_as or None)
        if method.streams:
            sink = _Sink(self._socket, self.watches, encoding, call_id)
            self.watches[call_id] = self._dispatcher.open_stream(method, request, credentials, sink)
        else:
            task = asyncio.create_task(self._answer(encoding, call_id, method, request, credentials))
            self.unanswered[call_id] = task
            self._tasks.add(task)

    async def _answer(
        self, encoding: Encoding, call_id: int, method: Method, request: Message, credentials: Credentials
    ) -> None:
        try:
            reply = encoding.reply(call_id, await self._dispatcher.call(method, request, credentials))
        except ApiError as error:
            reply = encoding.error(call_id, error.to_status())
        finally:
            self._tasks.discard(self.unanswered.pop(call_id))
        self._socket.answer(encoding.opcode, reply, credentials)

    def _refuse(self, encoding: Encoding, call_id: int, status: Status) -> None:
        if not self._closes_as_in_use(call_id):
            self._socket.send(encoding.opcode, encoding.error(call_id, status))

    def _closes_as_in_use(self, call_id: int) -> bool:
        """An error under that id would be taken for the end of the earlier call."""
        if in_use := call_id in self.unanswered or call_id in self.watches:
            self._socket.close(CloseCode.POLICY_VIOLATION, f"The id {call_id} is that of a call under way.")
        return in_use


class _Sink:
    """Where a watch puts its messages, often straight from the commit."""

    __slots__ = ("_encoding", "_id", "_socket", "_watches")

    def __init__(self, socket: Outlet, watches: dict[int, Stream], encoding: Encoding, call_id: int) -> None:
        self._socket = socket
        self._watches = watches
        self._encoding = encoding
        self._id = call_id

    @property
    def has_room(self) -> bool:
        return self._socket.has_room

    def send(self, message: Assembled) -> None:
        self._socket.send(self._encoding.opcode, self._encoding.reply(self._id, message))

    def fail(self, error: ApiError) -> None:
        del self._watches[self._id]
        self._socket.send(self._encoding.opcode, self._encoding.error(self._id, error.to_status()))
