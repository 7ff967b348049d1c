"""Where every transport meets the use cases. Nothing but an `ApiError` gets out."""

import logging
import secrets
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from google.protobuf.message import Message
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from facedown_service import metrics
from facedown_service.caller import Caller
from facedown_service.enums import check_enums
from facedown_service.errors import ApiError, Reason
from facedown_service.limits import Limits
from facedown_service.parts import Reply
from facedown_service.store.contract import StoreUnavailable
from facedown_service.tables import Tables
from facedown_service.tables.names import is_table_id
from facedown_service.transports.methods import METHODS, Method

log = logging.getLogger(__name__)


class Edge:
    def __init__(self, tables: Tables, limits: Limits) -> None:
        self._tables = tables
        self._use_cases = {method: tables.use_case(method.name) for method in METHODS}
        self._most_calls = limits.calls
        self._calls = 0
        self._draining = False
        self.ready = False
        for method in METHODS:
            metrics.calls(method.name, "OK")

    async def call(self, method: Method, request: Message, caller: Caller) -> Reply:
        started, code = time.perf_counter(), "CANCELLED"
        self._calls += 1
        try:
            self._admit(request)
            response: Reply = await self._use_cases[method](request, caller)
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

    async def stream(self, method: Method, request: Message, caller: Caller) -> AsyncGenerator[Reply, None]:
        """It counts as a call under way until its first message, so that a rush of watches is shed too."""
        code, opening = "CANCELLED", 1
        self._calls += opening
        try:
            self._admit(request)
            async with aclosing(self._use_cases[method](request, caller)) as messages:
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

    def refused(self, method: Method, error: ApiError) -> None:
        """Counts a request that its transport could not read."""
        metrics.calls(method.name, error.code_name).inc()

    def metrics(self) -> tuple[bytes, str]:
        return generate_latest(metrics.REGISTRY), CONTENT_TYPE_LATEST

    def drain(self) -> None:
        """Turns new calls away and ends the streams. Calls under way finish."""
        self._draining = True
        self._tables.feeds.close()

    def _admit(self, request: Message) -> None:
        if self._draining:
            raise ApiError(Reason.TRY_AGAIN, "This replica is stopping. Repeat the call.")
        if self._calls > self._most_calls:
            message = f"This replica has its limit of {self._most_calls} calls under way."
            raise ApiError(Reason.LIMIT_REACHED, message, retry_after_ms=250)
        check_enums(request)


def _for_caller(failure: Exception, method: Method, request: Message) -> ApiError:
    if isinstance(failure, ApiError):
        return failure
    if isinstance(failure, StoreUnavailable):
        return ApiError(Reason.TRY_AGAIN, "The store is out of reach. Repeat the call unchanged.")
    fault = secrets.token_hex(8)
    table_id = getattr(request, "table_id", "")
    context = {"fault": fault, "method": method.name, "table": table_id if is_table_id(table_id) else ""}
    log.error("A call met a fault in the server", exc_info=failure, extra=context)
    return ApiError(Reason.INTERNAL, f"Fault {fault}")
