"""The standard health service. It says what /readyz says."""

import asyncio
from typing import Any

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse

from facedown_service.api.dispatch import Dispatcher
from facedown_service.api.methods import SERVICE

POLL_SECONDS = 0.25
_SERVICES = ("", SERVICE.full_name)

Context = grpc.aio.ServicerContext[Any, Any]


class Health(health_pb2_grpc.HealthServicer):
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher

    async def Check(self, request: health_pb2.HealthCheckRequest, context: Context) -> HealthCheckResponse:
        if request.service not in _SERVICES:
            await context.abort(grpc.StatusCode.NOT_FOUND, f"The service is {SERVICE.full_name}.")
        return self._status(request.service)

    async def List(self, request: object, context: Context) -> object:
        statuses = {name: self._status(name) for name in _SERVICES}
        return health_pb2.HealthListResponse(statuses=statuses)  # type: ignore[attr-defined]

    async def Watch(self, request: health_pb2.HealthCheckRequest, context: Context) -> None:
        sent = None
        while True:
            if (status := self._status(request.service)) != sent:
                await context.write(sent := status)
            await asyncio.sleep(POLL_SECONDS)

    def _status(self, service: str) -> HealthCheckResponse:
        if service not in _SERVICES:
            return HealthCheckResponse(status=HealthCheckResponse.SERVICE_UNKNOWN)
        return HealthCheckResponse(status="SERVING" if self._dispatcher.ready else "NOT_SERVING")
