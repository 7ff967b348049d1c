"""The HTTP port: REST with Server-Sent Events, Connect, gRPC-Web, the WebSocket, probes and pages."""

from facedown_service.transports.http.server import HttpServer

__all__ = ["HttpServer"]
