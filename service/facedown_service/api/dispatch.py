"""Where every transport meets the handlers: admits a call, finds its caller and counts it.

Nothing but an `ApiError` gets out.
"""

import logging
import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from google.protobuf.message import Message

from facedown_service.api import handlers
from facedown_service.api.auth import Credentials
from facedown_service.api.context import Context
from facedown_service.api.enums import check_enums
from facedown_service.api.methods import METHODS, Method
from facedown_service.base import metrics
from facedown_service.base.errors import ApiError, Reason
from facedown_service.store.contract import StoreRefused, StoreUnavailable
from facedown_service.table.callers import Caller
from facedown_service.table.ids import is_table_id
from facedown_service.views.parts import Assembled, Reply

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._most_calls = context.config.limits.calls
        self._calls = 0
        self._draining = False
        self.ready = False
        for method in METHODS:
            metrics.calls(method.name, "OK")
        for game_id in context.games:
            metrics.GAMES_STARTED.labels(game_id)
            metrics.GAMES_FINISHED.labels(game_id)

    async def call(self, method: Method, request: Message, credentials: Credentials) -> Reply:
        started, code = time.perf_counter(), "CANCELLED"
        self._calls += 1
        try:
            caller = self._admit(method, request, credentials)
            response = await handlers.CALLS[method.name](self._context, caller, request)
            code = "OK"
            return response
        except Exception as failure:
            error = _for_caller(failure, method, request)
            code = error.code_name
            raise error from None
        finally:
            self._calls -= 1
            metrics.calls(method.name, code).inc()
            metrics.call_seconds(method.name).observe(time.perf_counter() - started)

    async def stream(
        self, method: Method, request: Message, credentials: Credentials
    ) -> AsyncGenerator[Assembled, None]:
        """It counts as a call under way until its first message, so that a rush of watches is refused too."""
        code, opening = "CANCELLED", 1
        self._calls += opening
        try:
            caller = self._admit(method, request, credentials)
            async with aclosing(handlers.STREAMS[method.name](self._context, caller, request)) as messages:
                async for message in messages:
                    self._calls, opening = self._calls - opening, 0
                    yield message
                    del message  # An idle stream should not hold on to its last view.
        except Exception as failure:
            error = _for_caller(failure, method, request)
            code = error.code_name
            raise error from None
        finally:
            self._calls -= opening
            metrics.calls(method.name, code).inc()

    def drain(self) -> None:
        """Turns new calls away and ends the streams. Calls under way finish."""
        self._draining = True
        self._context.feeds.close()

    def _admit(self, method: Method, request: Message, credentials: Credentials) -> Caller:
        if self._draining:
            raise ApiError(Reason.TRY_AGAIN, "This replica is stopping. Repeat the call.")
        if self._calls > self._most_calls:
            message = f"This replica has its limit of {self._most_calls} calls under way."
            raise ApiError(Reason.LIMIT_REACHED, message, retry_after_ms=250)
        check_enums(request)
        return self._context.auth.caller(credentials, needs_token=method.name not in handlers.NEED_NO_TOKEN)


def _for_caller(failure: Exception, method: Method, request: Message) -> ApiError:
    if isinstance(failure, ApiError):
        return failure
    if isinstance(failure, StoreRefused):
        cause = failure.reason.replace("_", " ")
        return ApiError(
            Reason.TRY_AGAIN, f"The store refuses this for now ({cause}). Repeat the call unchanged."
        )
    if isinstance(failure, StoreUnavailable):
        return ApiError(Reason.TRY_AGAIN, "The store is out of reach. Repeat the call unchanged.")
    fault = secrets.token_hex(8)
    table_id = getattr(request, "table_id", "")
    context = {"fault": fault, "method": method.name, "table": table_id if is_table_id(table_id) else ""}
    log.error("A call met a fault in the server", exc_info=failure, extra=context)
    return ApiError(Reason.INTERNAL, f"Fault {fault}")
